/* BigInteger's products. It keeps 32-bit words, the highest first; these work on 64-bit limbs, the lowest first. */
#include "jit/intrinsics/leaf_functions.h"

#include <string.h>

#define MOST_WORDS 512
#define MOST_LIMBS (MOST_WORDS / 2)

typedef unsigned __int128 Wide;

static bool has_words(Ref array, int32_t count) {
    return array && count > 0 && count <= array_length(ref_decode(array));
}
static int32_t limbs_for(int32_t words) { return (words + 1) / 2; }

static void read_limbs(uint64_t *limbs, Ref array, int32_t count) {
    const uint32_t *words = ARRAY_DATA(ref_decode(array), uint32_t);
    for (; count > 1; count -= 2) *limbs++ = (uint64_t)words[count - 2] << 32 | words[count - 1];
    if (count) *limbs = words[0];
}

static void write_limbs(Ref array, int32_t count, const uint64_t *limbs) {
    uint32_t *words = ARRAY_DATA(ref_decode(array), uint32_t);
    for (int32_t i = 0; i < count; i++) words[count - 1 - i] = (uint32_t)(limbs[i / 2] >> i % 2 * 32);
}

/* Returns the carry. */
static uint64_t add_multiple(uint64_t *sum, const uint64_t *limbs, int32_t count, uint64_t factor) {
    uint64_t carry = 0;
    for (int32_t i = 0; i < count; i++) {
        Wide total = (Wide)limbs[i] * factor + sum[i] + carry;
        sum[i] = (uint64_t)total;
        carry = (uint64_t)(total >> 64);
    }
    return carry;
}

static void multiply(uint64_t *product, Ref x, int32_t x_words, Ref y, int32_t y_words) {
    uint64_t a[MOST_LIMBS], b[MOST_LIMBS];
    read_limbs(a, x, x_words);
    read_limbs(b, y, y_words);
    int32_t count = limbs_for(x_words);
    memset(product, 0, (size_t)count * sizeof *product);
    for (int32_t i = 0; i < limbs_for(y_words); i++) product[count + i] = add_multiple(product + i, a, count, b[i]);
}

LeafResult leaf_multiply(Ref x, int32_t x_words, Ref y, int32_t y_words, Ref z) {
    if (x_words > MOST_WORDS || y_words > MOST_WORDS || !has_words(x, x_words) || !has_words(y, y_words) ||
        !has_words(z, x_words + y_words))
        return LEAF_DECLINES;
    uint64_t product[2 * MOST_LIMBS];
    multiply(product, x, x_words, y, y_words);
    write_limbs(z, x_words + y_words, product);
    return 0;
}

LeafResult leaf_square(Ref x, int32_t words, Ref z, int32_t z_words) {
    return z_words == 2 * words ? leaf_multiply(x, words, x, words, z) : LEAF_DECLINES;
}

/* Returns the borrow. */
static bool subtract(uint64_t *difference, const uint64_t *a, const uint64_t *b, int32_t count) {
    bool borrow = false;
    for (int32_t i = 0; i < count; i++) {
        Wide rest = (Wide)a[i] - b[i] - borrow;
        difference[i] = (uint64_t)rest;
        borrow = rest >> 64 & 1;
    }
    return borrow;
}

/* a * b / 2^(32 * words) modulo n. `inverse` is -1 / n modulo 2^64. */
LeafResult leaf_montgomery_multiply(Ref a, Ref b, Ref n, int32_t words, int64_t inverse, Ref result) {
    if (words > MOST_WORDS || words % 2 || !has_words(a, words) || !has_words(b, words) || !has_words(n, words) ||
        !has_words(result, words))
        return LEAF_DECLINES;
    uint64_t product[2 * MOST_LIMBS], modulus[MOST_LIMBS], smaller[MOST_LIMBS], overflow = 0;
    int32_t count = words / 2;
    multiply(product, a, words, b, words);
    read_limbs(modulus, n, words);
    for (int32_t i = 0; i < count; i++) {
        Wide top = (Wide)add_multiple(product + i, modulus, count, product[i] * (uint64_t)inverse) +
                   product[count + i] + overflow;
        product[count + i] = (uint64_t)top;
        overflow = (uint64_t)(top >> 64);
    }
    for (;;) {
        bool borrow = subtract(smaller, product + count, modulus, count);
        if (borrow && !overflow) break;
        memcpy(product + count, smaller, (size_t)count * sizeof *smaller);
        overflow -= borrow;
    }
    write_limbs(result, words, product + count);
    return 0;
}

LeafResult leaf_montgomery_square(Ref a, Ref n, int32_t words, int64_t inverse, Ref result) {
    return leaf_montgomery_multiply(a, a, n, words, inverse, result);
}
