/* Side tables with a bit for each place where an object can start. Word N covers card N. */
#pragma once

#include "heap/regions.h"

_Static_assert(1 << CARD_REF_SHIFT == 64, "a word of a bitmap covers one card");

static inline uint64_t bitmap_bit(Ref ref) { return UINT64_C(1) << ref % 64; }
/* A bit publishes nothing, so none of these has an order. Whoever needs all bits waits for the end of a phase. */
static inline bool bitmap_test(const uint64_t *bitmap, Ref ref) {
    return LOAD_WHOLE(bitmap[ref / 64]) & bitmap_bit(ref);
}
static inline void bitmap_set(uint64_t *bitmap, Ref ref) { bitmap[ref / 64] |= bitmap_bit(ref); }
/* True for the one caller that sets it. */
static inline bool bitmap_set_shared(uint64_t *bitmap, Ref ref) {
    uint64_t bit = bitmap_bit(ref);
    return !(__atomic_fetch_or(&bitmap[ref / 64], bit, RELAXED_WHOLE) & bit);
}

static inline void bitmap_set_range(uint64_t *bitmap, Ref first, size_t count) {
    for (size_t at = first, end = at + count, bits; at < end; at += bits) {
        bits = MIN(end - at, 64 - at % 64);
        bitmap[at / 64] |= UINT64_MAX >> (64 - bits) << at % 64;
    }
}

/* The marking that is under way decides whether it lives, and has not found it so far. */
static inline bool is_unmarked(Ref ref) { return (traits_of(ref) & REGION_MARKING) && !bitmap_test(heap.marks, ref); }

/* Such an object is still in heap.starts, but its class and what it refers to may be gone. */
static inline bool awaits_sweep_as_dead(Ref ref) { return heap.has_final_marks && is_unmarked(ref); }

/* The object of the lowest bit of a card's word. */
static inline Object *bitmap_lowest(size_t card, uint64_t bits) {
    return ref_decode((Ref)(card * 64) + (Ref)__builtin_ctzll(bits));
}

typedef struct {
    const uint64_t *bitmap;
    size_t card, end_card;
    uint64_t bits;
} BitmapWalk;

static inline Object *bitmap_next(BitmapWalk *walk) {
    while (!walk->bits) {
        if (++walk->card >= walk->end_card) return NULL;
        walk->bits = walk->bitmap[walk->card];
    }
    Object *object = bitmap_lowest(walk->card, walk->bits);
    walk->bits &= walk->bits - 1;
    return object;
}

/* From `first` to the end of the card that has the last place before `end`. */
static inline BitmapWalk bitmap_walk_between(const uint64_t *bitmap, Ref first, Ref end) {
    return (BitmapWalk){bitmap, first / 64, (end - 1) / 64 + 1, bitmap[first / 64] & -bitmap_bit(first)};
}

/* for (BitmapWalk walk = bitmap_walk(bitmap, id); (object = bitmap_next(&walk));) */
static inline BitmapWalk bitmap_walk(const uint64_t *bitmap, RegionId id) {
    return (BitmapWalk){bitmap, region_first_card(id) - 1, region_first_card(id + 1), 0};
}
