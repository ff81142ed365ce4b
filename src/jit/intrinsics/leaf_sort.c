/* Sorting numbers with AVX-512. It is a quicksort whose partitions take a vector at a time, and whose short ranges
 * go through a bitonic network in registers, so that almost no branch depends on the data.
 *
 * The callers have taken out NaNs and negative zeros. Whatever a racing thread stores, each access stays in the range,
 * since every count comes from a vector that has been loaded. */
#include "classfile/descriptor.h"
#include "jit/intrinsics/leaf_functions.h"

#include <immintrin.h>
#include <math.h>

#define AVX512 __attribute__((target("avx512f,bmi2,popcnt")))
#define INLINE AVX512 static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

#define NETWORK_VECTORS 8
#define BATCH_VECTORS 4 /* A partition takes so many from one end at a time. */

typedef __m512i Vector;
typedef __mmask16 Mask;

/* In all that follows, `type` is a constant: the letter I, J, F or D. */
#define BY_TYPE(type, of_ints, of_longs, of_floats, of_doubles) \
    (type == 'I' ? (of_ints) : type == 'J' ? (of_longs) : type == 'F' ? (of_floats) : (of_doubles))
#define ARITHMETIC(type, name, x, y)                                        \
    BY_TYPE(type, _mm512_##name##_epi32(x, y), _mm512_##name##_epi64(x, y), \
            (Vector)_mm512_##name##_ps((__m512)x, (__m512)y), (Vector)_mm512_##name##_pd((__m512d)x, (__m512d)y))
#define BY_SIZE(type, name, ...) \
    (is_wide(type) ? _mm512_##name##_epi64(__VA_ARGS__) : _mm512_##name##_epi32(__VA_ARGS__))

INLINE bool is_wide(char type) { return type == 'J' || type == 'D'; }
INLINE int lanes_of(char type) { return is_wide(type) ? 8 : 16; }
INLINE char *at(char *base, ptrdiff_t index, char type) { return base + index * (is_wide(type) ? 8 : 4); }
INLINE Mask first_lanes(ptrdiff_t count, char type) {
    return (Mask)_bzhi_u32(UINT16_MAX, (unsigned)MIN(MAX(count, 0), lanes_of(type)));
}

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
    return is_wide(type) ? _mm512_set_epi64(7, 6, 5, 4, 3, 2, 1, 0)
                         : _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
}

/* Lane i gets lane i ^ bits. */
INLINE Vector swap_lanes(Vector x, int bits, char type) {
    return BY_SIZE(type, permutexvar, lane_numbers(type) ^ broadcast(bits, type), x);
}

/* Orders each element with the one whose index differs in `bits`, of which `top` is the highest. */
INLINE void exchange(Vector *v, int count, int bits, int top, char type) {
    int lanes = lanes_of(type), within = bits & (lanes - 1);
    UNROLLED for (int i = 0; i < count; i++) {
        int partner = i ^ bits / lanes;
        if (partner < i) continue;
        Vector other = within ? swap_lanes(v[partner], within, type) : v[partner];
        Vector low = ARITHMETIC(type, min, v[i], other), high = ARITHMETIC(type, max, v[i], other);
        if (partner == i) {
            Mask upper = top == 1 ? 0xaaaa : top == 2 ? 0xcccc : top == 4 ? 0xf0f0 : 0xff00;
            v[i] = BY_SIZE(type, mask_blend, upper, low, high);
        } else {
            v[i] = low;
            v[partner] = within ? swap_lanes(high, within, type) : high;
        }
    }
}

/* Two sorted runs become one: the first step compares them from opposite ends, and the others halve the distance. */
INLINE void sort_vectors(Vector *v, int count, char type) {
    UNROLLED for (int level = 0; level < __builtin_ctz((unsigned)(count * lanes_of(type))); level++) {
        exchange(v, count, (2 << level) - 1, 1 << level, type);
        UNROLLED for (int step = level - 1; step >= 0; step--) exchange(v, count, 1 << step, 1 << step, type);
    }
}

INLINE void sort_in_vectors(char *base, ptrdiff_t length, int count, char type) {
    Vector v[NETWORK_VECTORS];
    ptrdiff_t lanes = lanes_of(type);
    UNROLLED for (int i = 0; i < count; i++) v[i] =
        BY_SIZE(type, mask_loadu, greatest(type), first_lanes(length - i * lanes, type), at(base, i * lanes, type));
    sort_vectors(v, count, type);
    UNROLLED for (int i = 0; i < count; i++)
        BY_SIZE(type, mask_storeu, at(base, i * lanes, type), first_lanes(length - i * lanes, type), v[i]);
}

INLINE void sort_short(char *base, ptrdiff_t length, char type) {
    ptrdiff_t lanes = lanes_of(type);
    if (length <= 2 * lanes)
        sort_in_vectors(base, length, 2, type);
    else if (length <= 4 * lanes)
        sort_in_vectors(base, length, 4, type);
    else
        sort_in_vectors(base, length, NETWORK_VECTORS, type);
}

/* The median of a vector of samples, in every lane. */
INLINE Vector choose_pivot(char *base, ptrdiff_t length, char type) {
    int lanes = lanes_of(type), stride = (int)(length / lanes);
    Vector indices = _mm512_mullo_epi32(lane_numbers(type), broadcast(stride, type));
    const char *first = at(base, stride / 2, type);
    Vector samples =
        is_wide(type) ? _mm512_i64gather_epi64(indices, first, 8) : _mm512_i32gather_epi32(indices, first, 4);
    sort_vectors(&samples, 1, type);
    return BY_SIZE(type, permutexvar, broadcast(lanes / 2, type), samples);
}

/* The elements below `low` and from `high` on are on their sides of the pivot. */
typedef struct {
    char *base;
    ptrdiff_t low, high;
    Vector pivot;
    bool equal_ones_go_low;
} Partition;

INLINE void distribute(Partition *p, Vector x, Mask present, char type) {
    Mask low = present & (p->equal_ones_go_low ? ~lanes_below(p->pivot, x, type) : lanes_below(x, p->pivot, type));
    Mask high = present & ~low;
    int low_count = __builtin_popcount(low), high_count = __builtin_popcount(high);
    BY_SIZE(type, mask_storeu, at(p->base, p->low, type), first_lanes(low_count, type),
            BY_SIZE(type, maskz_compress, low, x));
    p->low += low_count;
    p->high -= high_count;
    BY_SIZE(type, mask_storeu, at(p->base, p->high, type), first_lanes(high_count, type),
            BY_SIZE(type, maskz_compress, high, x));
}

/* A batch from each end waits in registers, which leaves room for what is distributed. The next batch comes from the
 * end that has less room. Returns how many have gone low. */
INLINE ptrdiff_t partition(char *base, ptrdiff_t length, Vector pivot, bool equal_ones_go_low, char type) {
    Partition p = {base, 0, length, pivot, equal_ones_go_low};
    ptrdiff_t lanes = lanes_of(type), batch = BATCH_VECTORS * lanes, start = batch, end = length - batch;
    Mask all = first_lanes(lanes, type);
    Vector first[BATCH_VECTORS], last[BATCH_VECTORS], next[BATCH_VECTORS];
    UNROLLED for (int i = 0; i < BATCH_VECTORS; i++) {
        first[i] = _mm512_loadu_si512(at(base, i * lanes, type));
        last[i] = _mm512_loadu_si512(at(base, end + i * lanes, type));
    }
    while (end - start >= batch) {
        bool takes_start = start - p.low <= p.high - end;
        ptrdiff_t from = takes_start ? start : end - batch;
        start += takes_start ? batch : 0;
        end -= takes_start ? 0 : batch;
        UNROLLED for (int i = 0; i < BATCH_VECTORS; i++) next[i] = _mm512_loadu_si512(at(base, from + i * lanes, type));
        UNROLLED for (int i = 0; i < BATCH_VECTORS; i++) distribute(&p, next[i], all, type);
    }
    UNROLLED for (int i = 0; i < BATCH_VECTORS; i++) next[i] =
        BY_SIZE(type, maskz_loadu, first_lanes(end - start - i * lanes, type), at(base, start + i * lanes, type));
    UNROLLED for (int i = 0; i < BATCH_VECTORS; i++) {
        distribute(&p, next[i], first_lanes(end - start - i * lanes, type), type);
        distribute(&p, first[i], all, type);
        distribute(&p, last[i], all, type);
    }
    return p.low;
}

INLINE bool is_sorted(char *base, ptrdiff_t length, char type) {
    for (ptrdiff_t i = 0; i < length - 1; i += lanes_of(type)) {
        Mask present = first_lanes(length - 1 - i, type);
        Vector these = BY_SIZE(type, maskz_loadu, present, at(base, i, type));
        if (lanes_below(BY_SIZE(type, maskz_loadu, present, at(base, i + 1, type)), these, type)) return false;
    }
    return true;
}

#define DEEPEST 48 /* Twice what the longest range needs as a rule. */

typedef struct {
    char *base;
    ptrdiff_t length;
    int depth;
} Range;

INLINE bool sort(char *base, ptrdiff_t length, char type) {
    if (is_sorted(base, length, type)) return true;
    Range pending[DEEPEST + 1];
    pending[0] = (Range){base, length, 0};
    for (int count = 1; count;) {
        Range range = pending[--count];
        while (range.length > NETWORK_VECTORS * lanes_of(type)) {
            if (++range.depth > DEEPEST) return false;
            Vector pivot = choose_pivot(range.base, range.length, type);
            ptrdiff_t low = partition(range.base, range.length, pivot, false, type);
            if (low)
                pending[count++] = (Range){range.base, low, range.depth};
            else /* The pivot is the least, so its equals are all that the next partition puts low. */
                low = partition(range.base, range.length, pivot, true, type);
            range.base = at(range.base, low, type);
            range.length -= low;
        }
        sort_short(range.base, range.length, type);
    }
    return true;
}

#define WORK_PER_ELEMENT 32 /* Sorting one takes as long as copying so many bytes. */

#define SORTER(name, type)                                                                                      \
    AVX512 LeafResult name(Ref array, int32_t low, int32_t high) {                                              \
        if (!array || !range_fits(low, high - low, array_length(ref_decode(array)))) return false;              \
        if (leaf_is_long((int64_t)(high - low) * WORK_PER_ELEMENT))                                             \
            return leaf_postpone(name, "LII", array, low, high);                                                \
        return sort(at((char *)ref_decode(array) + array_base(type_shift(type)), low, type), high - low, type); \
    }

SORTER(leaf_sort_ints, 'I')
SORTER(leaf_sort_longs, 'J')
SORTER(leaf_sort_floats, 'F')
SORTER(leaf_sort_doubles, 'D')
