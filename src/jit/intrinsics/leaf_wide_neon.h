/* What leaf_wide_kernels.h needs of AArch64. SIMDe has all but the instructions for AES and for carry-less products. */
#pragma once

#include "arch/sse2.h"
#include "base/base.h"

#include <arm_neon.h>
#include <simde/x86/sse4.1.h>

#define KERNEL __attribute__((target("+crypto")))

KERNEL static ALWAYS_INLINE __m128i _mm_clmulepi64_si128(__m128i a, __m128i b, int halves) {
    if (halves == 0x11) return (__m128i)vmull_high_p64((poly64x2_t)a, (poly64x2_t)b);
    return (__m128i)vmull_p64((poly64_t)a[halves & 1], (poly64_t)b[halves >> 4]);
}

/* Here a round starts with the addition of a key, and so takes the earlier one. */
#define HAS_OWN_AES_STEPS

KERNEL static ALWAYS_INLINE __m128i aes_start(__m128i block, UNUSED __m128i key) { return block; }

KERNEL static ALWAYS_INLINE __m128i aes_round(__m128i block, __m128i earlier_key, __m128i key, bool decrypts,
                                              bool is_last) {
    uint8x16_t state = (uint8x16_t)block;
    state = decrypts ? vaesdq_u8(state, (uint8x16_t)earlier_key) : vaeseq_u8(state, (uint8x16_t)earlier_key);
    return is_last ? (__m128i)state ^ key : (__m128i)(decrypts ? vaesimcq_u8(state) : vaesmcq_u8(state));
}
