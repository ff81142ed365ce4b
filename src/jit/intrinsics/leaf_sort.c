/* Sorting numbers with AVX-512 or NEON. It is a quicksort whose partitions take a vector at a time, and whose short
 * ranges go through a bitonic network in registers, so that almost no branch depends on the data.
 *
 * The callers have taken out NaNs and negative zeros. Whatever a racing thread stores, each access stays in the range,
 * since every count comes from a vector that has been loaded. */
#include "classfile/descriptor.h"
#include "jit/intrinsics/leaf_functions.h"

#include <math.h>

#define INLINE SORTING static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")

#define NETWORK_VECTORS 8
#define BATCH_VECTORS 4 /* A partition takes so many from one end at a time. */
#define LEAST_SAMPLES 8 /* For a pivot. */

/* In all that follows, `type` is a constant: the letter I, J, F or D. */
#define BY_TYPE(type, of_ints, of_longs, of_floats, of_doubles) \
    (type == 'I' ? (of_ints) : type == 'J' ? (of_longs) : type == 'F' ? (of_floats) : (of_doubles))
#define IS_WIDE(type) ((type) == 'J' || (type) == 'D')
#define BYTES_OF(type) ((ptrdiff_t)4 << IS_WIDE(type))
#define LANES_OF(type) (VECTOR_BYTES / 4 >> IS_WIDE(type))

/* Each processor has these operations. A Mask has a bit for each lane, and a count of lanes may be out of range.
 *
 *   lanes_below, lesser, greater   compare the lanes of two vectors
 *   first_lanes, count_of          make a mask of a count, and a count of a mask
 *   greatest                       has the greatest value in each lane
 *   swap_lanes, repeat_lane        give lane i the value of lane i ^ bits, or of one lane
 *   blend_by_bit                   takes from its second vector the lanes whose numbers have that bit
 *   load, gather                   load a whole vector, from neighbours or with a stride
 *   load_first, store_first        touch only so many lanes
 *   store_from, store_up_to        store the chosen lanes side by side. They may store the others too, beyond those. */
#ifdef __x86_64__
#include "jit/intrinsics/leaf_sort_avx512.h"
#else
#include "jit/intrinsics/leaf_sort_neon.h"
#endif

INLINE char *at(char *base, ptrdiff_t index, char type) { return base + index * BYTES_OF(type); }

/* Orders each element with the one whose index differs in `bits`, of which `top` is the highest. */
INLINE void exchange(Vector *v, int count, int bits, int top, char type) {
    int lanes = LANES_OF(type), within = bits & (lanes - 1);
    UNROLLED for (int i = 0; i < count; i++) {
        int partner = i ^ bits / lanes;
        if (partner < i) continue;
        Vector other = within ? swap_lanes(v[partner], within, type) : v[partner];
        Vector low = lesser(v[i], other, type), high = greater(v[i], other, type);
        if (partner == i) {
            v[i] = blend_by_bit(low, high, top, type);
        } else {
            v[i] = low;
            v[partner] = within ? swap_lanes(high, within, type) : high;
        }
    }
}

/* Two sorted runs become one: the first step compares them from opposite ends, and the others halve the distance. */
INLINE void sort_vectors(Vector *v, int count, char type) {
    UNROLLED for (int level = 0; level < __builtin_ctz((unsigned)(count * LANES_OF(type))); level++) {
        exchange(v, count, (2 << level) - 1, 1 << level, type);
        UNROLLED for (int step = level - 1; step >= 0; step--) exchange(v, count, 1 << step, 1 << step, type);
    }
}

INLINE void sort_in_vectors(char *base, ptrdiff_t length, int count, char type) {
    Vector v[NETWORK_VECTORS];
    ptrdiff_t lanes = LANES_OF(type);
    UNROLLED for (int i = 0; i < count; i++) v[i] =
        load_first(greatest(type), at(base, i * lanes, type), length - i * lanes, type);
    sort_vectors(v, count, type);
    UNROLLED for (int i = 0; i < count; i++) store_first(at(base, i * lanes, type), length - i * lanes, v[i], type);
}

INLINE void sort_short(char *base, ptrdiff_t length, char type) {
    ptrdiff_t lanes = LANES_OF(type);
    if (length <= 2 * lanes)
        sort_in_vectors(base, length, 2, type);
    else if (length <= 4 * lanes)
        sort_in_vectors(base, length, 4, type);
    else
        sort_in_vectors(base, length, NETWORK_VECTORS, type);
}

/* The median of some samples, in every lane. */
INLINE Vector choose_pivot(char *base, ptrdiff_t length, char type) {
    int lanes = LANES_OF(type), count = MAX(1, LEAST_SAMPLES / lanes), stride = (int)(length / count / lanes);
    Vector samples[NETWORK_VECTORS];
    UNROLLED for (int i = 0; i < count; i++) samples[i] =
        gather(at(base, stride / 2 + i * lanes * stride, type), stride, type);
    sort_vectors(samples, count, type);
    return repeat_lane(samples[count / 2], count * lanes / 2 % lanes, type);
}

/* The elements below `low` and from `high` on are on their sides of the pivot. */
typedef struct {
    char *base;
    ptrdiff_t low, high;
    Vector pivot;
    bool equal_ones_go_low;
} Partition;

/* Each side has room for a vector of its own, or else this is the last, and it fills the gap. */
INLINE void distribute(Partition *p, Vector x, Mask present, char type) {
    Mask low = present & (p->equal_ones_go_low ? ~lanes_below(p->pivot, x, type) : lanes_below(x, p->pivot, type));
    Mask high = present & ~low;
    store_from(at(p->base, p->low, type), low, x, type);
    store_up_to(at(p->base, p->high, type), high, x, type);
    p->low += count_of(low);
    p->high -= count_of(high);
}

/* A batch from each end waits in registers, which leaves room for what is distributed. The next batch comes from the
 * end that has less room. Returns how many have gone low. */
INLINE ptrdiff_t partition(char *base, ptrdiff_t length, Vector pivot, bool equal_ones_go_low, char type) {
    Partition p = {base, 0, length, pivot, equal_ones_go_low};
    ptrdiff_t lanes = LANES_OF(type), batch = BATCH_VECTORS * lanes, start = batch, end = length - batch;
    Mask all = first_lanes(lanes, type);
    Vector first[BATCH_VECTORS], last[BATCH_VECTORS], next[BATCH_VECTORS];
    UNROLLED for (int i = 0; i < BATCH_VECTORS; i++) {
        first[i] = load(at(base, i * lanes, type));
        last[i] = load(at(base, end + i * lanes, type));
    }
    while (end - start >= batch) {
        bool takes_start = start - p.low <= p.high - end;
        ptrdiff_t from = takes_start ? start : end - batch;
        start += takes_start ? batch : 0;
        end -= takes_start ? 0 : batch;
        UNROLLED for (int i = 0; i < BATCH_VECTORS; i++) next[i] = load(at(base, from + i * lanes, type));
        UNROLLED for (int i = 0; i < BATCH_VECTORS; i++) distribute(&p, next[i], all, type);
    }
    UNROLLED for (int i = 0; i < BATCH_VECTORS; i++) next[i] =
        load_first((Vector){0}, at(base, start + i * lanes, type), end - start - i * lanes, type);
    UNROLLED for (int i = 0; i < BATCH_VECTORS; i++)
        distribute(&p, next[i], first_lanes(end - start - i * lanes, type), type);
    UNROLLED for (int i = 0; i < BATCH_VECTORS; i++) {
        distribute(&p, first[i], all, type);
        distribute(&p, last[i], all, type);
    }
    return p.low;
}

INLINE bool is_sorted(char *base, ptrdiff_t length, char type) {
    for (ptrdiff_t i = 0; i < length - 1; i += LANES_OF(type)) {
        Vector these = load_first((Vector){0}, at(base, i, type), length - 1 - i, type);
        if (lanes_below(load_first((Vector){0}, at(base, i + 1, type), length - 1 - i, type), these, type))
            return false;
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
        while (range.length > NETWORK_VECTORS * LANES_OF(type)) {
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
    SORTING LeafResult name(Ref array, int32_t low, int32_t high) {                                             \
        if (!array || !range_fits(low, high - low, array_length(ref_decode(array)))) return false;              \
        if (leaf_is_long((int64_t)(high - low) * WORK_PER_ELEMENT))                                             \
            return leaf_postpone(name, "LII", array, low, high);                                                \
        return sort(at((char *)ref_decode(array) + array_base(type_shift(type)), low, type), high - low, type); \
    }

SORTER(leaf_sort_ints, 'I')
SORTER(leaf_sort_longs, 'J')
SORTER(leaf_sort_floats, 'F')
SORTER(leaf_sort_doubles, 'D')
