/* The kernels of leaf_wide.h in 256 bits. */
#include "jit/intrinsics/leaf_wide.h"

#include <immintrin.h>
#include <string.h>

#define LANES 2
#define KERNEL __attribute__((target("avx2,aes,pclmul,vaes,vpclmulqdq")))
#define OP(name) _mm256_##name
#define AES(name) _mm256_aes##name##_epi128
#define CLMUL _mm256_clmulepi64_epi128
#define SPREAD 0, 1, 2, 2, 3, 4, 5, 5
#define GATHER 0, 1, 2, 4, 5, 6, 3, 3

typedef __m256i Vector;

KERNEL static ALWAYS_INLINE Vector broadcast(__m128i block) { return _mm256_broadcastsi128_si256(block); }
KERNEL static ALWAYS_INLINE uint64_t zero_bytes(Vector vector) {
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(vector, (Vector){0}));
}

#include "jit/intrinsics/leaf_wide_kernels.h"

const WideKernels wide_kernels_256 = ALL_KERNELS;
