/* The bodies of leaf_wide.h's kernels. A vector is LANES blocks of 16 bytes. The file that includes this one defines:
 *
 *   LANES, KERNEL     the width, and the attribute that allows its instructions
 *   Vector, OP(name)  the type, and the intrinsic of that name for it
 *   AES(name), CLMUL  those for a round of AES, unless it HAS_OWN_AES_STEPS, and for a carry-less product
 *   SPREAD, GATHER    the shuffles of words that put 12 bytes into each lane, and take them out again
 *   broadcast, zero_bytes; and load_part and store_part, if it has instructions for them */
#pragma once

#define VECTOR_BYTES (LANES * BLOCK_BYTES)
#define STEP KERNEL static ALWAYS_INLINE
#define UNROLLED _Pragma("GCC unroll 16")
#define AES_GROUP 8  /* So many vectors in flight hide the latency of a round. */
#define HASH_GROUP 4 /* So many share a reduction in GHASH, or are folded side by side in a CRC. */

typedef int8_t Bytes __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t Shorts __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Longs __attribute__((vector_size(VECTOR_BYTES)));

#define IN_EACH_LANE(...) broadcast(_mm_setr_epi8(__VA_ARGS__))

STEP Vector load(const void *address) {
    Vector vector;
    memcpy(&vector, address, sizeof vector);
    return vector;
}

STEP void store(void *address, Vector vector) { memcpy(address, &vector, sizeof vector); }

#ifndef HAS_PARTIAL_ACCESS
/* The rest of the vector is zero. */
STEP Vector load_part(const void *address, size_t bytes) {
    if (LIKELY(bytes == VECTOR_BYTES)) return load(address);
    Vector vector = {0};
    memcpy(&vector, address, bytes);
    return vector;
}

STEP void store_part(void *address, Vector vector, size_t bytes) {
    if (LIKELY(bytes == VECTOR_BYTES))
        store(address, vector);
    else
        memcpy(address, &vector, bytes);
}
#endif

STEP __m128i lane_of(Vector vector, int lane) { return (__m128i){vector[2 * lane], vector[2 * lane + 1]}; }

STEP Vector in_first_lane(__m128i block) { return (Vector){block[0], block[1]}; }

STEP Vector reversed(Vector blocks) {
    return OP(shuffle_epi8)(blocks, IN_EACH_LANE(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
}

/* AES (FIPS 197) and its modes (NIST SP 800-38A). */

STEP Vector round_key(RoundKeys keys, int round) {
    return OP(shuffle_epi8)(broadcast(_mm_loadu_si128((const __m128i *)keys.words + round)),
                            IN_EACH_LANE(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12));
}

#ifndef HAS_OWN_AES_STEPS
STEP Vector aes_start(Vector block, Vector key) { return block ^ key; }

STEP Vector aes_round(Vector block, UNUSED Vector earlier_key, Vector key, bool decrypts, bool is_last) {
    if (is_last) return decrypts ? AES(declast)(block, key) : AES(enclast)(block, key);
    return decrypts ? AES(dec)(block, key) : AES(enc)(block, key);
}
#endif

STEP void aes_rounds(RoundKeys keys, Vector *blocks, int count, bool decrypts) {
    Vector earlier_key = round_key(keys, decrypts);
    UNROLLED for (int i = 0; i < count; i++) blocks[i] = aes_start(blocks[i], earlier_key);
    for (int round = 1 + decrypts; round < keys.count - !decrypts; round++) {
        Vector key = round_key(keys, round);
        UNROLLED for (int i = 0; i < count; i++) blocks[i] = aes_round(blocks[i], earlier_key, key, decrypts, false);
        earlier_key = key;
    }
    Vector key = round_key(keys, decrypts ? 0 : keys.count - 1);
    UNROLLED for (int i = 0; i < count; i++) blocks[i] = aes_round(blocks[i], earlier_key, key, decrypts, true);
}

typedef enum { ECB_ENCRYPT, ECB_DECRYPT, CBC_DECRYPT, CTR } Mode;

/* Does `count` vectors, of which each has `bytes`. */
STEP void aes_step(Mode mode, RoundKeys keys, Longs *counters, const uint8_t *in, uint8_t *out, int count,
                   size_t bytes) {
    Vector blocks[AES_GROUP];
    UNROLLED for (int i = 0; i < count; i++) {
        blocks[i] = mode == CTR ? reversed((Vector)*counters) : load_part(in + i * VECTOR_BYTES, bytes);
        *counters += (Longs)broadcast(_mm_cvtsi32_si128(LANES));
    }
    aes_rounds(keys, blocks, count, mode == ECB_DECRYPT || mode == CBC_DECRYPT);
    UNROLLED for (int i = 0; i < count; i++) {
        if (mode == CTR) blocks[i] ^= load_part(in + i * VECTOR_BYTES, bytes);
        if (mode == CBC_DECRYPT) blocks[i] ^= load_part(in + i * VECTOR_BYTES - BLOCK_BYTES, bytes);
        store_part(out + i * VECTOR_BYTES, blocks[i], bytes);
    }
}

STEP void aes_mode(Mode mode, RoundKeys keys, Longs counters, const uint8_t *in, uint8_t *out, size_t bytes) {
    size_t done = 0;
    for (; bytes - done >= AES_GROUP * VECTOR_BYTES; done += AES_GROUP * VECTOR_BYTES)
        aes_step(mode, keys, &counters, in + done, out + done, AES_GROUP, VECTOR_BYTES);
    for (; done < bytes; done += VECTOR_BYTES)
        aes_step(mode, keys, &counters, in + done, out + done, 1, MIN(bytes - done, VECTOR_BYTES));
}

KERNEL static void ecb_encrypt(RoundKeys keys, const uint8_t *in, uint8_t *out, size_t bytes) {
    aes_mode(ECB_ENCRYPT, keys, (Longs){0}, in, out, bytes);
}

KERNEL static void ecb_decrypt(RoundKeys keys, const uint8_t *in, uint8_t *out, size_t bytes) {
    aes_mode(ECB_DECRYPT, keys, (Longs){0}, in, out, bytes);
}

KERNEL static void cbc_decrypt(RoundKeys keys, const uint8_t *in, uint8_t *out, size_t bytes) {
    aes_mode(CBC_DECRYPT, keys, (Longs){0}, in, out, bytes);
}

STEP __m128i block_of(Uint128 number) {
    return _mm_insert_epi64(_mm_cvtsi64_si128((int64_t)number), (int64_t)(number >> 64), 1);
}

KERNEL static void ctr(RoundKeys keys, Uint128 counter, const uint8_t *in, uint8_t *out, size_t bytes) {
    static const uint64_t lane_numbers[] = {0, 0, 1, 0, 2, 0, 3, 0};
    aes_mode(CTR, keys, (Longs)broadcast(block_of(counter)) + (Longs)load(lane_numbers), in, out, bytes);
}

/* GHASH, by way of POLYVAL (RFC 8452, appendix A), whose product is a * b / x^128 and needs no reversal of bits. */

#define POLYVAL_TERMS 0xc200000000000000u /* x^127 + x^126 + x^121, less x^64. */

typedef struct {
    Vector low, middle, high;
} Products;

STEP void add_product(Products *sum, Vector a, Vector b) {
    sum->low ^= CLMUL(a, b, 0x00);
    sum->middle ^= CLMUL(a, b, 0x01) ^ CLMUL(a, b, 0x10);
    sum->high ^= CLMUL(a, b, 0x11);
}

STEP Vector over_x64(Vector value) {
    return OP(shuffle_epi32)(value, 0x4e) ^ CLMUL(value, broadcast(block_of(POLYVAL_TERMS)), 0x00);
}

STEP Vector reduced(Products sum) { return sum.high ^ over_x64(sum.middle ^ over_x64(sum.low)); }

STEP Vector dot(Vector a, Vector b) {
    Products product = {0};
    add_product(&product, a, b);
    return reduced(product);
}

/* Each lane keeps a sum of its own over every LANES-th block, and `powers` weighs the lanes at the end. */
STEP __m128i ghash_vectors(__m128i hash, Vector key, const uint8_t *in, size_t vectors) {
    __m128i powers[LANES];
    Vector steps[HASH_GROUP], sums = in_first_lane(hash) ^ reversed(load(in));
    steps[0] = key;
    UNROLLED for (int lane = LANES - 1; lane >= 0; lane--) {
        powers[lane] = lane_of(steps[0], 0);
        if (lane) steps[0] = dot(steps[0], key);
    }
    size_t done = 1;
    if (vectors > 2 * HASH_GROUP) {
        UNROLLED for (int i = 1; i < HASH_GROUP; i++) steps[i] = dot(steps[i / 2], steps[(i - 1) / 2]);
        for (; vectors - done >= HASH_GROUP; done += HASH_GROUP) {
            Products group = {0};
            UNROLLED for (int i = 1; i < HASH_GROUP; i++)
                add_product(&group, reversed(load(in + (done + i - 1) * VECTOR_BYTES)), steps[HASH_GROUP - 1 - i]);
            add_product(&group, sums, steps[HASH_GROUP - 1]);
            sums = reduced(group) ^ reversed(load(in + (done + HASH_GROUP - 1) * VECTOR_BYTES));
        }
    }
    for (; done < vectors; done++) sums = dot(sums, steps[0]) ^ reversed(load(in + done * VECTOR_BYTES));
    sums = dot(sums, load(powers));
    hash = lane_of(sums, 0);
    UNROLLED for (int lane = 1; lane < LANES; lane++) hash ^= lane_of(sums, lane);
    return hash;
}

KERNEL static Uint128 ghash(Uint128 start, Uint128 subkey, const uint8_t *in, size_t blocks) {
    Vector key = broadcast(block_of(subkey << 1 ^ (-(subkey >> 127) & ((Uint128)POLYVAL_TERMS << 64 | 1))));
    __m128i hash = block_of(start);
    size_t vectors = blocks >= 2 * LANES ? blocks / LANES : 0;
    if (vectors) hash = ghash_vectors(hash, key, in, vectors);
    for (size_t i = vectors * LANES; i < blocks; i++) {
        Vector block = reversed(in_first_lane(_mm_loadu_si128((const __m128i *)in + i)));
        hash = lane_of(dot(in_first_lane(hash) ^ block, key), 0);
    }
    return (Uint128)hash;
}

/* CRCs. */

STEP __m128i fold_block(__m128i block, __m128i factors, __m128i next) {
    return _mm_clmulepi64_si128(block, factors, 0x00) ^ _mm_clmulepi64_si128(block, factors, 0x11) ^ next;
}

KERNEL static Uint128 crc_fold(const CrcFactors *factors, uint32_t crc, const uint8_t *in, size_t blocks) {
    const size_t stride = (size_t)HASH_GROUP * LANES;
    const __m128i *next = (const __m128i *)in, *end = next + blocks, one_block = (__m128i)factors->one_block;
    __m128i block = _mm_cvtsi32_si128((int32_t)crc);
    if (blocks >= 2 * stride) {
        Vector sums[HASH_GROUP], onward = broadcast((__m128i)factors->strides[LANES / 2]);
        UNROLLED for (int i = 0; i < HASH_GROUP; i++) sums[i] = load(next + i * LANES);
        sums[0] ^= in_first_lane(block);
        for (next += stride; (size_t)(end - next) >= stride; next += stride)
            UNROLLED for (int i = 0; i < HASH_GROUP; i++) sums[i] =
                CLMUL(sums[i], onward, 0x00) ^ CLMUL(sums[i], onward, 0x11) ^ load(next + i * LANES);
        block = lane_of(sums[0], 0);
        UNROLLED for (size_t i = 1; i < stride; i++) block =
            fold_block(block, one_block, lane_of(sums[i / LANES], (int)(i % LANES)));
    } else {
        block ^= _mm_loadu_si128(next++);
    }
    for (; next < end; next++) block = fold_block(block, one_block, _mm_loadu_si128(next));
    return (Uint128)block;
}

/* Adler-32 (RFC 1950). Within a vector, a byte counts in the second sum as often as its distance from the end. */

#define ADLER_RUN_BYTES 4096 /* After so many, the second sum is still below 2^32. */

STEP uint32_t total_of(Words words) {
    uint32_t total = 0;
    UNROLLED for (int i = 0; i < 4 * LANES; i++) total += words[i];
    return total;
}

KERNEL static size_t adler32(uint32_t *sum, uint32_t *sum_of_sums, const uint8_t *in, size_t bytes) {
    Bytes weights;
    _Pragma("GCC unroll 64") for (int i = 0; i < VECTOR_BYTES; i++) weights[i] = (int8_t)(VECTOR_BYTES - i);
    size_t whole = bytes - bytes % VECTOR_BYTES;
    for (size_t done = 0; done < whole;) {
        Words sums = {*sum}, earlier_sums = {0}, weighted = {*sum_of_sums};
        for (size_t end = MIN(done + ADLER_RUN_BYTES, whole); done < end; done += VECTOR_BYTES) {
            Vector vector = load(in + done);
            earlier_sums += sums;
            sums += (Words)OP(sad_epu8)(vector, (Vector){0});
            weighted += (Words)OP(madd_epi16)(OP(maddubs_epi16)(vector, (Vector)weights), OP(set1_epi16)(1));
        }
        *sum = total_of(sums) % ADLER_MODULUS;
        *sum_of_sums = total_of(weighted + earlier_sums * VECTOR_BYTES) % ADLER_MODULUS;
    }
    return whole;
}

/* ChaCha20 (RFC 8439). A lane holds a row of one block's state, so a quarter round does four columns at once. */

#define CHACHA20_GROUP (LANES == 4 ? 4 : 2) /* As many sets of rows as there are registers for. */

STEP void mix(Words *sum, Words addend, Words *mixed, int rotation) {
    *sum += addend;
    *mixed ^= *sum;
    *mixed = *mixed << rotation | *mixed >> (32 - rotation);
}

STEP void quarter_rounds(Words *rows) {
    mix(&rows[0], rows[1], &rows[3], 16);
    mix(&rows[2], rows[3], &rows[1], 12);
    mix(&rows[0], rows[1], &rows[3], 8);
    mix(&rows[2], rows[3], &rows[1], 7);
}

#define TURN(row, order) ((row) = (Words)OP(shuffle_epi32)((Vector)(row), order))

STEP void double_round(Words *rows) {
    quarter_rounds(rows);
    TURN(rows[1], 0x39);
    TURN(rows[2], 0x4e);
    TURN(rows[3], 0x93);
    quarter_rounds(rows);
    TURN(rows[1], 0x93);
    TURN(rows[2], 0x4e);
    TURN(rows[3], 0x39);
}

STEP Words first_row(const uint32_t *state, int row, int first_block) {
    static const uint32_t lane_numbers[] = {0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0};
    Words words = (Words)broadcast(_mm_loadu_si128((const __m128i *)state + row));
    return row == 3 ? words + (Words)load(lane_numbers) + (Words)broadcast(_mm_cvtsi32_si128(first_block)) : words;
}

KERNEL static void chacha20(const uint32_t state[16], uint8_t stream[CHACHA20_BYTES]) {
    for (int first = 0; first < CHACHA20_BYTES / (4 * BLOCK_BYTES); first += CHACHA20_GROUP * LANES) {
        Words rows[CHACHA20_GROUP][4];
        UNROLLED for (int i = 0; i < 4 * CHACHA20_GROUP; i++) rows[i / 4][i % 4] =
            first_row(state, i % 4, first + i / 4 * LANES);
        for (int round = 0; round < 10; round++)
            UNROLLED for (int set = 0; set < CHACHA20_GROUP; set++) double_round(rows[set]);
        UNROLLED for (int i = 0; i < 4 * CHACHA20_GROUP; i++) {
            int block = first + i / 4 * LANES;
            Words sum = rows[i / 4][i % 4] + first_row(state, i % 4, block);
            UNROLLED for (int lane = 0; lane < LANES; lane++)
                _mm_storeu_si128((__m128i *)stream + 4 * (block + lane) + i % 4, lane_of((Vector)sum, lane));
        }
    }
}

/* Poly1305 (RFC 8439) works modulo 2^130 - 5. As in GHASH, each 64-bit element sums every so many blocks. */

#define LIMB_BITS 26
#define LIMB_MASK ((1 << LIMB_BITS) - 1)
#define ELEMENTS (2 * LANES)
#define EACH_LIMB(i) UNROLLED for (int i = 0; i < POLY1305_LIMBS; i++)

typedef struct {
    Longs limbs[POLY1305_LIMBS];
} Residues;

STEP void carry_from(Residues *x, int limb) {
    Longs carry = x->limbs[limb] >> LIMB_BITS;
    x->limbs[limb] &= LIMB_MASK;
    x->limbs[(limb + 1) % POLY1305_LIMBS] += limb == POLY1305_LIMBS - 1 ? carry + (carry << 2) : carry;
}

/* Leaves each limb below 2^27. Two chains of carries run side by side. */
STEP Residues carried(Residues x) {
    static const int order[] = {0, 3, 1, 4, 2, 0, 3};
    UNROLLED for (size_t i = 0; i < COUNT_OF(order); i++) carry_from(&x, order[i]);
    return x;
}

STEP Residues times(Residues a, Residues b) {
    Residues product = {0};
    EACH_LIMB(i) EACH_LIMB(j) {
        Longs factor = i + j < POLY1305_LIMBS ? b.limbs[j] : b.limbs[j] + (b.limbs[j] << 2);
        product.limbs[(i + j) % POLY1305_LIMBS] += (Longs)OP(mul_epu32)((Vector)a.limbs[i], (Vector)factor);
    }
    return carried(product);
}

STEP Residues plus_blocks(Residues sum, Vector first, Vector second) {
    Longs low = (Longs)OP(unpacklo_epi64)(first, second), high = (Longs)OP(unpackhi_epi64)(first, second);
    Longs limbs[] = {low, low >> 26, low >> 52 | high << 12, high >> 14, high >> 40 | 1 << 24};
    EACH_LIMB(i) sum.limbs[i] += limbs[i] & LIMB_MASK;
    return sum;
}

/* Four times the modulus makes each limb positive. */
STEP Residues in_each_element(const int64_t *limbs) {
    Residues x;
    EACH_LIMB(i) x.limbs[i] = (Longs){0} + (uint64_t)(limbs[i] + 4 * (int64_t)(i ? LIMB_MASK : LIMB_MASK - 4));
    return carried(x);
}

/* Only the first element of `sum` counts, before and after. */
STEP Residues poly1305_vectors(Residues sum, Residues key, const uint8_t *in, size_t pairs) {
    Residues step = key, weights = key;
    Longs exponents;
    UNROLLED for (int i = 0; i < ELEMENTS; i++) exponents[i] = (uint64_t)(ELEMENTS - i / 2 - i % 2 * LANES);
    for (uint64_t exponent = 2; exponent <= (uint64_t)ELEMENTS; exponent++) {
        step = times(step, key);
        EACH_LIMB(i) weights.limbs[i] ^= (weights.limbs[i] ^ step.limbs[i]) & (Longs)(exponents == exponent);
    }
    EACH_LIMB(i) sum.limbs[i] = (Longs){sum.limbs[i][0]};
    for (;; in += 2 * VECTOR_BYTES) {
        sum = plus_blocks(sum, load(in), load(in + VECTOR_BYTES));
        if (--pairs == 0) break;
        sum = times(sum, step);
    }
    sum = times(sum, weights);
    EACH_LIMB(i) {
        uint64_t total = 0;
        UNROLLED for (int element = 0; element < ELEMENTS; element++) total += sum.limbs[i][element];
        sum.limbs[i] = (Longs){total};
    }
    return carried(sum);
}

KERNEL static void poly1305(int64_t *limbs, const int64_t *key_limbs, const uint8_t *in, size_t blocks) {
    Residues sum = in_each_element(limbs), key = in_each_element(key_limbs);
    size_t pairs = blocks >= 2 * ELEMENTS ? blocks / ELEMENTS : 0;
    if (pairs) sum = poly1305_vectors(sum, key, in, pairs);
    for (size_t i = pairs * ELEMENTS; i < blocks; i++)
        sum = times(plus_blocks(sum, in_first_lane(_mm_loadu_si128((const __m128i *)in + i)), (Vector){0}), key);
    EACH_LIMB(i) limbs[i] = (int64_t)sum.limbs[i][0];
}

/* Base64 (RFC 4648). A word holds three bytes, or their four digits. The tables are in registers. */

#define BASE64_GROUPS (VECTOR_BYTES / 4)

STEP Bytes look_up(Vector table, Bytes indices) { return (Bytes)OP(shuffle_epi8)(table, (Vector)indices); }

STEP Vector base64_characters(Vector packed, Vector offsets) {
    Words words = __builtin_shufflevector((Words)packed, (Words)packed, SPREAD);
    /* Each half of a word gets the 16 bits that two digits lie in. Multiplications then shift the halves apart. */
    Words halves =
        (Words)OP(shuffle_epi8)((Vector)words, IN_EACH_LANE(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10));
    Vector even = OP(mulhi_epu16)((Vector)(halves & 0x0fc0fc00), OP(set1_epi32)(1 << 26 | 1 << 6));
    Vector odd = OP(mullo_epi16)((Vector)(halves & 0x003f03f0), OP(set1_epi32)(1 << 24 | 1 << 4));
    Bytes digits = (Bytes)(even | odd);
    /* 0 for a capital letter, 1 for a small one, and from 2 on one for each other digit. */
    Bytes kinds = (Bytes)OP(subs_epu8)((Vector)digits, OP(set1_epi8)(51)) - (digits > 25);
    return (Vector)(digits + look_up(offsets, kinds));
}

KERNEL static void base64_encode(const uint8_t *in, uint8_t *out, size_t triples, bool is_url) {
    const char figure = '0' - 52;
    Vector offsets = is_url ? IN_EACH_LANE('A', 'a' - 26, figure, figure, figure, figure, figure, figure, figure,
                                           figure, figure, figure, '-' - 62, '_' - 63, 0, 0)
                            : IN_EACH_LANE('A', 'a' - 26, figure, figure, figure, figure, figure, figure, figure,
                                           figure, figure, figure, '+' - 62, '/' - 63, 0, 0);
    size_t done = 0;
    for (; 3 * (triples - done) >= VECTOR_BYTES; done += BASE64_GROUPS)
        store(out + 4 * done, base64_characters(load(in + 3 * done), offsets));
    for (; done < triples; done += BASE64_GROUPS) {
        size_t count = MIN(triples - done, BASE64_GROUPS);
        store_part(out + 4 * done, base64_characters(load_part(in + 3 * done, 3 * count), offsets), 4 * count);
    }
}

/* By a character's low four bits: a bit for each value of its high four bits with which it is in the alphabet. */
#define ALPHABET_BITS(of_11, of_13, of_15) \
    IN_EACH_LANE(-0x58, -8, -8, -8, -8, -8, -8, -8, -8, -8, -0x10, of_11, 0x50, of_13, 0x50, of_15)
/* By its high four bits, or by 0 for the last digit: what turns it into its value. */
#define DIGIT_OFFSETS(digit_62, digit_63) \
    IN_EACH_LANE(63 - (digit_63), 0, 62 - (digit_62), 52 - '0', -'A', -'A', 26 - 'a', 26 - 'a', 0, 0, 0, 0, 0, 0, 0, 0)

KERNEL static size_t base64_decode(const uint8_t *in, uint8_t *out, size_t groups, bool is_url) {
    Vector alphabet = is_url ? ALPHABET_BITS(0x50, 0x54, 0x70) : ALPHABET_BITS(0x54, 0x50, 0x54);
    Vector offsets = is_url ? DIGIT_OFFSETS('-', '_') : DIGIT_OFFSETS('+', '/'),
           last_digit = OP(set1_epi8)(is_url ? '_' : '/');
    for (size_t done = 0;; done += BASE64_GROUPS) {
        Bytes text = (Bytes)(LIKELY(groups - done >= BASE64_GROUPS) ? load(in + 4 * done)
                                                                    : load_part(in + 4 * done, 4 * (groups - done)));
        Bytes high = (Bytes)((Shorts)text >> 4) & 15;
        Bytes bits = look_up(IN_EACH_LANE(1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0, 0), high);
        uint64_t strangers = zero_bytes((Vector)(look_up(alphabet, text) & bits));
        Bytes digits = text + look_up(offsets, high & ~(text == (Bytes)last_digit));
        Vector pairs = OP(maddubs_epi16)((Vector)digits, OP(set1_epi16)(1 << 8 | 1 << 6));
        Words words = (Words)OP(shuffle_epi8)(OP(madd_epi16)(pairs, OP(set1_epi32)(1 << 16 | 1 << 12)),
                                              IN_EACH_LANE(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1));
        Vector packed = (Vector)__builtin_shufflevector(words, words, GATHER);
        if (UNLIKELY(strangers)) { /* The zeros after the text's end are strangers too. */
            size_t count = (size_t)__builtin_ctzll(strangers) / 4;
            store_part(out + 3 * done, packed, 3 * count);
            return done + count;
        }
        store_part(out + 3 * done, packed, 3 * BASE64_GROUPS);
    }
}

#define ALL_KERNELS                                                                                              \
    {                                                                                                            \
        ecb_encrypt, ecb_decrypt, cbc_decrypt, ctr, ghash, crc_fold, adler32, chacha20, poly1305, base64_encode, \
            base64_decode                                                                                        \
    }
