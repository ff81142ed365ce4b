/* Who extends and implements whom, for the compiler's speculation. Array classes and interfaces have no place in it. */
#pragma once

#include "model/thread.h"

/* Links the class in, and lets the engine discard the code that assumed its absence. */
MAY_GC void hierarchy_add(Thread *t, Class *type);
/* At a safepoint, for each living class, once lifetimes have been marked dead. The caller holds hierarchy_lock. */
void hierarchy_forget_dead(Class *type);
