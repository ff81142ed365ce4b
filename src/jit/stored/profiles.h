/* The traps and counts of a method, kept for later runs. Both only guide speculation that the code checks. */
#pragma once

#include "model/code.h"

bool profile_has_stored_counts(const MethodBody *body); /* And none of this run. */

/* A compiler thread calls these two for each method that a compilation has parsed. */
bool profile_load(MethodBody *body, CompileMode mode); /* Returns whether that mode will use old counts. */
void profile_store(MethodBody *body, CompileMode mode, bool is_outermost);
/* From now on, only this run's experience counts. Returns false if that was so already. */
bool profile_discard_stored(MethodBody *body);
