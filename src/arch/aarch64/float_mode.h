/* See arch/float_mode.h. */
#pragma once

#include "base/base.h"

typedef struct {
    uint64_t control; /* FPCR. The status is in another register, and does not matter. */
} FloatMode;

static inline bool float_mode_is_standard(FloatMode mode) { return !mode.control; }

static inline void float_mode_set(FloatMode mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode.control) : "memory"); }

/* Returns the mode that the thread had. */
static inline FloatMode float_mode_reset(void) {
    FloatMode found;
    __asm__ volatile("mrs %0, fpcr" : "=r"(found.control));
    if (UNLIKELY(!float_mode_is_standard(found))) float_mode_set((FloatMode){0});
    return found;
}

static inline void float_mode_reset_quickly(void) { float_mode_reset(); }
