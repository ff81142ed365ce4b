/* AES with its modes, GHASH, ChaCha20 and Poly1305. This file checks the JDK's arrays and keeps its state as the JDK's
 * own code would; the long loops are in leaf_wide.h. */
#include "jit/intrinsics/leaf_crypto.h"
#include "jit/intrinsics/leaf_wide.h"

#include <string.h>

#define LEAST_KEY_WORDS 44

typedef struct {
    RoundKeys keys;
    const uint8_t *in;
    uint8_t *out;
} Job;

/* False too where the output would overtake the input, since the order of reads and writes then shows. */
static ALWAYS_INLINE bool find_job(Job *job, Ref keys, Ref in, int32_t in_index, int32_t count, Ref out,
                                   int32_t out_index) {
    *job = (Job){{ELEMENTS_IF(keys, LEAST_KEY_WORDS, int32_t), 0},
                 bytes_at(in, in_index, count),
                 bytes_at(out, out_index, count)};
    if (UNLIKELY(!job->keys.words || !job->in || !job->out)) return false;
    job->keys.count = array_length(ref_decode(keys)) / 4;
    return job->out <= job->in || job->out >= job->in + count;
}

LeafResult leaf_aes_encrypt(Ref keys, Ref in, int32_t in_index, Ref out, int32_t out_index) {
    Job job;
    if (!find_job(&job, keys, in, in_index, BLOCK_BYTES, out, out_index)) return LEAF_DECLINES;
    aes_encrypt_block(job.keys, job.in, job.out);
    return 0;
}

LeafResult leaf_aes_decrypt(Ref keys, Ref in, int32_t in_index, Ref out, int32_t out_index) {
    Job job;
    if (!find_job(&job, keys, in, in_index, BLOCK_BYTES, out, out_index)) return LEAF_DECLINES;
    aes_decrypt_block(job.keys, job.in, job.out);
    return 0;
}

LeafResult leaf_ecb_encrypt(Ref keys, Ref in, int32_t in_index, int32_t count, Ref out, int32_t out_index) {
    Job job;
    if (count % BLOCK_BYTES || !find_job(&job, keys, in, in_index, count, out, out_index)) return LEAF_DECLINES;
    wide_crypto_kernels()->ecb_encrypt(job.keys, job.in, job.out, (size_t)count);
    return count;
}

LeafResult leaf_ecb_decrypt(Ref keys, Ref in, int32_t in_index, int32_t count, Ref out, int32_t out_index) {
    Job job;
    if (count % BLOCK_BYTES || !find_job(&job, keys, in, in_index, count, out, out_index)) return LEAF_DECLINES;
    wide_crypto_kernels()->ecb_decrypt(job.keys, job.in, job.out, (size_t)count);
    return count;
}

LeafResult leaf_cbc_encrypt(Ref keys, Ref chain, Ref in, int32_t in_index, int32_t count, Ref out, int32_t out_index) {
    Job job;
    uint8_t *last = bytes_at(chain, 0, BLOCK_BYTES);
    if (!last || count % BLOCK_BYTES || !find_job(&job, keys, in, in_index, count, out, out_index))
        return LEAF_DECLINES;
    aes_cbc_encrypt(job.keys, last, job.in, job.out, (size_t)count);
    return count;
}

LeafResult leaf_cbc_decrypt(Ref keys, Ref chain, Ref in, int32_t in_index, int32_t count, Ref out, int32_t out_index) {
    Job job;
    uint8_t *last = bytes_at(chain, 0, BLOCK_BYTES), first[BLOCK_BYTES];
    if (!last || !count || count % BLOCK_BYTES || !find_job(&job, keys, in, in_index, count, out, out_index) ||
        (job.out <= job.in && job.in < job.out + count))
        return LEAF_DECLINES;
    aes_decrypt_block(job.keys, job.in, first);
    for (int i = 0; i < BLOCK_BYTES; i++) first[i] ^= last[i];
    memcpy(job.out, first, BLOCK_BYTES);
    wide_crypto_kernels()->cbc_decrypt(job.keys, job.in + BLOCK_BYTES, job.out + BLOCK_BYTES,
                                       (size_t)count - BLOCK_BYTES);
    memcpy(last, job.in + count - BLOCK_BYTES, BLOCK_BYTES);
    return count;
}

static Uint128 read_big_endian(const uint8_t *block) {
    uint64_t halves[2];
    memcpy(halves, block, sizeof halves);
    return (Uint128)__builtin_bswap64(halves[0]) << 64 | __builtin_bswap64(halves[1]);
}

static void write_big_endian(uint8_t *block, Uint128 number) {
    uint64_t halves[] = {__builtin_bswap64((uint64_t)(number >> 64)), __builtin_bswap64((uint64_t)number)};
    memcpy(block, halves, sizeof halves);
}

LeafResult leaf_ctr(Ref keys, Ref counter, Ref stream, int32_t used, Ref in, int32_t in_index, int32_t count, Ref out,
                    int32_t out_index) {
    Job job;
    uint8_t *counter_block = bytes_at(counter, 0, BLOCK_BYTES), *stream_block = bytes_at(stream, 0, BLOCK_BYTES);
    if (!counter_block || !stream_block || used < 0 || !find_job(&job, keys, in, in_index, count, out, out_index))
        return LEAF_DECLINES;
    Uint128 next = read_big_endian(counter_block);
    if ((uint64_t)next > UINT64_MAX - (uint32_t)count) return LEAF_DECLINES;
    for (; count && used < BLOCK_BYTES; count--) *job.out++ = *job.in++ ^ stream_block[used++];
    if (!count) return used;
    wide_crypto_kernels()->ctr(job.keys, next, job.in, job.out, (size_t)count);
    next += (uint32_t)(count - 1) / BLOCK_BYTES;
    used = (count - 1) % BLOCK_BYTES + 1;
    if (used < BLOCK_BYTES) {
        write_big_endian(stream_block, next);
        aes_encrypt_block(job.keys, stream_block, stream_block);
    }
    write_big_endian(counter_block, next + 1);
    return used;
}

LeafResult leaf_ghash(Ref bytes, int32_t from, int32_t blocks, Ref state, Ref subkey) {
    const uint8_t *in =
        (uint32_t)blocks <= INT32_MAX / BLOCK_BYTES ? bytes_at(bytes, from, blocks * BLOCK_BYTES) : NULL;
    uint64_t *halves = ELEMENTS_IF(state, 2, uint64_t), *key = ELEMENTS_IF(subkey, 2, uint64_t);
    if (UNLIKELY(!in || !halves || !key)) return LEAF_DECLINES;
    Uint128 hash = wide_crypto_kernels()->ghash((Uint128)halves[0] << 64 | halves[1], (Uint128)key[0] << 64 | key[1],
                                                in, (size_t)blocks);
    halves[0] = (uint64_t)(hash >> 64);
    halves[1] = (uint64_t)hash;
    return 0;
}

LeafResult leaf_chacha20(Ref state, Ref stream) {
    const uint32_t *words = ELEMENTS_IF(state, 16, uint32_t);
    uint8_t *out = bytes_at(stream, 0, CHACHA20_BYTES);
    if (UNLIKELY(!words || !out)) return LEAF_DECLINES;
    wide_kernels()->chacha20(words, out);
    return CHACHA20_BYTES;
}

/* Poly1305 (RFC 8439) works modulo 2^130 - 5. The JDK keeps a number as five signed limbs of about 26 bits. */
#define LIMB_COUNT 5
#define LIMB_BITS 26
#define LIMB_MASK ((1 << LIMB_BITS) - 1)

typedef struct {
    Uint128 low;
    uint64_t top; /* From 2^128 on. */
} Residue;

static Residue plus(Residue residue, Uint128 addend) {
    residue.top += __builtin_add_overflow(residue.low, addend, &residue.low);
    return residue;
}

static Residue folded(Residue residue) {
    return plus((Residue){residue.low, residue.top & 3}, (Uint128)(residue.top >> 2) * 5);
}

/* Adds `moduli` times the modulus, which keeps the number positive. */
static Residue from_limbs(const int64_t *limbs, int64_t moduli) {
    Residue residue = {0};
    int64_t carry = -5 * moduli;
    for (int i = 0; i < LIMB_COUNT; i++) {
        carry += limbs[i];
        residue.low |= (Uint128)(carry & LIMB_MASK) << LIMB_BITS * i;
        if (i < LIMB_COUNT - 1) carry >>= LIMB_BITS;
    }
    residue.top = (uint64_t)((carry >> (128 - LIMB_BITS * (LIMB_COUNT - 1))) + 4 * moduli);
    return residue;
}

LeafResult leaf_poly1305(Ref bytes, int32_t from, int32_t count, Ref sum_limbs, Ref key_limbs) {
    const uint8_t *in = bytes_at(bytes, from, count);
    int64_t *limbs = ELEMENTS_IF(sum_limbs, LIMB_COUNT, int64_t), *key = ELEMENTS_IF(key_limbs, LIMB_COUNT, int64_t);
    if (UNLIKELY(!in || !limbs || !key)) return LEAF_DECLINES;
    Residue sum = folded(from_limbs(limbs, 16));
    Uint128 factor = from_limbs(key, 0).low, block;
    /* Both halves of the key are below 2^60, and the high one is a multiple of 4. So its product with 2^128 is 5/4 of
     * it. */
    uint64_t r0 = (uint64_t)factor, r1 = (uint64_t)(factor >> 64), wrapped = r1 + (r1 >> 2);
    for (; count >= BLOCK_BYTES; count -= BLOCK_BYTES, in += BLOCK_BYTES) {
        memcpy(&block, in, sizeof block);
        sum = plus(sum, block);
        uint64_t h0 = (uint64_t)sum.low, h1 = (uint64_t)(sum.low >> 64), h2 = sum.top + 1;
        Uint128 low = (Uint128)h0 * r0 + (Uint128)h1 * wrapped;
        Uint128 middle = (Uint128)h0 * r1 + (Uint128)h1 * r0 + (uint64_t)(h2 * wrapped) + (uint64_t)(low >> 64);
        sum = folded((Residue){middle << 64 | (uint64_t)low, h2 * r0 + (uint64_t)(middle >> 64)});
    }
    for (int i = 0; i < LIMB_COUNT; i++) limbs[i] = (int64_t)(sum.low >> LIMB_BITS * i) & LIMB_MASK;
    limbs[LIMB_COUNT - 1] += (int64_t)sum.top << (128 - LIMB_BITS * (LIMB_COUNT - 1));
    return 0;
}
