/* The parts of constants.c that a running thread uses around a compilation. They record nothing in a transcript. */
#pragma once

#include "jit/compilation.h"

MAY_GC Compilation *resume_running(Compilation *c); /* Leaves the safe region, and updates has_failed. */
/* Gives back the root slots that the compilation made; those in use only if `all`. */
void constants_release(Compilation *c, bool all);
Method *target_of_object(const Object *object); /* Of a MethodHandle or a MemberName. */
