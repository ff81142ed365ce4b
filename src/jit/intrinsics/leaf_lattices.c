/* The number-theoretic transforms of ML-DSA (FIPS 204) and ML-KEM (FIPS 203), in AVX2. The JDK asks only for
 * coefficients that are congruent to the right ones, and no larger than its own. */
#include "jit/intrinsics/leaf_crypto.h"

#include <immintrin.h>
#include <pthread.h>

#define AVX2 __attribute__((target("avx2")))
#define DEGREE 256
#define WIDTH 8
#define VECTORS (DEGREE / WIDTH)
#define LAYERS 8

typedef int32_t Ints __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
typedef int16_t Shorts __attribute__((vector_size(2 * WIDTH), aligned(2), may_alias));

/* All factors here are in Montgomery form, which is times 2^32. */
typedef struct {
    int32_t modulus, layers, inverse; /* The last is 1 / modulus, modulo 2^32. */
    int32_t one, one_squared;
    int32_t zetas[DEGREE];
} Ring;

static Ring dsa, kem;

static int32_t power_of(const Ring *ring, int64_t base, int exponent) {
    int64_t power = ((int64_t)1 << 32) % ring->modulus;
    for (; exponent; exponent /= 2) {
        if (exponent % 2) power = power * base % ring->modulus;
        base = base * base % ring->modulus;
    }
    return (int32_t)power;
}

static void make_ring(Ring *ring, int32_t modulus, int32_t root, int layers) {
    *ring = (Ring){.modulus = modulus, .layers = layers, .inverse = modulus};
    for (int step = 0; step < 4; step++) ring->inverse *= 2 - modulus * ring->inverse; /* Newton's method. */
    ring->one = power_of(ring, 1, 0);
    ring->one_squared = power_of(ring, ring->one, 1);
    for (int i = 0; i < 1 << layers; i++) {
        int reversed = 0;
        for (int bit = 0; bit < layers; bit++) reversed = 2 * reversed + (i >> bit & 1);
        ring->zetas[i] = power_of(ring, root, reversed);
    }
}

static void make_rings(void) {
    make_ring(&dsa, 8380417, 1753, LAYERS);
    make_ring(&kem, 3329, 17, LAYERS - 1);
}

static void need_rings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_rings);
}

AVX2 static ALWAYS_INLINE Ints all(int32_t value) { return (Ints){0} + value; }

/* Of the even elements, with the result in the odd ones. */
AVX2 static ALWAYS_INLINE __m256i half_product(const Ring *ring, __m256i a, __m256i b) {
    __m256i product = _mm256_mul_epi32(a, b);
    return product -
           _mm256_mul_epi32(_mm256_mul_epi32(product, (__m256i)all(ring->inverse)), (__m256i)all(ring->modulus));
}

/* a * b / 2^32, between minus and plus the modulus. */
AVX2 static ALWAYS_INLINE Ints product_of(const Ring *ring, Ints a, Ints b) {
    __m256i even = half_product(ring, (__m256i)a, (__m256i)b);
    __m256i odd = half_product(ring, _mm256_srli_epi64((__m256i)a, 32), _mm256_srli_epi64((__m256i)b, 32));
    return (Ints)_mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0xaa);
}

AVX2 static ALWAYS_INLINE Ints pick(Ints from, Ints indices) {
    return (Ints)_mm256_permutevar8x32_epi32((__m256i)from, (__m256i)indices);
}

#define ELEMENT_NUMBERS ((Ints){0, 1, 2, 3, 4, 5, 6, 7})

/* The butterflies between coefficients that are `span` apart. Undoing them takes the zetas in reverse order. */
AVX2 static ALWAYS_INLINE void wide_layer(const Ring *ring, Ints *vectors, int span, bool undoes) {
    int groups = DEGREE / 2 / span, apart = span / WIDTH;
    for (int group = 0; group < groups; group++) {
        Ints zeta = all(ring->zetas[undoes ? 2 * groups - 1 - group : groups + group]);
        for (Ints *low = vectors + 2 * group * apart, *end = low + apart; low < end; low++) {
            Ints a = low[0], b = undoes ? low[apart] : product_of(ring, low[apart], zeta);
            low[0] = a + b;
            low[apart] = undoes ? product_of(ring, b - a, zeta) : (Ints)(a - b);
        }
    }
}

/* The same where both ends of a butterfly lie in one vector. Each element works out its own end. */
AVX2 static ALWAYS_INLINE void narrow_layer(const Ring *ring, Ints *vectors, int span, bool undoes) {
    int groups = DEGREE / 2 / span, in_vector = WIDTH / 2 / span;
    Ints is_high = (ELEMENT_NUMBERS & span) != 0, group = ELEMENT_NUMBERS / (2 * span);
    for (int i = 0; i < VECTORS; i++) {
        Ints a = pick(vectors[i], ELEMENT_NUMBERS & ~span), b = pick(vectors[i], ELEMENT_NUMBERS | span);
        if (undoes) {
            Ints zetas = pick(*(const Ints *)(ring->zetas + 2 * groups - i * in_vector - WIDTH), WIDTH - 1 - group);
            vectors[i] = (product_of(ring, b - a, zetas) & is_high) | ((a + b) & ~is_high);
        } else {
            Ints zetas =
                pick(*(const Ints *)(ring->zetas + groups + (i + 1) * in_vector - WIDTH), WIDTH - in_vector + group);
            vectors[i] = a + (product_of(ring, b, zetas) ^ is_high) - is_high;
        }
    }
}

AVX2 static ALWAYS_INLINE void transform(const Ring *ring, Ints *vectors, bool undoes) {
    need_rings();
#pragma GCC unroll 8
    for (int i = 0; i < LAYERS; i++) {
        int layer = undoes ? LAYERS - 1 - i : i, span = DEGREE / 2 >> layer;
        if (span >= WIDTH)
            wide_layer(ring, vectors, span, undoes);
        else if (layer < ring->layers)
            narrow_layer(ring, vectors, span, undoes);
    }
}

AVX2 static void forward(const Ring *ring, Ints *vectors) { transform(ring, vectors, false); }
AVX2 static void backward(const Ring *ring, Ints *vectors) { transform(ring, vectors, true); }

static Ints *ints_of(Ref array) { return (Ints *)ELEMENTS_IF(array, DEGREE, int32_t); }
static Shorts *shorts_of(Ref array) { return (Shorts *)ELEMENTS_IF(array, DEGREE, int16_t); }

LeafResult leaf_dsa_transform(Ref polynomial) {
    if (!ints_of(polynomial)) return LEAF_DECLINES;
    forward(&dsa, ints_of(polynomial));
    return 1;
}

LeafResult leaf_dsa_untransform(Ref polynomial) {
    if (!ints_of(polynomial)) return LEAF_DECLINES;
    backward(&dsa, ints_of(polynomial));
    return 1;
}

AVX2 LeafResult leaf_dsa_multiply(Ref product, Ref a, Ref b) {
    Ints *z = ints_of(product), *x = ints_of(a), *y = ints_of(b);
    if (!z || !x || !y) return LEAF_DECLINES;
    need_rings();
    for (int i = 0; i < VECTORS; i++) z[i] = product_of(&dsa, x[i], product_of(&dsa, y[i], all(dsa.one_squared)));
    return 1;
}

AVX2 LeafResult leaf_dsa_scale(Ref polynomial, int32_t factor) {
    Ints *x = ints_of(polynomial);
    if (!x) return LEAF_DECLINES;
    need_rings();
    for (int i = 0; i < VECTORS; i++) x[i] = product_of(&dsa, x[i], all(factor));
    return 1;
}

AVX2 static ALWAYS_INLINE Ints widened(const Shorts *shorts) { return (Ints)_mm256_cvtepi16_epi32((__m128i)*shorts); }

AVX2 static LeafResult kem_transform(Shorts *shorts, bool undoes) {
    if (!shorts) return LEAF_DECLINES;
    Ints vectors[VECTORS];
    for (int i = 0; i < VECTORS; i++) vectors[i] = widened(shorts + i);
    (undoes ? backward : forward)(&kem, vectors);
    Ints over_128 = all((1 << (32 - 7)) % kem.modulus);
    for (int i = 0; i < VECTORS; i++)
        shorts[i] = __builtin_convertvector(undoes ? product_of(&kem, vectors[i], over_128) : vectors[i], Shorts);
    return 1;
}

LeafResult leaf_kem_transform(Ref polynomial) { return kem_transform(shorts_of(polynomial), false); }
LeafResult leaf_kem_untransform(Ref polynomial) { return kem_transform(shorts_of(polynomial), true); }

/* Each two coefficients are a polynomial of their own, modulo X^2 - gamma. The gammas are the last layer's zetas, each
 * followed by its negative. */
AVX2 LeafResult leaf_kem_multiply(Ref product, Ref a, Ref b) {
    Shorts *z = shorts_of(product), *x = shorts_of(a), *y = shorts_of(b);
    if (!z || !x || !y) return LEAF_DECLINES;
    need_rings();
    Ints is_even = (ELEMENT_NUMBERS & 1) == 0, is_negated = (ELEMENT_NUMBERS & 2) != 0;
    for (int i = 0; i < VECTORS; i++) {
        Ints left = widened(x + i), right = product_of(&kem, widened(y + i), all(kem.one_squared));
        Ints gammas =
            (pick(*(const Ints *)(kem.zetas + DEGREE / 4 + 2 * i), ELEMENT_NUMBERS / 4) ^ is_negated) - is_negated;
        Ints crossed =
            product_of(&kem, pick(right, ELEMENT_NUMBERS ^ 1), (gammas & is_even) | (all(kem.one) & ~is_even));
        Ints sum = pick(left, ELEMENT_NUMBERS & ~1) * right + pick(left, ELEMENT_NUMBERS | 1) * crossed;
        z[i] = __builtin_convertvector(product_of(&kem, sum, all(1)), Shorts);
    }
    return 1;
}
