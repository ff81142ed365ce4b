/* Asking a security manager whether code may use the package of a class.
 *
 * As on HotSpot, a protection domain that has once used a class through a loader is not asked about it again, even if
 * there was no manager at that time. A refusal is not remembered. */
#pragma once

#include "model/thread.h"

bool has_security_manager(void);
/* For code of `domain`, which may be NULL, that has found the class through `loader`. */
MAY_THROW bool class_check_package_access(Thread *t, Loader *loader, Class *type, Object *domain);
/* Whether no manager, now or later, would be asked if `accessor` used the class. */
bool package_access_is_settled(const Class *accessor, const Class *type);

Object *class_protection_domain(const Class *type);
