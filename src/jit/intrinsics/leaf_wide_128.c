/* The kernels of leaf_wide.h in 128 bits. */
#include "jit/intrinsics/leaf_wide.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#define KERNEL __attribute__((target("sse4.2,aes,pclmul")))
#define AES(name) _mm_aes##name##_si128
#else
#include "jit/intrinsics/leaf_wide_neon.h"
#endif

#define LANES 1
#define OP(name) _mm_##name
#define CLMUL _mm_clmulepi64_si128
#define SPREAD 0, 1, 2, 2
#define GATHER 0, 1, 2, 3

typedef __m128i Vector;

KERNEL static ALWAYS_INLINE Vector broadcast(__m128i block) { return block; }
KERNEL static ALWAYS_INLINE uint64_t zero_bytes(Vector vector) {
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(vector, (Vector){0}));
}

#include "jit/intrinsics/leaf_wide_kernels.h"

const WideKernels wide_kernels_128 = ALL_KERNELS;

KERNEL void aes_encrypt_block(RoundKeys keys, const uint8_t *in, uint8_t *out) {
    aes_step(ECB_ENCRYPT, keys, &(Longs){0}, in, out, 1, BLOCK_BYTES);
}

KERNEL void aes_decrypt_block(RoundKeys keys, const uint8_t *in, uint8_t *out) {
    aes_step(ECB_DECRYPT, keys, &(Longs){0}, in, out, 1, BLOCK_BYTES);
}

KERNEL void aes_cbc_encrypt(RoundKeys keys, uint8_t *chain, const uint8_t *in, uint8_t *out, size_t bytes) {
    Vector block = load(chain);
    for (size_t done = 0; done < bytes; done += BLOCK_BYTES) {
        block ^= load(in + done);
        aes_rounds(keys, &block, 1, false);
        store(out + done, block);
    }
    store(chain, block);
}
