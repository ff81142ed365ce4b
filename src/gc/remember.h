/* The card table and the remembered sets, by which an evacuation finds the old slots that refer to what it collects
 * without scanning the whole old generation.
 *
 * - An old slot that refers to a young object is always on a dirty card. The write barrier dirties the card, and a
 *   pause leaves it dirty for as long as the object stays young.
 * - An old region can be collected only if it is "tracked", which means that it has a remembered set: a list of
 *   cards. Each slot of another old region that refers into it is on a dirty card or on a card in that list. When a
 *   pause cleans a card, it first adds the card to the sets of the tracked regions that it refers into. To collect a
 *   tracked region, a pause dirties the cards of its set, and then scans them like all others.
 *
 * Few regions are tracked. G1 chooses its candidates after a marking, and builds their sets by one concurrent scan
 * of the old generation. Humongous arrays of primitives are tracked for a while, so that a minor pause can free them
 * early. A region whose set grows too long stops being tracked. */
#pragma once

#include "heap/regions.h"

/* Taken before anything is promoted, so that scanning it meets no object that is half copied. */
typedef struct {
    uint64_t starts;
    uint32_t card;
    Ref before; /* The last object to start before the card, or 0. */
} DirtyCard;

typedef VECTOR(DirtyCard) DirtyCards;

/* Cleans the dirty cards of an old region, and lists them. The second then fills in their objects. */
void remember_take_dirty_cards(RegionId id, DirtyCards *cards);
void remember_find_objects(DirtyCards *cards);

void remember_tracked_slot(const Ref *slot, RegionId target); /* Thread-safe. */
void remember_dirty_again(RegionId id);                       /* Dirties and forgets the cards that it remembers. */

/* After small regions have become tracked, their sets are built in these steps. The first is for a safepoint, and
 * threads run during the others. */
void remember_begin_rebuilding(void);
/* True after the last step. A region is given up if a dormant thread refers to it, or if too many roots would have to
 * be watched, since each pause would have to visit those. */
bool remember_roots_step(void);
void remember_region_if_needed(RegionId id);

/* `slot` is old, and holds `ref`. */
static inline void remember_slot(const Ref *slot, Ref ref) {
    unsigned traits = traits_of(ref);
    if (traits & REGION_YOUNG)
        barrier_after_store(slot);
    else if (UNLIKELY(traits & REGION_TRACKED))
        remember_tracked_slot(slot, region_of(ref));
}
