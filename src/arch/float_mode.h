/* The thread's floating-point mode: rounding, flushing of subnormals, and which exceptions trap.
 *
 * Java code and the VM's own run in the standard mode (JVMS 2.8), and a new thread inherits it from them. Foreign code
 * may have any other. So a function that foreign code calls starts with STANDARD_FLOAT_MODE, and one that calls foreign
 * code then calls float_mode_reset. Both only read the mode unless it differs. */
#pragma once

#ifdef __aarch64__
#include "arch/aarch64/float_mode.h"
#else
#include "arch/x64/float_mode.h"
#endif

static inline void float_mode_restore(const FloatMode *mode) {
    if (UNLIKELY(!float_mode_is_standard(*mode))) float_mode_set(*mode);
}

/* To the end of the block, where the caller gets its own mode back. */
#define STANDARD_FLOAT_MODE() \
    __attribute__((cleanup(float_mode_restore))) UNUSED const FloatMode callers_float_mode_ = float_mode_reset()
