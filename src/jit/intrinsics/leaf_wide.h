/* The inner loops of ciphers, checksums and Base64, in the widest vectors that the processor has. They are written
 * once, in leaf_wide_kernels.h, which is compiled for 128 bits, and on x86-64 for 256 and 512 too. No library offers
 * them at this speed for keys that are already expanded, as the JDK's are. No branch or address in them depends on a
 * key or on a message, except that decoding Base64 stops where its text does. */
#pragma once

#include "jit/intrinsics/leaf_avx2.h"

#define BLOCK_BYTES 16
#define ADLER_MODULUS 65521
#define CHACHA20_BYTES 1024
#define POLY1305_LIMBS 5
#define CRC_STRIDES 3 /* One for each width. */

typedef unsigned __int128 Uint128;

/* The JDK keeps the round keys as big-endian words, and for decryption has the last of them first. */
typedef struct {
    const int32_t *words;
    int count;
} RoundKeys;

/* What moves a block of a message further on without changing its CRC: by one block, and by four vectors. */
typedef struct {
    Uint128 one_block, strides[CRC_STRIDES];
} CrcFactors;

/* Output may lie at or before its input, except in CBC. */
typedef struct {
    void (*ecb_encrypt)(RoundKeys keys, const uint8_t *in, uint8_t *out, size_t bytes);
    void (*ecb_decrypt)(RoundKeys keys, const uint8_t *in, uint8_t *out, size_t bytes);
    /* The block before `in` is the one that it is chained to. */
    void (*cbc_decrypt)(RoundKeys keys, const uint8_t *in, uint8_t *out, size_t bytes);
    /* The low half of the counter must not wrap. The last block may be partial. */
    void (*ctr)(RoundKeys keys, Uint128 counter, const uint8_t *in, uint8_t *out, size_t bytes);
    Uint128 (*ghash)(Uint128 hash, Uint128 subkey, const uint8_t *in, size_t blocks);
    /* Returns one block with the same remainder as the given ones, of which there is at least one. */
    Uint128 (*crc_fold)(const CrcFactors *factors, uint32_t crc, const uint8_t *in, size_t blocks);
    /* Takes whole vectors only, and returns how many bytes those are. */
    size_t (*adler32)(uint32_t *sum, uint32_t *sum_of_sums, const uint8_t *in, size_t bytes);
    void (*chacha20)(const uint32_t state[16], uint8_t stream[CHACHA20_BYTES]);
    /* The limbs are signed, and have about 26 bits each. */
    void (*poly1305)(int64_t sum[POLY1305_LIMBS], const int64_t key[POLY1305_LIMBS], const uint8_t *in, size_t blocks);
    void (*base64_encode)(const uint8_t *in, uint8_t *out, size_t triples, bool is_url);
    /* Stops at the first group of four with a character outside the alphabet. Returns how many it has decoded. */
    size_t (*base64_decode)(const uint8_t *in, uint8_t *out, size_t groups, bool is_url);
} WideKernels;

extern const WideKernels wide_kernels_128, wide_kernels_256, wide_kernels_512;

/* For one that leaves a part of a vector to slower code. */
static inline const WideKernels *short_kernels(void) { return HAS_AVX2 ? &wide_kernels_256 : &wide_kernels_128; }
/* Processors without VAES that have 512-bit vectors slow down when they use them. */
static inline const WideKernels *wide_kernels(void) {
    return HAS_AVX2 && cpu.vaes && cpu.avx512 ? &wide_kernels_512 : short_kernels();
}
/* For those that use the instructions for AES or for carry-less products. */
static inline const WideKernels *wide_crypto_kernels(void) { return cpu.vaes ? wide_kernels() : &wide_kernels_128; }

/* leaf_wide_128.c: where each block waits for the one before. */
void aes_encrypt_block(RoundKeys keys, const uint8_t *in, uint8_t *out);
void aes_decrypt_block(RoundKeys keys, const uint8_t *in, uint8_t *out);
void aes_cbc_encrypt(RoundKeys keys, uint8_t *chain, const uint8_t *in, uint8_t *out, size_t bytes);
