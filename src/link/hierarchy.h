/* Who extends and implements whom: the data for class hierarchy analysis (CHA), by which the compiler binds a
 * virtual call to its only possible target (jit/queries/assumptions.c). Array classes and interfaces are not in the
 * tree. */
#pragma once

#include "model/thread.h"

/* Links the class in, and lets the engine discard the code that assumed its absence. */
MAY_GC void hierarchy_add(Thread *t, Class *type);
/* At a safepoint, for each living class, once lifetimes have been marked dead. The caller holds hierarchy_lock. */
void hierarchy_forget_dead(Class *type);
