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
    if (leaf_is_long(CRYPTO_WORK(count)))
        return leaf_postpone(leaf_ecb_encrypt, "LLIILI", keys, in, in_index, count, out, out_index);
    wide_crypto_kernels()->ecb_encrypt(job.keys, job.in, job.out, (size_t)count);
    return count;
}

LeafResult leaf_ecb_decrypt(Ref keys, Ref in, int32_t in_index, int32_t count, Ref out, int32_t out_index) {
    Job job;
    if (count % BLOCK_BYTES || !find_job(&job, keys, in, in_index, count, out, out_index)) return LEAF_DECLINES;
    if (leaf_is_long(CRYPTO_WORK(count)))
        return leaf_postpone(leaf_ecb_decrypt, "LLIILI", keys, in, in_index, count, out, out_index);
    wide_crypto_kernels()->ecb_decrypt(job.keys, job.in, job.out, (size_t)count);
    return count;
}

LeafResult leaf_cbc_encrypt(Ref keys, Ref chain, Ref in, int32_t in_index, int32_t count, Ref out, int32_t out_index) {
    Job job;
    uint8_t *last = bytes_at(chain, 0, BLOCK_BYTES);
    if (!last || count % BLOCK_BYTES || !find_job(&job, keys, in, in_index, count, out, out_index))
        return LEAF_DECLINES;
    if (leaf_is_long(CRYPTO_WORK(count)))
        return leaf_postpone(leaf_cbc_encrypt, "LLLIILI", keys, chain, in, in_index, count, out, out_index);
    aes_cbc_encrypt(job.keys, last, job.in, job.out, (size_t)count);
    return count;
}

LeafResult leaf_cbc_decrypt(Ref keys, Ref chain, Ref in, int32_t in_index, int32_t count, Ref out, int32_t out_index) {
    Job job;
    uint8_t *last = bytes_at(chain, 0, BLOCK_BYTES), first[BLOCK_BYTES];
    if (!last || !count || count % BLOCK_BYTES || !find_job(&job, keys, in, in_index, count, out, out_index) ||
        (job.out <= job.in && job.in < job.out + count))
        return LEAF_DECLINES;
    if (leaf_is_long(CRYPTO_WORK(count)))
        return leaf_postpone(leaf_cbc_decrypt, "LLLIILI", keys, chain, in, in_index, count, out, out_index);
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

/* Returns how much of the last block of the key stream is used. */
static int32_t run_counter(Job job, uint8_t *counter_block, uint8_t *stream_block, int32_t used, int32_t count) {
    for (; count && used < BLOCK_BYTES; count--) *job.out++ = *job.in++ ^ stream_block[used++];
    if (!count) return used;
    Uint128 next = read_big_endian(counter_block);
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

LeafResult leaf_ctr(Ref keys, Ref counter, Ref stream, Ref mode, int32_t used_offset, Ref in, int32_t in_index,
                    int32_t count, Ref out, int32_t out_index) {
    Job job;
    uint8_t *counter_block = bytes_at(counter, 0, BLOCK_BYTES), *stream_block = bytes_at(stream, 0, BLOCK_BYTES);
    int32_t *used_field = &FIELD(ref_decode(mode), int32_t, used_offset), used = LOAD_WHOLE(*used_field);
    if (!counter_block || !stream_block || used < 0 || !find_job(&job, keys, in, in_index, count, out, out_index) ||
        (uint64_t)read_big_endian(counter_block) > UINT64_MAX - (uint32_t)count)
        return LEAF_DECLINES;
    if (leaf_is_long(CRYPTO_WORK(count)))
        return leaf_postpone(leaf_ctr, "LLLLILIILI", keys, counter, stream, mode, used_offset, in, in_index, count, out,
                             out_index);
    *used_field = run_counter(job, counter_block, stream_block, used, count);
    return count;
}

LeafResult leaf_ghash(Ref bytes, int32_t from, int32_t blocks, Ref state, Ref subkey) {
    const uint8_t *in =
        (uint32_t)blocks <= INT32_MAX / BLOCK_BYTES ? bytes_at(bytes, from, blocks * BLOCK_BYTES) : NULL;
    uint64_t *halves = ELEMENTS_IF(state, 2, uint64_t), *key = ELEMENTS_IF(subkey, 2, uint64_t);
    if (UNLIKELY(!in || !halves || !key)) return LEAF_DECLINES;
    if (leaf_is_long(CRYPTO_WORK(blocks) * BLOCK_BYTES))
        return leaf_postpone(leaf_ghash, "LIILL", bytes, from, blocks, state, subkey);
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

LeafResult leaf_poly1305(Ref bytes, int32_t from, int32_t count, Ref sum_limbs, Ref key_limbs) {
    const uint8_t *in = bytes_at(bytes, from, count);
    int64_t *sum = ELEMENTS_IF(sum_limbs, POLY1305_LIMBS, int64_t),
            *key = ELEMENTS_IF(key_limbs, POLY1305_LIMBS, int64_t);
    if (UNLIKELY(!in || !sum || !key)) return LEAF_DECLINES;
    if (leaf_is_long(CRYPTO_WORK(count)))
        return leaf_postpone(leaf_poly1305, "LIILL", bytes, from, count, sum_limbs, key_limbs);
    wide_kernels()->poly1305(sum, key, in, (size_t)count / BLOCK_BYTES);
    return 0;
}
