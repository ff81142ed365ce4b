#include "gc/verify.h"

#include "gc/counting/check_counts.h"
#include "gc/slots.h"
#include "gc/workers.h"
#include "heap/bitmap.h"
#include "heap/field_log.h"
#include "heap/roots.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <stdio.h>
#include <string.h>

#define POISON 0xdb

static char moment[64];
static uint64_t *seen;
static WorkStack young;
static const char *holder_kind;
static const Object *holder;

static _Noreturn void fail(const Ref *slot, const char *fault) {
    fatal("heap check %s: slot %p of %s%s holds %p, %s", moment, (void *)slot, holder_kind,
          holder ? object_class(holder)->name->text : "", (void *)ref_decode(*slot), fault);
}

static const char *fault_of(Ref ref) {
    const Object *object = ref_decode(ref);
    RegionId id = region_of(ref);
    unsigned traits = traits_of(ref);
    size_t offset = (size_t)((char *)object - region_start(id));
    if (!traits) return "which is in no used region";
    if (awaits_sweep_as_dead(ref)) return "which the marking has missed";
    if (offset >= regions[id].top) return "which is past its region's top";
    if (traits & REGION_LARGE ? offset || regions[id].head != id
                              : (traits & REGION_OLD) && !bitmap_test(heap.starts, ref))
        return "where no object starts";
    if (object->header & HEADER_FORWARDED) return "which is forwarded";
    const Class *type = object_class(object);
    if (!type || type->shape >= SHAPE_PRIMITIVE || !type->lifetime || type->lifetime->is_dead)
        return "which has no class";
    if (!(traits & REGION_LARGE) && offset + object_bytes(object) > regions[id].top) return "which overruns its region";
    return NULL;
}

static void check(const Ref *slot) {
    if (!*slot) return;
    const char *fault = fault_of(*slot);
    if (fault) fail(slot, fault);
    if (!(traits_of(*slot) & REGION_YOUNG) || bitmap_test(seen, *slot)) return;
    bitmap_set(seen, *slot);
    work_push(&young, *slot);
}

static void check_young_slot(UNUSED void *context, Ref *slot) { check(slot); }
static void check_thread_root(UNUSED RefVisitor *self, Ref *slot) { check(slot); }

/* While a cycle builds remembered sets, it may not have come to a root yet. */
static unsigned must_be_watched(void) { return heap.has_final_marks ? REGION_YOUNG : REGION_YOUNG | REGION_TRACKED; }

static void check_dormant_root(UNUSED RefVisitor *self, Ref *slot) {
    check(slot);
    if (traits_of(*slot) & must_be_watched()) fail(slot, "which may move, though the thread is dormant");
}

static bool awaits_clearing(const Ref *slot) { return barrier_is_marking() && awaits_sweep_as_dead(*slot); }

static void check_root(UNUSED RefVisitor *self, Ref *slot) {
    if (root_set_of(slot)->is_weak && awaits_clearing(slot)) return;
    check(slot);
    if ((traits_of(*slot) & must_be_watched()) && !root_is_watched(slot)) fail(slot, "but is not watched");
}

static bool is_remembered(size_t card, const Region *region) {
    for (uint32_t i = 0; i < region->remembered.count; i++)
        if (region->remembered.items[i] == card) return true;
    return false;
}

static void check_old_slot(UNUSED void *context, Ref *slot) {
    if (object_class(holder)->shape == SHAPE_REFERENCE && slot == referent_slot(holder) && awaits_clearing(slot))
        return;
    check(slot);
    size_t card = card_of(slot);
    unsigned traits = traits_of(*slot);
    if (barrier_logs_fields ? !slot_is_armed(slot) : card_table[card] == CARD_DIRTY && has_dirty_cards[region_at(slot)])
        return;
    if (traits & REGION_YOUNG) fail(slot, "which is young, though no barrier has seen the store");
    if (regions[region_at(slot)].needs_remembering || regions[region_at(holder)].needs_remembering) return;
    if ((traits & REGION_TRACKED) && region_of(*slot) != region_at(slot) &&
        !is_remembered(card, &regions[region_of(*slot)]))
        fail(slot, "whose region does not remember it");
}

static void check_old_object(Object *object) {
    const char *fault = fault_of(ref_encode(object));
    if (fault) fatal("heap check %s: old object %p, %s", moment, (void *)object, fault);
    holder = object;
    visit_slots(object, object_class(object), check_old_slot, NULL);
}

static void check_old_region(RegionId id) {
    Object *object;
    if (region_is_run_head(id) && !awaits_sweep_as_dead(ref_encode(region_object(id))))
        check_old_object(region_object(id));
    if (region_traits[id] & REGION_LARGE) return;
    const char *end = NULL;
    for (BitmapWalk walk = bitmap_walk(heap.starts, id); (object = bitmap_next(&walk));) {
        if (awaits_sweep_as_dead(ref_encode(object))) continue;
        if ((char *)object < end) fatal("heap check %s: old object %p overlaps another", moment, (void *)object);
        check_old_object(object);
        end = (char *)object + object_bytes(object);
    }
}

static void check_pools(void) {
    size_t young_bytes = 0, old_bytes = 0;
    FOR_EACH_REGION(id, REGION_YOUNG) young_bytes += regions[id].top;
    FOR_EACH_REGION(id, REGION_OLD) old_bytes += regions[id].top;
    if (young_bytes != heap.used[POOL_EDEN] + heap.used[POOL_SURVIVOR] || old_bytes != heap.used[POOL_OLD])
        fatal("heap check %s: regions hold %zu young and %zu old bytes, but the pools count %zu and %zu", moment,
              young_bytes, old_bytes, heap.used[POOL_EDEN] + heap.used[POOL_SURVIVOR], heap.used[POOL_OLD]);
}

void verify_heap(const char *when, const char *pause) {
    if (!seen) seen = regions_map_table(sizeof(uint64_t));
    if (!seen) fatal("no memory to check the heap");
    snprintf(moment, sizeof moment, "%s Pause %s", when, pause);
    holder = NULL;
    check_pools();
    holder_kind = "a thread";
    for (Thread *t = threads; t; t = t->next)
        thread_visit_roots(t, &(RefVisitor){t->is_dormant ? check_dormant_root : check_thread_root}, NULL);
    holder_kind = "a root set";
    roots_visit_all(&(RefVisitor){check_root});
    holder_kind = "an old ";
    FOR_EACH_REGION(id, REGION_OLD) check_old_region(id);
    holder_kind = "a young ";
    while (!work_is_empty(&young)) {
        Object *object = ref_decode((Ref) * --young.top);
        holder = object;
        visit_slots(object, object_class(object), check_young_slot, NULL);
    }
    FOR_EACH_REGION(id, REGION_YOUNG) memset(&seen[region_first_card(id)], 0, REGION_CARDS * sizeof *seen);
    const char *fault = barrier_logs_fields ? check_counts() : NULL;
    if (fault) fatal("heap check %s: %s", moment, fault);
}

void verify_poison_free_regions(void) {
    for (RegionId id = heap.first; id < heap.end; id++) {
        uint8_t *start = (uint8_t *)region_start(id);
        if (!region_traits[id] && !regions[id].is_zero && (start[0] != POISON || start[3] != POISON))
            memset(start, POISON, REGION_BYTES);
    }
}
