/* Sliding compaction without forwarding pointers. It has three steps:
 *
 * 1. Mark. heap.marks gets a bit for the first word of each live object.
 * 2. Plan. The objects that start on one card move together, and heap.destinations records where the first of them
 *    goes. The card's mark bits are widened to cover each word of its live objects.
 * 3. Move and update. An object's new place is its card's destination plus the live words before it on the card,
 *    which is a count of mark bits. For example, if a card has live objects of 2 and 3 words before X, then X goes 5
 *    words past the card's destination. This needs nothing from X itself, which may already have been overwritten,
 *    so one pass can both move objects and update their references.
 *
 * Each worker slides the regions that it has claimed into the first of those same regions, so workers never write to
 * each other's memory. */
#include "gc/compact.h"

#include "gc/mark.h"
#include "gc/remember.h"
#include "gc/slots.h"
#include "gc/workers.h"
#include "heap/bitmap.h"
#include "heap/roots.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <string.h>

#define DENSE_BYTES (REGION_BYTES / 16 * 15)
#define REGION_BATCH 4

typedef struct {
    VECTOR(RegionId) regions;
    uint32_t filling; /* An index in `regions`. */
} CACHE_ALIGNED Slider;

static Slider sliders[MOST_WORKERS];
static uint32_t next_region, next_slider;

/* SSE2 is the processor floor, and has no instruction for this. */
static inline Ref count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (Ref)((((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56);
}

/* The bits of an object's words, as far as they are on its first card. */
static inline uint64_t extent(const Object *object, size_t bytes) {
    size_t words = bytes / OBJECT_ALIGNMENT;
    return (words < 64 ? (UINT64_C(1) << words) - 1 : UINT64_MAX) << ref_encode(object) % 64;
}

static ALWAYS_INLINE void forward(Ref *slot) {
    Ref ref = *slot;
    if (traits_of(ref) & REGION_COLLECTED)
        *slot = heap.destinations[ref / 64] + count_bits(heap.marks[ref / 64] & (bitmap_bit(ref) - 1));
}

static void update_root(UNUSED RefVisitor *self, Ref *slot) { forward(slot); }

/* The slot is in its final place. */
static ALWAYS_INLINE void update_slot(UNUSED void *context, Ref *slot) {
    if (UNLIKELY(traits_of(*slot) & REGION_TRACKED)) remember_tracked_slot(slot, region_of(*slot));
    forward(slot);
}

static void visit_all_roots(RefVisitor *visitor) {
    for (Thread *t = threads; t; t = t->next) thread_visit_roots(t, visitor, NULL);
    roots_visit_all(visitor);
}

/* From here on a moving region's `top` is what it will hold. */
static void plan_region(Slider *slider, RegionId id) {
    VECTOR_PUSH(&slider->regions, id);
    regions[id].top = 0;
    region_clear_starts(id);
    for (size_t card = region_first_card(id); card < region_first_card(id + 1); card++) {
        if (!heap.marks[card]) continue;
        uint64_t words = 0;
        size_t total = 0;
        for (uint64_t starts = heap.marks[card]; starts; starts &= starts - 1) {
            const Object *object = bitmap_lowest(card, starts);
            size_t bytes = object_bytes(object);
            words |= extent(object, bytes);
            total += bytes;
        }
        heap.marks[card] = words;
        if (regions[slider->regions.items[slider->filling]].top + total > REGION_BYTES) slider->filling++;
        RegionId to = slider->regions.items[slider->filling];
        heap.destinations[card] = ref_encode((Object *)(region_start(to) + regions[to].top));
        regions[to].top += total;
    }
}

static void plan_moves(int worker) {
    for (RegionId first; (first = workers_claim(&next_region, REGION_BATCH)) < heap.end;)
        for (RegionId id = first; id < MIN(first + REGION_BATCH, heap.end); id++)
            if (region_traits[id] & REGION_COLLECTED) plan_region(&sliders[worker], id);
}

static void move_region(RegionId id) {
    for (size_t card = region_first_card(id); card < region_first_card(id + 1); card++) {
        uint64_t words = heap.marks[card];
        for (char *to = words ? (char *)ref_decode(heap.destinations[card]) : NULL; words;) {
            Object *object = bitmap_lowest(card, words);
            const Class *type = object_class(object);
            size_t bytes = object_bytes_as(object, type);
            words &= ~extent(object, bytes);
            if (to != (char *)object) memmove(to, object, bytes);
            visit_slots((Object *)to, type, update_slot, NULL);
            bitmap_set(heap.starts, ref_encode((Object *)to));
            to += bytes;
        }
    }
}

static ALWAYS_INLINE void visit_region(RegionId id, SlotVisit *visit) {
    Object *object = region_object(id);
    if (region_traits[id] & REGION_LARGE) {
        if (regions[id].head == id) visit_slots(object, object_class(object), visit, NULL);
        return;
    }
    for (BitmapWalk walk = bitmap_walk(heap.starts, id); (object = bitmap_next(&walk));)
        visit_slots(object, object_class(object), visit, NULL);
}

static void move_and_update(UNUSED int worker) {
    for (uint32_t next; (next = workers_claim(&next_slider, 1)) < MOST_WORKERS;)
        for (uint32_t i = 0; i < sliders[next].regions.count; i++) move_region(sliders[next].regions.items[i]);
    for (RegionId first; (first = workers_claim(&next_region, REGION_BATCH)) < heap.end;)
        for (RegionId id = first; id < MIN(first + REGION_BATCH, heap.end); id++)
            if (region_traits[id] && !(region_traits[id] & REGION_COLLECTED)) visit_region(id, update_slot);
}

/* An array that minor pauses were watching stays tracked, and has its cards remembered afresh. */
static void choose_fate_of_large(RegionId id) {
    const Object *object = region_object(id);
    regions[id].remembered.count = 0;
    if (!bitmap_test(heap.marks, ref_encode(object)))
        region_free(id);
    else if ((region_traits[id] & REGION_YOUNG) && object_class(object)->shape == SHAPE_PRIMITIVE_ARRAY)
        region_traits[id] |= REGION_TRACKED;
}

static void choose_fate(RegionId id, bool is_thorough) {
    const Region *region = &regions[id];
    if (region_traits[id] & REGION_LARGE) {
        if (region->head == id) choose_fate_of_large(id);
    } else if (!region->live) {
        region_free(id);
    } else if (region->pins || (region->live >= DENSE_BYTES && (!is_thorough || region->live == region->top))) {
        size_t card = region_first_card(id);
        memcpy(&heap.starts[card], &heap.marks[card], REGION_CARDS * sizeof(uint64_t));
    } else {
        region_traits[id] |= REGION_COLLECTED;
    }
}

static void make_all_old(void) {
    memset(heap.used, 0, sizeof heap.used);
    FOR_EACH_REGION(id, REGION_MARKING) {
        if (!regions[id].top) {
            region_free(id);
            continue;
        }
        region_clean_cards(id);
        region_traits[id] = REGION_OLD | (region_traits[id] & (REGION_LARGE | REGION_TRACKED));
        heap.used[POOL_OLD] += regions[id].top;
    }
}

static size_t live_in(RegionId id) {
    if (!(region_traits[id] & REGION_LARGE)) return regions[id].live;
    return bitmap_test(heap.marks, ref_encode(region_object(regions[id].head))) ? regions[id].top : 0;
}

size_t compact(const CompactionPlan *plan) {
    FOR_EACH_REGION(id, REGION_YOUNG | REGION_OLD) region_traits[id] |= REGION_MARKING;
    mark_begin(plan->clears_soft ? MARK_CLEARING_SOFT : MARK_ORDINARY);
    mark_trace(plan->workers, NULL);
    mark_end();
    size_t old_live_bytes = 0;
    FOR_EACH_REGION(id, REGION_OLD) old_live_bytes += live_in(id);

    FOR_EACH_REGION(id, REGION_MARKING) choose_fate(id, plan->is_thorough);
    next_region = heap.first;
    workers_run(plan->workers, plan_moves);
    visit_all_roots(&(RefVisitor){update_root});
    next_region = heap.first;
    next_slider = 0;
    workers_run(plan->workers, move_and_update);

    for (int worker = 0; worker < plan->workers; worker++) {
        VECTOR_FREE(&sliders[worker].regions);
        sliders[worker].filling = 0;
    }
    make_all_old();
    roots_watch_fewer();
    regions_clear_table(heap.marks, sizeof(uint64_t));
    regions_clear_table(heap.destinations, sizeof(Ref));
    regions_trim_ends();
    return old_live_bytes;
}

static uint32_t *region_drops; /* By region, from heap.first: how many places it moves down. */

static ALWAYS_INLINE void drop_slot(UNUSED void *context, Ref *slot) {
    if (*slot) *slot -= region_drops[region_of(*slot) - heap.first] << REGION_REF_SHIFT;
}

static void drop_root(UNUSED RefVisitor *self, Ref *slot) { drop_slot(NULL, slot); }

void compact_regions(void) {
    region_drops = os_allocate((heap.end - heap.first) * sizeof *region_drops);
    RegionId to = heap.first;
    FOR_EACH_REGION(id, REGION_OLD) {
        region_untrack(id);
        if (regions[id].pins) to = id;
        region_drops[id - heap.first] = id - to++;
    }
    visit_all_roots(&(RefVisitor){drop_root});
    FOR_EACH_REGION(id, REGION_OLD) visit_region(id, drop_slot);
    FOR_EACH_REGION(id, REGION_OLD) {
        if (region_drops[id - heap.first]) region_move(id - region_drops[id - heap.first], id);
    }
    os_free(region_drops);
}
