/* The optional instructions that generated code may use. SSE2 is the floor. */
#pragma once

#include "base/base.h"

typedef struct {
    bool sse4_1, sse4_2, popcnt, lzcnt, bmi1, bmi2, fma, f16c, avx2, pclmul, aes, sha;
    bool avx512;       /* With its byte and word instructions, and its forms for short vectors. */
    bool avx512_vbmi2; /* And all else that Ice Lake and Zen 4 have. Earlier ones slow down for 512-bit vectors. */
    bool vaes;         /* AES and carry-less products in every lane of a wide vector. */
} CpuFeatures;

extern CpuFeatures cpu;

/* `baseline` turns them all off. */
void cpu_detect(bool baseline, bool allows_avx512);
