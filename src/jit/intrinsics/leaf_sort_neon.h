/* The operations on vectors that leaf_sort.c lists, in NEON. */
#pragma once

#include <arm_neon.h>
#include <string.h>

#define VECTOR_BYTES 16
#define SORTING

typedef int32x4_t Vector; /* A wide lane is two of these. */
typedef uint32_t Mask;

INLINE Mask first_lanes(ptrdiff_t count, char type) { return (1u << MIN(MAX(count, 0), LANES_OF(type))) - 1; }
INLINE int count_of(Mask mask) { return 0x4332322132212110 >> 4 * mask & 7; }

INLINE Vector is_below(Vector x, Vector y, char type) {
    return BY_TYPE(type, (Vector)(x < y), (Vector)((int64x2_t)x < (int64x2_t)y),
                   (Vector)((float32x4_t)x < (float32x4_t)y), (Vector)((float64x2_t)x < (float64x2_t)y));
}

INLINE Mask lanes_below(Vector x, Vector y, char type) {
    return (Mask)vaddvq_s32(is_below(x, y, type) & (IS_WIDE(type) ? (Vector){1, 0, 2, 0} : (Vector){1, 2, 4, 8}));
}

INLINE Vector greatest(char type) {
    return BY_TYPE(type, vdupq_n_s32(INT32_MAX), (Vector)vdupq_n_s64(INT64_MAX), (Vector)vdupq_n_f32(INFINITY),
                   (Vector)vdupq_n_f64(INFINITY));
}

INLINE Vector lesser(Vector x, Vector y, char type) {
    return type == 'I' ? vminq_s32(x, y) : vbslq_s32((uint32x4_t)is_below(x, y, type), x, y);
}

INLINE Vector greater(Vector x, Vector y, char type) {
    return type == 'I' ? vmaxq_s32(x, y) : vbslq_s32((uint32x4_t)is_below(x, y, type), y, x);
}

#define WORD_NUMBERS ((Vector){0, 1, 2, 3})

INLINE Vector swap_lanes(Vector x, int bits, char type) {
    return __builtin_shuffle(x, WORD_NUMBERS ^ (bits << IS_WIDE(type)));
}

INLINE Vector blend_by_bit(Vector x, Vector y, int bit, char type) {
    return vbslq_s32((uint32x4_t)((WORD_NUMBERS & (bit << IS_WIDE(type))) != 0), y, x);
}

INLINE Vector repeat_lane(Vector x, int lane, char type) {
    return IS_WIDE(type) ? (Vector)vdupq_n_s64(((int64x2_t)x)[lane]) : vdupq_n_s32(x[lane]);
}

INLINE Vector load(const char *address) { return (Vector)vld1q_u8((const uint8_t *)address); }
INLINE void store(char *address, Vector x) { vst1q_u8((uint8_t *)address, (uint8x16_t)x); }

INLINE Vector with_lane(Vector x, int lane, const char *address, char type) {
    int64x2_t longs = (int64x2_t)x;
    if (IS_WIDE(type))
        longs[lane] = *(const int64_t *)address;
    else
        x[lane] = *(const int32_t *)address;
    return IS_WIDE(type) ? (Vector)longs : x;
}

INLINE Vector load_first(Vector others, const char *address, ptrdiff_t count, char type) {
    if (count >= LANES_OF(type)) return load(address);
    UNROLLED for (int i = 0; i < LANES_OF(type) - 1; i++) {
        if (i < count) others = with_lane(others, i, address + i * BYTES_OF(type), type);
    }
    return others;
}

INLINE void store_first(char *address, ptrdiff_t count, Vector x, char type) {
    if (count >= LANES_OF(type)) return store(address, x);
    if (IS_WIDE(type) && count > 0) *(int64_t *)address = ((int64x2_t)x)[0];
    UNROLLED for (int i = 0; i < 3; i++) {
        if (!IS_WIDE(type) && i < count) ((int32_t *)address)[i] = x[i];
    }
}

INLINE Vector gather(const char *first, int stride, char type) {
    Vector x = {0};
    UNROLLED for (int i = 0; i < LANES_OF(type); i++) x = with_lane(x, i, first + i * stride * BYTES_OF(type), type);
    return x;
}

#define BYTES_OF_WORD(word) (0x03020100 + 0x04040404 * (word))
#define ORDER(a, b, c, d) \
    { BYTES_OF_WORD(a), BYTES_OF_WORD(b), BYTES_OF_WORD(c), BYTES_OF_WORD(d) }

/* The chosen lanes come first, and then the others. */
INLINE Vector chosen_first(Vector x, Mask chosen, char type) {
    static const Vector of_longs[] = {ORDER(0, 1, 2, 3), ORDER(0, 1, 2, 3), ORDER(2, 3, 0, 1), ORDER(0, 1, 2, 3)};
    static const Vector of_ints[] = {ORDER(0, 1, 2, 3), ORDER(0, 1, 2, 3), ORDER(1, 0, 2, 3), ORDER(0, 1, 2, 3),
                                     ORDER(2, 0, 1, 3), ORDER(0, 2, 1, 3), ORDER(1, 2, 0, 3), ORDER(0, 1, 2, 3),
                                     ORDER(3, 0, 1, 2), ORDER(0, 3, 1, 2), ORDER(1, 3, 0, 2), ORDER(0, 1, 3, 2),
                                     ORDER(2, 3, 0, 1), ORDER(0, 2, 3, 1), ORDER(1, 2, 3, 0), ORDER(0, 1, 2, 3)};
    return (Vector)vqtbl1q_u8((uint8x16_t)x, (uint8x16_t)(IS_WIDE(type) ? of_longs : of_ints)[chosen]);
}

INLINE void store_from(char *start, Mask chosen, Vector x, char type) { store(start, chosen_first(x, chosen, type)); }

INLINE void store_up_to(char *end, Mask chosen, Vector x, char type) {
    store(end - VECTOR_BYTES, chosen_first(x, ~chosen & first_lanes(LANES_OF(type), type), type));
}
