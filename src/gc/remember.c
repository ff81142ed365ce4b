#include "gc/remember.h"

#include "base/lock.h"
#include "gc/slots.h"
#include "gc/workers.h"
#include "heap/bitmap.h"
#include "heap/roots.h"
#include "thread/roster.h"

#define CARDS_AHEAD 16
#define MOST_NEWLY_WATCHED 1024 /* Chunks of roots. */
#define MOST_CARDS_FOR_LARGE 64 /* Past these, an object is too popular to be worth trying to reclaim early. */
#define MOST_CARDS 16384        /* Past these, a region would take too long to evacuate. */

static struct {
    RememberedSetLock lock;
} CACHE_ALIGNED stripes[16]; /* Each guards the remembered cards of some regions. */

/* The last object that starts before the card. Cards come in rising order, so the search goes back only to
 * `*searched`, where the previous one began. If it finds nothing, the previous result, `earlier`, still holds. */
static Ref object_before(const uint64_t *living, size_t card, size_t *searched, Ref earlier) {
    size_t word = card, lowest = *searched;
    *searched = card;
    while (word-- > lowest) {
        uint64_t starts = heap.starts[word] & living[word];
        if (starts) return (Ref)(word * 64) + 63 - (Ref)__builtin_clzll(starts);
    }
    return earlier;
}

void remember_take_dirty_cards(RegionId id, DirtyCards *cards) {
    if ((region_traits[id] & REGION_LARGE) && awaits_sweep_as_dead(ref_encode(region_object(regions[id].head)))) return;
    size_t first = region_first_card(id);
    uint64_t *words = (uint64_t *)&card_table[first];
    for (size_t i = 0; i < REGION_CARDS / 8; i++) {
        if (!words[i]) continue;
        for (uint64_t dirty = words[i]; dirty; dirty &= dirty - 1) /* CARD_DIRTY is a single bit. */
            VECTOR_PUSH(cards, ((DirtyCard){.card = (uint32_t)(first + 8 * i) + (uint32_t)__builtin_ctzll(dirty) / 8}));
        words[i] = CARD_CLEAN;
    }
}

void remember_find_objects(DirtyCards *cards) {
    size_t searched = 0;
    Ref before = 0;
    for (DirtyCard *card = cards->items, *end = card + cards->count; card < end; card++) {
        if (end - card > CARDS_AHEAD) __builtin_prefetch(&heap.starts[card[CARDS_AHEAD].card - 1]);
        RegionId id = card->card / REGION_CARDS;
        if (region_traits[id] & REGION_LARGE) {
            card->before = ref_encode(region_object(regions[id].head));
            continue;
        }
        if (searched / REGION_CARDS != id) {
            searched = region_first_card(id);
            before = 0;
        }
        const uint64_t *living =
            heap.has_final_marks && (region_traits[id] & REGION_MARKING) ? heap.marks : heap.starts;
        card->before = before = object_before(living, card->card, &searched, before);
        card->starts = heap.starts[card->card] & living[card->card];
    }
}

void remember_tracked_slot(const Ref *slot, RegionId target) {
    if (region_at(slot) == target) return;
    LOCK_SCOPE(&stripes[target % COUNT_OF(stripes)].lock);
    unsigned traits = LOAD_ORDERED_BY(lock, region_traits[target]);
    __auto_type cards = &regions[target].remembered;
    uint32_t card = (uint32_t)card_of(slot);
    if (!(traits & REGION_TRACKED) || (cards->count && cards->items[cards->count - 1] == card)) return;
    if (cards->count < (traits & REGION_LARGE ? MOST_CARDS_FOR_LARGE : MOST_CARDS) && VECTOR_TRY_RESERVE(cards))
        VECTOR_PUSH(cards, card);
    else
        region_untrack(target);
}

void remember_dirty_again(RegionId id) {
    __auto_type cards = &regions[id].remembered;
    for (uint32_t i = 0; i < cards->count; i++) barrier_dirty_card(cards->items[i]);
    cards->count = 0;
}

static bool is_in_candidate(Ref ref) { return (traits_of(ref) & (REGION_TRACKED | REGION_LARGE)) == REGION_TRACKED; }

/* The program may be storing to the slot meanwhile. Such a store dirties the card, so the next pause will see it. */
static ALWAYS_INLINE void remember_if_tracked(void *region, Ref *slot) {
    Ref ref = LOAD_REF(*slot);
    if (is_in_candidate(ref) && region_of(ref) != *(RegionId *)region) remember_tracked_slot(slot, region_of(ref));
}

static RootWalk root_walk;
static uint32_t newly_watched;

void remember_begin_rebuilding(void) {
    FOR_EACH_REGION(id, REGION_OLD) regions[id].needs_remembering = true;
    root_walk = (RootWalk){.lifetime = lifetimes};
    newly_watched = 0;
    roster_begin_round();
}

static void untrack_target(UNUSED RefVisitor *self, Ref *slot) {
    Ref ref = LOAD_REF(*slot);
    if (is_in_candidate(ref)) region_untrack(region_of(ref));
}

static void watch_or_untrack(RefVisitor *self, Ref *slot) {
    if (!is_in_candidate(LOAD_REF(*slot)) || root_is_watched(slot)) return;
    if (newly_watched++ < MOST_NEWLY_WATCHED)
        root_watch(slot);
    else
        untrack_target(self, slot);
}

bool remember_roots_step(void) {
    return !roster_visit_next(&(RefVisitor){untrack_target}, NULL) &&
           roots_walk_step(&root_walk, &(RefVisitor){watch_or_untrack});
}

void remember_region_if_needed(RegionId id) {
    if (!regions[id].needs_remembering) return;
    regions[id].needs_remembering = false;
    Object *object;
    if (!(region_traits[id] & REGION_LARGE)) {
        for (BitmapWalk walk = bitmap_walk(heap.starts, id); (object = bitmap_next(&walk));)
            visit_slots(object, object_class(object), remember_if_tracked, &id);
        return;
    }
    object = region_object(regions[id].head);
    if (object_class(object)->shape == SHAPE_REF_ARRAY) {
        Ref *data = ARRAY_DATA(object, Ref), *end = MIN(data + array_length(object), (Ref *)region_start(id + 1));
        for (Ref *slot = MAX(data, (Ref *)region_start(id)); slot < end; slot++) remember_if_tracked(&id, slot);
    } else if (regions[id].head == id) {
        visit_slots(object, object_class(object), remember_if_tracked, &id);
    }
}
