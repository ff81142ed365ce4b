/* The optional instructions that generated code may use. The floor is SSE2, or Armv8.0. */
#pragma once

#include "base/base.h"

#ifdef __aarch64__
#define PROCESSOR_NAME "aarch64" /* As the JDK has it. */
#define TRIPLET "aarch64-linux-gnu"
#else
#define PROCESSOR_NAME "amd64"
#define TRIPLET "x86_64-linux-gnu"
#endif

typedef struct {
    /* Any processor may have these. f16c converts floats of 16 bits, and pclmul makes carry-less products. */
    bool vectors, byte_shuffles, crc32, crc32c, rounding, popcnt, fma, f16c, aes, pclmul, sha;
    bool lse; /* Of AArch64: atomic updates in one instruction. The rest are of x86-64. */
    bool sse4_1, lzcnt, bmi1, bmi2, avx2;
    bool avx512;       /* With its byte and word instructions, and its forms for short vectors. */
    bool avx512_vbmi2; /* And all else that Ice Lake and Zen 4 have. Earlier ones slow down for 512-bit vectors. */
    bool vaes;         /* AES and carry-less products in every lane of a wide vector. */
} CpuFeatures;

extern CpuFeatures cpu;

/* Compiles a portable function for AVX2. It is called only if cpu.avx2. */
#ifdef __x86_64__
#define FOR_AVX2 __attribute__((target("avx2")))
#else
#define FOR_AVX2
#endif

/* `baseline` turns them all off. */
void cpu_detect(bool baseline, bool allows_avx512);
