/* Between the VM's members and java.lang.reflect's objects. An object's `slot` is the member's index in its holder. */
#pragma once

#include "model/thread.h"

/* A Method, or a Constructor for <init>. */
MAY_THROW Object *reflect_from_method(Thread *t, Method *method);
MAY_THROW Object *reflect_from_field(Thread *t, Field *field);
/* These two never collect. `executable` is a Method or a Constructor. */
Method *reflect_to_method(const Object *executable);
Field *reflect_to_field(const Object *field);
