/* See arch/float_mode.h. */
#pragma once

#include "base/base.h"

typedef struct {
    uint32_t sse; /* MXCSR */
    uint16_t x87; /* The control word, from which the C library takes its rounding. */
} FloatMode;

#define SSE_STANDARD_MODE 0x1f80
#define SSE_STATUS_BITS 0x3f
#define SSE_INEXACT_BIT 0x20
#define X87_STANDARD_MODE 0x37f

static inline bool float_mode_is_standard(FloatMode mode) {
    return !(((mode.sse & ~SSE_STATUS_BITS) ^ SSE_STANDARD_MODE) | (mode.x87 ^ X87_STANDARD_MODE));
}

/* The x87's status is cleared, since an exception that it has recorded would trap once it is unmasked. */
static inline void float_mode_set(FloatMode mode) {
    __asm__ volatile("ldmxcsr %0; fnclex; fldcw %1" : : "m"(mode.sse), "m"(mode.x87) : "memory");
}

/* Returns the mode that the thread had. */
static inline FloatMode float_mode_reset(void) {
    uint32_t sse;
    uint16_t x87;
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(sse), "=m"(x87));
    FloatMode found = {sse, x87};
    if (UNLIKELY(!float_mode_is_standard(found))) float_mode_set((FloatMode){SSE_STANDARD_MODE, X87_STANDARD_MODE});
    return found;
}

/* The same where the former mode is not wanted. Reading the SSE mode can take twenty times as long as setting it, so it
 * is always set. Nearly all arithmetic raises the inexact flag, and leaving that up spares the processor a change. */
static const uint32_t sse_mode_after_calls = SSE_STANDARD_MODE | SSE_INEXACT_BIT;
static inline void float_mode_reset_quickly(void) {
    uint16_t x87;
    __asm__ volatile("ldmxcsr %1; fnstcw %0" : "=m"(x87) : "m"(sse_mode_after_calls) : "memory");
    if (UNLIKELY(x87 != X87_STANDARD_MODE)) float_mode_reset();
}
