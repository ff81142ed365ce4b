/* The operations on vectors that leaf_sort.c lists, in AVX-512. */
#pragma once

#include <immintrin.h>

#define VECTOR_BYTES 64
#define SORTING __attribute__((target("avx512f,bmi2,popcnt")))

typedef __m512i Vector;
typedef __mmask16 Mask;

#define ARITHMETIC(type, name, x, y)                                        \
    BY_TYPE(type, _mm512_##name##_epi32(x, y), _mm512_##name##_epi64(x, y), \
            (Vector)_mm512_##name##_ps((__m512)x, (__m512)y), (Vector)_mm512_##name##_pd((__m512d)x, (__m512d)y))
#define BY_SIZE(type, name, ...) \
    (IS_WIDE(type) ? _mm512_##name##_epi64(__VA_ARGS__) : _mm512_##name##_epi32(__VA_ARGS__))

INLINE Mask first_lanes(ptrdiff_t count, char type) {
    return (Mask)_bzhi_u32(UINT16_MAX, (unsigned)MIN(MAX(count, 0), LANES_OF(type)));
}

INLINE int count_of(Mask mask) { return __builtin_popcount(mask); }

INLINE Mask lanes_below(Vector x, Vector y, char type) {
    return BY_TYPE(type, _mm512_cmplt_epi32_mask(x, y), _mm512_cmplt_epi64_mask(x, y),
                   _mm512_cmplt_ps_mask((__m512)x, (__m512)y), _mm512_cmplt_pd_mask((__m512d)x, (__m512d)y));
}

INLINE Vector greatest(char type) {
    return BY_TYPE(type, _mm512_set1_epi32(INT32_MAX), _mm512_set1_epi64(INT64_MAX), (Vector)_mm512_set1_ps(INFINITY),
                   (Vector)_mm512_set1_pd(INFINITY));
}

INLINE Vector broadcast(int value, char type) { return BY_SIZE(type, set1, value); }

INLINE Vector lane_numbers(char type) {
    return IS_WIDE(type) ? _mm512_set_epi64(7, 6, 5, 4, 3, 2, 1, 0)
                         : _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
}

INLINE Vector swap_lanes(Vector x, int bits, char type) {
    return BY_SIZE(type, permutexvar, lane_numbers(type) ^ broadcast(bits, type), x);
}

INLINE Vector lesser(Vector x, Vector y, char type) { return ARITHMETIC(type, min, x, y); }
INLINE Vector greater(Vector x, Vector y, char type) { return ARITHMETIC(type, max, x, y); }

INLINE Vector blend_by_bit(Vector x, Vector y, int bit, char type) {
    Mask upper = bit == 1 ? 0xaaaa : bit == 2 ? 0xcccc : bit == 4 ? 0xf0f0 : 0xff00;
    return BY_SIZE(type, mask_blend, upper, x, y);
}

INLINE Vector repeat_lane(Vector x, int lane, char type) {
    return BY_SIZE(type, permutexvar, broadcast(lane, type), x);
}

INLINE Vector load(const char *address) { return _mm512_loadu_si512(address); }

INLINE Vector load_first(Vector others, const char *address, ptrdiff_t count, char type) {
    return BY_SIZE(type, mask_loadu, others, first_lanes(count, type), address);
}

INLINE void store_first(char *address, ptrdiff_t count, Vector x, char type) {
    BY_SIZE(type, mask_storeu, address, first_lanes(count, type), x);
}

INLINE Vector gather(const char *first, int stride, char type) {
    Vector indices = _mm512_mullo_epi32(lane_numbers(type), broadcast(stride, type));
    return IS_WIDE(type) ? _mm512_i64gather_epi64(indices, first, 8) : _mm512_i32gather_epi32(indices, first, 4);
}

/* The form that zeroes the other lanes waits, on some processors, for what its register held before. */
INLINE void store_from(char *start, Mask chosen, Vector x, char type) {
    store_first(start, count_of(chosen), BY_SIZE(type, mask_compress, x, chosen, x), type);
}

INLINE void store_up_to(char *end, Mask chosen, Vector x, char type) {
    store_from(end - count_of(chosen) * BYTES_OF(type), chosen, x, type);
}
