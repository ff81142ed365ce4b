/* The kernels of leaf_wide.h in 512 bits. */
#include "jit/intrinsics/leaf_wide.h"

#include <immintrin.h>
#include <string.h>

#define LANES 4
#define KERNEL __attribute__((target("avx512f,avx512bw,avx512vl,bmi2,aes,pclmul,vaes,vpclmulqdq")))
#define OP(name) _mm512_##name
#define AES(name) _mm512_aes##name##_epi128
#define CLMUL _mm512_clmulepi64_epi128
#define SPREAD 0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11
#define GATHER 0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 3, 3, 3, 3

typedef __m512i Vector;

KERNEL static ALWAYS_INLINE Vector broadcast(__m128i block) { return _mm512_broadcast_i32x4(block); }
KERNEL static ALWAYS_INLINE uint64_t zero_bytes(Vector vector) { return _mm512_testn_epi8_mask(vector, vector); }

#define HAS_PARTIAL_ACCESS

KERNEL static ALWAYS_INLINE Vector load_part(const void *address, size_t bytes) {
    return _mm512_maskz_loadu_epi8(bytes == sizeof(Vector) ? UINT64_MAX : (1ull << bytes) - 1, address);
}

KERNEL static ALWAYS_INLINE void store_part(void *address, Vector vector, size_t bytes) {
    _mm512_mask_storeu_epi8(address, bytes == sizeof(Vector) ? UINT64_MAX : (1ull << bytes) - 1, vector);
}

#include "jit/intrinsics/leaf_wide_kernels.h"

const WideKernels wide_kernels_512 = ALL_KERNELS;
