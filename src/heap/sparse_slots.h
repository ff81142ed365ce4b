/* A walk over the elements of an array of references that passes over the nulls sixteen at a time. Hash tables and
 * lists with spare room have many, and a test of each would be slow and hard to predict. */
#pragma once

#include "arch/sse2.h"
#include "heap/elements.h"
#include "model/object.h"

#define SLOTS_AT_ONCE 16

typedef void SlotVisit(void *context, Ref *slot);

/* A marking reads them while threads store. If one has become null meanwhile, the barrier has recorded its value. */
static ALWAYS_INLINE __m128i nulls_among_four(const Ref *first) {
#ifdef __SANITIZE_THREAD__ /* It knows no atomic load of a vector. */
    __m128i four = _mm_setr_epi32(LOAD_HINT(first[0]), LOAD_HINT(first[1]), LOAD_HINT(first[2]), LOAD_HINT(first[3]));
#else
    __m128i four = (__m128i) * (const Chunk16 *)first;
#endif
    return _mm_cmpeq_epi32(four, _mm_setzero_si128());
}

/* A bit for each of the slots that is not null. */
static ALWAYS_INLINE unsigned occupied_slots(const Ref *first) {
    __m128i low = _mm_packs_epi32(nulls_among_four(first), nulls_among_four(first + 4));
    __m128i high = _mm_packs_epi32(nulls_among_four(first + 8), nulls_among_four(first + 12));
    return (uint16_t)~_mm_movemask_epi8(_mm_packs_epi16(low, high));
}

/* The last comes first. `visit` must allow for a null all the same. */
static ALWAYS_INLINE void visit_occupied_slots(Ref *first, Ref *end, SlotVisit *visit, void *context) {
    while (end - first >= SLOTS_AT_ONCE) {
        end -= SLOTS_AT_ONCE;
        unsigned left = occupied_slots(end);
        if (left == UINT16_MAX) { /* Finding each bit would take longer than a visit that has nothing to do. */
            for (int index = SLOTS_AT_ONCE; index-- > 0;) visit(context, end + index);
            continue;
        }
        for (unsigned index; left; left ^= 1u << index) {
            index = 31 - (unsigned)__builtin_clz(left);
            visit(context, end + index);
        }
    }
    while (end > first) visit(context, --end);
}
