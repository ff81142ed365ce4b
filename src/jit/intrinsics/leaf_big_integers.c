/* BigInteger's products, by GMP, and its shifts. It keeps 32-bit words, the highest first, whereas GMP works on 64-bit
 * limbs, the lowest first. */
#include "arch/cpu.h"
#include "base/optional_library.h"
#include "jit/intrinsics/leaf_crypto.h"

#include <gmp.h>
#include <string.h>

/* Up to this size, GMP's scratch space is on the stack too. */
#define MOST_WORDS 512
#define MOST_LIMBS (MOST_WORDS / 2)

#define GMP_FUNCTIONS(X) X(mpn_mul) X(mpn_sqr) X(mpn_addmul_1) X(mpn_add_n) X(mpn_sub_n) X(mpn_cnd_add_n)
OPTIONAL_LIBRARY(gmp, "libgmp.so.10", GMP_FUNCTIONS)

static uint32_t *words_if(Ref array, int32_t count) { return count > 0 ? ELEMENTS_IF(array, count, uint32_t) : NULL; }
static int32_t limbs_for(int32_t words) { return (words + 1) / 2; }

static uint64_t limb_at(const uint32_t *words) {
    uint64_t pair;
    memcpy(&pair, words, sizeof pair);
    return pair << 32 | pair >> 32;
}

static void put_limb(uint32_t *words, uint64_t limb) {
    memcpy(words, &(uint64_t){limb << 32 | limb >> 32}, sizeof limb);
}

static void read_limbs(mp_limb_t *limbs, const uint32_t *words, int32_t count) {
    for (; count > 1; count -= 2) *limbs++ = limb_at(words + count - 2);
    if (count) *limbs = words[0];
}

static void write_limbs(uint32_t *words, int32_t count, const mp_limb_t *limbs) {
    for (; count > 1; count -= 2) put_limb(words + count - 2, *limbs++);
    if (count) words[0] = (uint32_t)*limbs;
}

/* `x` is not the shorter. */
static void multiply(mp_limb_t *product, const uint32_t *x, int32_t x_words, const uint32_t *y, int32_t y_words) {
    mp_limb_t a[MOST_LIMBS], b[MOST_LIMBS];
    read_limbs(a, x, x_words);
    if (x == y && x_words == y_words) {
        gmp.mpn_sqr(product, a, limbs_for(x_words));
        return;
    }
    read_limbs(b, y, y_words);
    gmp.mpn_mul(product, a, limbs_for(x_words), b, limbs_for(y_words));
}

LeafResult leaf_multiply(Ref x, int32_t x_words, Ref y, int32_t y_words, Ref z) {
    if (x_words < y_words) return leaf_multiply(y, y_words, x, x_words, z);
    const uint32_t *a = words_if(x, x_words), *b = words_if(y, y_words);
    uint32_t *result = x_words <= MOST_WORDS && b ? words_if(z, x_words + y_words) : NULL;
    if (!a || !result) return LEAF_DECLINES;
    mp_limb_t product[2 * MOST_LIMBS];
    multiply(product, a, x_words, b, y_words);
    write_limbs(result, x_words + y_words, product);
    return 0;
}

LeafResult leaf_square(Ref x, int32_t words, Ref z, int32_t z_words) {
    return z_words == 2 * (int64_t)words ? leaf_multiply(x, words, x, words, z) : LEAF_DECLINES;
}

/* a * b / 2^(32 * words) modulo n, where a and b are below n. `inverse` is -1 / n modulo 2^64. */
LeafResult leaf_montgomery_multiply(Ref a, Ref b, Ref n, int32_t words, int64_t inverse, Ref result) {
    const uint32_t *x = words_if(a, words), *y = words_if(b, words), *m = words_if(n, words);
    uint32_t *z = words_if(result, words);
    if (words > MOST_WORDS || words % 2 || !x || !y || !m || !z) return LEAF_DECLINES;
    mp_limb_t product[2 * MOST_LIMBS], modulus[MOST_LIMBS];
    int32_t count = words / 2;
    multiply(product, x, words, y, words);
    read_limbs(modulus, m, words);
    /* Each step clears a limb, which then keeps that step's carry until all are added at once. */
    for (int32_t i = 0; i < count; i++)
        product[i] = gmp.mpn_addmul_1(product + i, modulus, count, product[i] * (uint64_t)inverse);
    mp_limb_t carry = gmp.mpn_add_n(product, product, product + count, count);
    mp_limb_t borrow = gmp.mpn_sub_n(product, product, modulus, count);
    gmp.mpn_cnd_add_n(borrow & ~carry, product, product, modulus, count);
    write_limbs(z, words, product);
    return 0;
}

LeafResult leaf_montgomery_square(Ref a, Ref n, int32_t words, int64_t inverse, Ref result) {
    return leaf_montgomery_multiply(a, a, n, words, inverse, result);
}

/* Returns the carry. */
LeafResult leaf_multiply_add(Ref sum, Ref x, int32_t words_after, int32_t words, int32_t factor) {
    const uint32_t *from = ELEMENTS_IF(x, words, uint32_t);
    if (!from || !sum || sum == x || !range_fits(words_after, words, array_length(ref_decode(sum))))
        return LEAF_DECLINES;
    uint32_t *to = ARRAY_DATA(ref_decode(sum), uint32_t) + array_length(ref_decode(sum)) - words_after - words;
    uint64_t carry = 0;
    for (; words > 1; words -= 2) {
        unsigned __int128 total =
            (unsigned __int128)limb_at(from + words - 2) * (uint32_t)factor + limb_at(to + words - 2) + carry;
        put_limb(to + words - 2, (uint64_t)total);
        carry = (uint64_t)(total >> 64);
    }
    if (words) {
        carry += (uint64_t)*from * (uint32_t)factor + *to;
        *to = (uint32_t)carry;
        carry >>= 32;
    }
    return (int32_t)carry;
}

typedef uint32_t EightWords __attribute__((vector_size(32), aligned(4), may_alias));
#define EIGHT_AT(words) (*(EightWords *)(words))

/* Each word of the result is cut from two neighbours. In place, the left shift must go up and the right shift down. */
FOR_AVX2 LeafResult leaf_shift_left(Ref to, Ref from, int32_t to_index, int32_t bits, int32_t words) {
    if (words < 0 || words == INT32_MAX || bits <= 0 || bits >= 32 || !to || (to == from && to_index) ||
        !range_fits(to_index, words, array_length(ref_decode(to))))
        return LEAF_DECLINES;
    uint32_t *in = words_if(from, words + 1), *out = ARRAY_DATA(ref_decode(to), uint32_t) + to_index;
    if (!in) return LEAF_DECLINES;
    int32_t i = 0;
    for (; i <= words - 8; i += 8) EIGHT_AT(out + i) = EIGHT_AT(in + i) << bits | EIGHT_AT(in + i + 1) >> (32 - bits);
    for (; i < words; i++) out[i] = in[i] << bits | in[i + 1] >> (32 - bits);
    return 0;
}

FOR_AVX2 LeafResult leaf_shift_right(Ref to, Ref from, int32_t to_index, int32_t bits, int32_t words) {
    if (words < 0 || words == INT32_MAX || bits <= 0 || bits >= 32 || (to_index != 1 && (to_index || to == from)))
        return LEAF_DECLINES;
    uint32_t *in = words_if(from, words + 1), *out = ELEMENTS_IF(to, words + to_index, uint32_t);
    if (!in || !out) return LEAF_DECLINES;
    out += to_index;
    int32_t i = words;
    for (; i >= 8; i -= 8) EIGHT_AT(out + i - 8) = EIGHT_AT(in + i - 7) >> bits | EIGHT_AT(in + i - 8) << (32 - bits);
    for (; i > 0; i--) out[i - 1] = in[i] >> bits | in[i - 1] << (32 - bits);
    return 0;
}
