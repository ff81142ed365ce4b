/* How an evacuation finds the old slots that refer to what it collects.
 *
 * - A slot that refers to a young object is on a dirty card. The barrier dirties it, and a pause leaves it dirty.
 * - A slot that refers into another region that is tracked is on a dirty card, or on one that the region remembers.
 *   To collect a tracked region, a pause first dirties those. */
#pragma once

#include "heap/regions.h"

/* Taken before anything is promoted, so that scanning it meets no object that is half copied. */
typedef struct {
    uint64_t starts;
    uint32_t card;
    Ref before; /* The last object to start before the card, or 0. */
} DirtyCard;

typedef VECTOR(DirtyCard) DirtyCards;

/* Cleans the dirty cards of an old region, and lists them. */
void remember_take_dirty_cards(RegionId id, DirtyCards *cards);

void remember_tracked_slot(const Ref *slot, RegionId target); /* Thread-safe. */
void remember_dirty_again(RegionId id);                       /* Dirties and forgets the cards that it remembers. */

/* Remembers an old region's slots that refer into small tracked regions. Threads may be running. */
void remember_region(RegionId id);

/* `slot` is old, and holds `ref`. */
static inline void remember_slot(const Ref *slot, Ref ref) {
    unsigned traits = traits_of(ref);
    if (traits & REGION_YOUNG)
        STORE_RELAXED(card_table[(uintptr_t)slot >> CARD_SHIFT], CARD_DIRTY);
    else if (UNLIKELY(traits & REGION_TRACKED))
        remember_tracked_slot(slot, region_of(ref));
}
