/* How compiled code leaves: by calling a method that has no code, by an exception, or by deoptimization. */
#pragma once

#include "jit/backend/stubs.h"

void transitions_generate_stubs(void);

/* Returns `result`, or throws the pending exception, to the caller of the frame `fp`. */
StubReturn transition_return(Thread *t, void **fp, char result_type, Slot result);

/* deoptimize.c: hands the youngest compiled frame to the interpreter, and goes on where that frame would have. */
MAY_GC StubReturn deoptimize(Thread *t, void **fp);
