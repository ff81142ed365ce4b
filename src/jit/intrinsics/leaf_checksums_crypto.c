/* Checksums, digests and ciphers, by the instructions that the processor has for them. */
#include "jit/intrinsics/leaf_avx2.h"
#include "jit/intrinsics/leaf_functions.h"

#include <immintrin.h>
#include <pthread.h>
#include <string.h>

#define BLOCK_BYTES 16
#define CRC32_LANES 4
#define CRC32_POLYNOMIAL 0xedb88320u /* Reflected, like every CRC value here: the lowest bit is the highest power. */

typedef unsigned __int128 Wide;

static __m128i load(const void *address) { return _mm_loadu_si128(address); }
static int32_t *ints_of(Ref array) { return ARRAY_DATA(ref_decode(array), int32_t); }

__attribute__((target("ssse3"))) static __m128i load_big_endian_words(const void *address) {
    return _mm_shuffle_epi8(load(address), _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
}

static uint32_t times_power_of_x(uint32_t value, int power) {
    while (power--) value = value >> 1 ^ (CRC32_POLYNOMIAL & -(value & 1));
    return value;
}

static struct {
    uint32_t of_byte[UINT8_MAX + 1];
    __m128i one_block_on, all_lanes_on;
} crc32;

/* What moves each half of a block `bits` further on. A carry-less product of reflected values of 64 and 32 bits, read
 * as 128, has gained a factor of x^33. */
static __m128i folding_factors(int bits) {
    const uint32_t one = 1u << 31;
    return _mm_set_epi64x(times_power_of_x(one, bits - 33), times_power_of_x(one, bits + 64 - 33));
}

static void prepare_crc32(void) {
    for (uint32_t byte = 0; byte <= UINT8_MAX; byte++) crc32.of_byte[byte] = times_power_of_x(byte, 8);
    crc32.one_block_on = folding_factors(8 * BLOCK_BYTES);
    crc32.all_lanes_on = folding_factors(8 * BLOCK_BYTES * CRC32_LANES);
}

static uint32_t crc32_of_bytes(uint32_t crc, const uint8_t *bytes, int32_t count) {
    while (count--) crc = crc >> 8 ^ crc32.of_byte[(uint8_t)crc ^ *bytes++];
    return crc;
}

__attribute__((target("pclmul"))) static __m128i fold(__m128i block, __m128i factors, __m128i next) {
    return _mm_clmulepi64_si128(block, factors, 0x00) ^ _mm_clmulepi64_si128(block, factors, 0x11) ^ next;
}

/* Keeps a block that leaves the same remainder as all the bytes so far; on long input, one for each of several lanes.
 */
__attribute__((target("pclmul"))) LeafResult leaf_crc32_at(int32_t crc, const uint8_t *address, int32_t from,
                                                           int32_t count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (UNLIKELY(!address || count < 0)) return LEAF_DECLINES;
    const uint8_t *p = address + from;
    pthread_once(&once, prepare_crc32);
    if (count < 2 * BLOCK_BYTES) return (int32_t)~crc32_of_bytes(~(uint32_t)crc, p, count);
    const uint8_t *end = p + count;
    __m128i block = load(p) ^ _mm_cvtsi32_si128(~crc);
    p += BLOCK_BYTES;
    if (count >= 2 * CRC32_LANES * BLOCK_BYTES) {
        __m128i lanes[CRC32_LANES] = {block};
        for (int i = 1; i < CRC32_LANES; i++, p += BLOCK_BYTES) lanes[i] = load(p);
        while (end - p >= CRC32_LANES * BLOCK_BYTES)
#pragma GCC unroll 4
            for (int i = 0; i < CRC32_LANES; i++, p += BLOCK_BYTES)
                lanes[i] = fold(lanes[i], crc32.all_lanes_on, load(p));
        block = lanes[0];
        for (int i = 1; i < CRC32_LANES; i++) block = fold(block, crc32.one_block_on, lanes[i]);
    }
    for (; end - p >= BLOCK_BYTES; p += BLOCK_BYTES) block = fold(block, crc32.one_block_on, load(p));
    return (int32_t)~crc32_of_bytes(crc32_of_bytes(0, (const uint8_t *)&block, BLOCK_BYTES), p, (int32_t)(end - p));
}

LeafResult leaf_crc32(int32_t crc, Ref bytes, int32_t from, int32_t count) {
    return leaf_crc32_at(crc, bytes_at(bytes, from, count), 0, count);
}

LeafResult leaf_adler32_at(int32_t adler, const uint8_t *address, int32_t from, int32_t count) {
    if (UNLIKELY(!address || count < 0)) return LEAF_DECLINES;
    const uint8_t *p = address + from, *end = p + count;
    uint32_t sum = (uint16_t)adler, sum_of_sums = (uint32_t)adler >> 16;
    for (p += avx2_adler32(&sum, &sum_of_sums, p, (size_t)count); p < end; p++) sum_of_sums += sum += *p;
    return (int32_t)(sum_of_sums % ADLER_MODULUS << 16 | sum % ADLER_MODULUS);
}

LeafResult leaf_adler32(int32_t adler, Ref bytes, int32_t from, int32_t count) {
    return leaf_adler32_at(adler, bytes_at(bytes, from, count), 0, count);
}

__attribute__((target("sse4.2"))) LeafResult leaf_crc32c(int32_t crc, Ref bytes, int32_t from, int32_t end) {
    int32_t count = end - from;
    const uint8_t *p = bytes_at(bytes, from, count);
    if (UNLIKELY(!p)) return LEAF_DECLINES;
    uint64_t value = (uint32_t)crc, word;
    for (; count >= (int32_t)sizeof word; p += sizeof word, count -= (int32_t)sizeof word)
        value = _mm_crc32_u64(value, *(uint64_t *)memcpy(&word, p, sizeof word));
    while (count--) value = _mm_crc32_u8((uint32_t)value, *p++);
    return (int32_t)value;
}

/* FIPS 180-4, 6.2.2, four rounds at a time. */
__attribute__((target("sha,sse4.1"))) LeafResult leaf_sha256(Ref state, Ref round_constants, Ref bytes, int32_t from) {
    const uint8_t *block = bytes_at(bytes, from, 4 * BLOCK_BYTES);
    if (UNLIKELY(!block || !state)) return LEAF_DECLINES;
    int32_t *h = ints_of(state);
    __m128i abef = _mm_set_epi32(h[0], h[1], h[4], h[5]), cdgh = _mm_set_epi32(h[2], h[3], h[6], h[7]), w[4];
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++) {
        if (i < 4) {
            w[i] = load_big_endian_words(block + BLOCK_BYTES * i);
        } else {
            __m128i partial = _mm_add_epi32(_mm_sha256msg1_epu32(w[i % 4], w[(i + 1) % 4]),
                                            _mm_alignr_epi8(w[(i + 3) % 4], w[(i + 2) % 4], 4));
            w[i % 4] = _mm_sha256msg2_epu32(partial, w[(i + 3) % 4]);
        }
        __m128i sums = _mm_add_epi32(w[i % 4], load(ints_of(round_constants) + 4 * i));
        cdgh = _mm_sha256rnds2_epu32(cdgh, abef, sums);
        abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(sums, 0x0e));
    }
    int32_t words[2][4];
    _mm_storeu_si128((__m128i *)words[0], abef);
    _mm_storeu_si128((__m128i *)words[1], cdgh);
    for (int i = 0; i < 8; i++) h[i] += words[i / 2 % 2][3 - i % 2 - i / 4 * 2];
    return 0;
}

static ALWAYS_INLINE uint64_t rotated(uint64_t word, int count) { return word >> count | word << (64 - count); }

/* FIPS 180-4, 6.4.2. The working variables stay where they are, and their names move. */
__attribute__((target("bmi,bmi2"))) LeafResult leaf_sha512(Ref state, Ref round_constants, Ref bytes, int32_t from) {
    const uint8_t *block = bytes_at(bytes, from, 8 * BLOCK_BYTES);
    if (UNLIKELY(!block || !state)) return LEAF_DECLINES;
    uint64_t *hash = ARRAY_DATA(ref_decode(state), uint64_t), v[8], w[16];
    const uint64_t *constants = ARRAY_DATA(ref_decode(round_constants), uint64_t);
    memcpy(v, hash, sizeof v);
    memcpy(w, block, sizeof w);
    for (int first = 0; first < 80; first += 16) {
#pragma GCC unroll 16
        for (int i = 0; i < 16; i++) {
            uint64_t x = w[(i + 1) % 16], y = w[(i + 14) % 16];
            w[i] = !first ? __builtin_bswap64(w[i])
                          : w[i] + w[(i + 9) % 16] + (rotated(x, 1) ^ rotated(x, 8) ^ x >> 7) +
                                (rotated(y, 19) ^ rotated(y, 61) ^ y >> 6);
            uint64_t a = v[-i & 7], b = v[(1 - i) & 7], c = v[(2 - i) & 7], e = v[(4 - i) & 7], f = v[(5 - i) & 7],
                     g = v[(6 - i) & 7], h = v[(7 - i) & 7];
            h +=
                constants[first + i] + w[i] + ((e & f) ^ (~e & g)) + (rotated(e, 14) ^ rotated(e, 18) ^ rotated(e, 41));
            v[(3 - i) & 7] += h;
            v[(7 - i) & 7] = h + (rotated(a, 28) ^ rotated(a, 34) ^ rotated(a, 39)) + (((a ^ b) & (b ^ c)) ^ b);
        }
    }
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) hash[i] += v[i];
    return 0;
}

/* The JDK keeps the round keys as big-endian words, and for decryption has the last of them first. */
__attribute__((target("aes,ssse3"))) static ALWAYS_INLINE LeafResult aes(Ref keys, const uint8_t *in, uint8_t *out,
                                                                         bool decrypts) {
    if (UNLIKELY(!keys || !in || !out)) return LEAF_DECLINES;
    const int32_t *key = ints_of(keys);
    int count = array_length(ref_decode(keys)) / 4;
    __m128i block = load(in) ^ load_big_endian_words(key + 4 * decrypts);
    for (int i = 1 + decrypts; i < count - !decrypts; i++)
        block = decrypts ? _mm_aesdec_si128(block, load_big_endian_words(key + 4 * i))
                         : _mm_aesenc_si128(block, load_big_endian_words(key + 4 * i));
    __m128i last = load_big_endian_words(decrypts ? key : key + 4 * (count - 1));
    _mm_storeu_si128((__m128i *)out, decrypts ? _mm_aesdeclast_si128(block, last) : _mm_aesenclast_si128(block, last));
    return 0;
}

__attribute__((target("aes,ssse3"))) LeafResult leaf_aes_encrypt(Ref keys, Ref in, int32_t in_index, Ref out,
                                                                 int32_t out_index) {
    return aes(keys, bytes_at(in, in_index, BLOCK_BYTES), bytes_at(out, out_index, BLOCK_BYTES), false);
}

__attribute__((target("aes,ssse3"))) LeafResult leaf_aes_decrypt(Ref keys, Ref in, int32_t in_index, Ref out,
                                                                 int32_t out_index) {
    return aes(keys, bytes_at(in, in_index, BLOCK_BYTES), bytes_at(out, out_index, BLOCK_BYTES), true);
}

/* In GCM's field (NIST SP 800-38D, 6.3) the highest bit is x^0, and x^128 = 1 + x + x^2 + x^7. */
__attribute__((target("pclmul"))) static Wide field_product(Wide x, Wide y) {
    __m128i a = (__m128i)x, b = (__m128i)y;
    Wide middle = (Wide)(_mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10));
    Wide low = (Wide)_mm_clmulepi64_si128(a, b, 0x00) ^ middle << 64,
         high = (Wide)_mm_clmulepi64_si128(a, b, 0x11) ^ middle >> 64;
    Wide kept = high << 1 | low >> 127, excess = low << 1;
    excess ^= excess << 127 ^ excess << 126 ^ excess << 121;
    return kept ^ excess ^ excess >> 1 ^ excess >> 2 ^ excess >> 7;
}

__attribute__((target("pclmul"))) LeafResult leaf_ghash(Ref bytes, int32_t from, int32_t blocks, Ref state,
                                                        Ref subkey) {
    const uint8_t *p = (uint32_t)blocks <= INT32_MAX / BLOCK_BYTES ? bytes_at(bytes, from, blocks * BLOCK_BYTES) : NULL;
    if (UNLIKELY(!p || !state || !subkey || array_length(ref_decode(state)) < 2 ||
                 array_length(ref_decode(subkey)) < 2))
        return LEAF_DECLINES;
    uint64_t *halves = ARRAY_DATA(ref_decode(state), uint64_t), *key = ARRAY_DATA(ref_decode(subkey), uint64_t),
             block[2];
    Wide hash = (Wide)halves[0] << 64 | halves[1], factor = (Wide)key[0] << 64 | key[1];
    for (; blocks--; p += BLOCK_BYTES) {
        memcpy(block, p, sizeof block);
        hash = field_product(hash ^ ((Wide)__builtin_bswap64(block[0]) << 64 | __builtin_bswap64(block[1])), factor);
    }
    halves[0] = (uint64_t)(hash >> 64);
    halves[1] = (uint64_t)hash;
    return 0;
}
