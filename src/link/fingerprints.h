/* Finding a class by its fingerprint, which is how the start-up cache names it. */
#pragma once

#include "model/class.h"

/* NULL unless exactly one loaded class has it; arrays are left out. So classes that it finds in two runs are each
 * other's subtypes in both or in neither. Any thread may call it. */
Class *class_with_fingerprint(uint64_t fingerprint);

void fingerprints_add(Class *type);
void fingerprints_forget_dead(const Class *type); /* At a safepoint, once the dead have left the list of lifetimes. */
