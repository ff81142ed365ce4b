#include "gc/counting/relocate.h"

#include "gc/counting/backlog.h"
#include "gc/counting/census.h"
#include "gc/counting/counts.h"
#include "gc/counting/space.h"
#include "gc/remember.h"
#include "gc/sizing.h"
#include "gc/slots.h"
#include "gc/sparse.h"
#include "heap/bitmap.h"
#include "heap/field_log.h"
#include "heap/roots.h"
#include "thread/roster.h"
#include "thread/threads.h"

#include <string.h>

#define CARD_WORK 128 /* Scanning a card takes about as long as moving this many bytes. */
#define RECENT_WEIGHT 0.3

static RegionIds candidates; /* The emptiest last. */
static bool are_remembered;
static double nanos_per_work = 2;
static RegionId target; /* What is being filled. Its rest counts as dead, and becomes a hole once it is closed. */
static size_t target_room;

static size_t live_in(RegionId id) { return regions[id].top - regions[id].counted.dead_bytes; }

static bool is_candidate(RegionId id) {
    return (region_traits[id] & (REGION_TRACKED | REGION_LARGE)) == REGION_TRACKED;
}

static void close_target(void) {
    if (target) regions[target].is_promotion_target = false;
    target_room = target = 0;
}

void relocate_forget(void) {
    close_target();
    for (uint32_t i = 0; i < candidates.count; i++)
        if (is_candidate(candidates.items[i])) region_untrack(candidates.items[i]);
    VECTOR_FREE(&candidates);
    are_remembered = false;
}

void relocate_choose(size_t live_percent) { sparse_regions_choose(&candidates, live_percent, SIZE_MAX); }

bool relocate_track(void) {
    for (uint32_t i = 0; i < candidates.count; i++) region_traits[candidates.items[i]] |= REGION_TRACKED;
    return candidates.count;
}

void relocate_allow(void) { are_remembered = true; }
bool relocate_has_candidates(void) { return are_remembered && candidates.count; }

static bool take_target(void) {
    close_target();
    TRY(pool_charge(POOL_OLD, REGION_BYTES, REGION_BYTES, sizing_max_bytes(POOL_OLD)));
    target = region_take(REGION_OLD);
    if (!target) pool_refund(POOL_OLD, REGION_BYTES);
    Region *region = &regions[TRY(target)];
    region->top = region->counted.top = region->counted.dead_bytes = (uint32_t)REGION_BYTES;
    region->is_promotion_target = true;
    target_room = REGION_BYTES;
    space_note_counted(0, (ptrdiff_t)REGION_BYTES);
    return true;
}

/* The original is dead from here on, and has the copy's address in its header. */
static bool move_object(Object *object) {
    size_t bytes = object_bytes(object);
    if (target_room < bytes) TRY(take_target());
    Object *copy = memcpy(region_start(target + 1) - target_room, object, bytes);
    target_room -= bytes;
    Ref from = ref_encode(object), to = ref_encode(copy);
    regions[target].counted.dead_bytes -= (uint32_t)bytes;
    regions[region_of(from)].counted.dead_bytes += (uint32_t)bytes;
    bitmap_set(heap.starts, to);
    count_set(to, count_of(from));
    census_arm(copy);
    *object = (Object){object->header | HEADER_FORWARDED, to};
    return true;
}

/* A card may have the slots of a moved object's original, which nothing reads any more. */
static ALWAYS_INLINE void update_slot(UNUSED void *context, Ref *slot) {
    if (!(traits_of(*slot) & REGION_COLLECTED)) return;
    const Object *object = ref_decode(*slot);
    if (object->header & HEADER_FORWARDED) *slot = object->hash;
}

static void update_root(UNUSED RefVisitor *self, Ref *slot) { update_slot(NULL, slot); }
static void update_pending(Ref *slot, UNUSED int change) { update_slot(NULL, slot); }

static ALWAYS_INLINE void update_and_remember(UNUSED void *context, Ref *slot) {
    update_slot(NULL, slot);
    remember_slot(slot, *slot);
}

/* The armed bits say where a card's references are. Those of dead objects may point anywhere, even into the middle of
 * an object, so only the start of one is believed. */
static void update_card(size_t card) {
    Ref *first = (Ref *)card_start(card);
    if ((region_traits[region_at(first)] & (REGION_OLD | REGION_COLLECTED)) != REGION_OLD) return;
    for (Ref *group = first; group < first + CARD_BYTES / sizeof(Ref); group += SLOTS_PER_GROUP) {
        for (unsigned left = armed_slots[slot_group(group)]; left; left &= left - 1) {
            Ref *slot = &group[__builtin_ctz(left)];
            if ((traits_of(*slot) & REGION_COLLECTED) && bitmap_test(heap.starts, *slot)) update_slot(NULL, slot);
        }
    }
}

static void update_objects(RegionId id) {
    Object *object;
    for (BitmapWalk walk = bitmap_walk(heap.starts, id); (object = bitmap_next(&walk));) {
        Object *moved = object->header & HEADER_FORWARDED ? ref_decode(object->hash) : object;
        visit_slots(moved, object_class(moved), update_and_remember, NULL);
    }
}

static void update_roots(void) {
    RefVisitor visitor = {update_root};
    FOR_EACH_AWAKE (t) {
        thread_visit_roots(t, &visitor, NULL);
        for (uint32_t i = 0; i < t->counted_roots.count; i++) update_slot(NULL, &t->counted_roots.items[i]);
    }
    roots_visit_watched(ROOTS_STRONG, &visitor);
    roots_visit_watched(ROOTS_WEAK, &visitor);
    backlog_visit(update_pending);
}

/* Whatever found no room stays. A region that is now empty is freed like any other. */
static void drop_originals(RegionId id) {
    const Object *object;
    for (BitmapWalk walk = bitmap_walk(heap.starts, id); (object = bitmap_next(&walk));)
        if (object->header & HEADER_FORWARDED) heap.starts[ref_encode(object) / 64] &= ~bitmap_bit(ref_encode(object));
    region_traits[id] &= ~REGION_COLLECTED;
    region_untrack(id);
}

void relocate_some(int64_t nanos) {
    int64_t start = os_nanos();
    RegionIds chosen = {0};
    double work = 0;
    while (candidates.count && (!chosen.count || work * nanos_per_work < (double)nanos)) {
        RegionId id = candidates.items[--candidates.count];
        if (is_candidate(id) && regions[id].pins) region_untrack(id);
        if (!is_candidate(id)) continue;
        VECTOR_PUSH(&chosen, id);
        region_traits[id] = REGION_OLD | REGION_COLLECTED;
        work += (double)live_in(id) + (double)regions[id].remembered.count * CARD_WORK;
    }
    for (uint32_t i = 0; i < chosen.count; i++) {
        Object *object;
        for (BitmapWalk walk = bitmap_walk(heap.starts, chosen.items[i]); (object = bitmap_next(&walk));)
            if (!move_object(object)) break;
    }
    for (uint32_t i = 0; i < chosen.count; i++) {
        update_objects(chosen.items[i]);
        __auto_type cards = &regions[chosen.items[i]].remembered;
        for (uint32_t card = 0; card < cards->count; card++) update_card(cards->items[card]);
    }
    update_roots();
    for (uint32_t i = 0; i < chosen.count; i++) drop_originals(chosen.items[i]);
    if (work > 64 * KB) nanos_per_work += RECENT_WEIGHT * ((double)(os_nanos() - start) / work - nanos_per_work);
    VECTOR_FREE(&chosen);
    if (!candidates.count) close_target();
}
