#include "gc/counting/check_counts.h"

#include "gc/counting/backlog.h"
#include "gc/counting/census.h"
#include "gc/counting/counts.h"
#include "gc/slots.h"
#include "heap/bitmap.h"
#include "heap/field_log.h"
#include "heap/roots.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <stdio.h>

/* For each object, its pending changes less its references. It may wrap around, but the count should cancel it. */
static int16_t *balances;
static Table logged; /* From a group to its record. */
static char fault[256];
static const Object *holder;

static void complain(const Object *object, const char *what) {
    if (!fault[0]) snprintf(fault, sizeof fault, "object %p %s", (void *)object, what);
}

static void complain_of_class(const Object *object, const char *what) {
    const Symbol *name = object_class(object)->name;
    char text[sizeof fault - 32];
    snprintf(text, sizeof text, "of class %s %s", name ? name->text : "?", what);
    complain(object, text);
}

static bool is_counted(Ref ref) {
    const Region *region = &regions[region_of(ref)];
    size_t offset = (size_t)((char *)ref_decode(ref) - region_start(region_of(ref)));
    if (!(traits_of(ref) & REGION_OLD) || offset >= region->counted.top || awaits_sweep_as_dead(ref)) return false;
    return traits_of(ref) & REGION_LARGE ? !offset && region->head == region_of(ref) : bitmap_test(heap.starts, ref);
}

static void tally(Ref *slot, int change) {
    if (is_counted(*slot))
        balances[*slot] = (int16_t)(balances[*slot] + change);
    else
        complain(ref_decode(*slot), "is counted for, but is gone");
}

/* What was counted is in the log if the slot may have changed since. A dead referent may be gone already. */
static void tally_slot(UNUSED void *context, Ref *slot) {
    const LogRecord *record = slot_is_armed(slot) ? NULL : table_get(&logged, group_slots(slot_group(slot)));
    if (!slot_is_armed(slot) && !(record && (record->armed & slot_bit(slot))))
        return complain_of_class(holder, "has a slot that is neither armed nor logged");
    Ref counted = record ? record->values[slot - group_slots(record->group)] : *slot;
    bool is_referent = object_class(holder)->shape == SHAPE_REFERENCE && slot == referent_slot(holder);
    if (!counted || (is_referent && !census_is_exact() && (!*slot || !is_counted(counted)))) return;
    if (!is_counted(counted)) complain_of_class(holder, "has a slot that was changed without the barrier");
    tally(&counted, -1);
}

static void tally_object(Object *object) {
    holder = object;
    visit_slots(object, object_class(object), tally_slot, NULL);
}

static void compare(Object *object) {
    Ref ref = ref_encode(object);
    int surplus = (int16_t)(balances[ref] + (int)count_of(ref));
    balances[ref] = 0;
    if (count_of(ref) == GC_STUCK_COUNT || !surplus || (surplus > 0 && !census_is_exact())) return;
    char text[64];
    snprintf(text, sizeof text, "has a count that is too %s by %d", surplus > 0 ? "high" : "low",
             MAX(surplus, -surplus));
    complain_of_class(object, text);
}

static void for_each_counted(void (*visit)(Object *object)) {
    FOR_EACH_REGION(id, REGION_OLD) {
        Object *object = region_object(id);
        if (region_traits[id] & REGION_LARGE) {
            if (is_counted(ref_encode(object))) visit(object);
            continue;
        }
        for (BitmapWalk walk = bitmap_walk(heap.starts, id); (object = bitmap_next(&walk));)
            if (is_counted(ref_encode(object))) visit(object);
    }
}

/* A region is freed when its dead bytes reach its top, so they must be right. Until its sweep they may be behind. */
static void check_dead_bytes(RegionId id) {
    if ((region_traits[id] & REGION_LARGE) || ((region_traits[id] & REGION_MARKING) && heap.has_final_marks)) return;
    size_t bytes = regions[id].counted.dead_bytes;
    const Object *object;
    for (BitmapWalk walk = bitmap_walk(heap.starts, id); (object = bitmap_next(&walk));)
        if (is_counted(ref_encode(object))) bytes += object_bytes(object);
    if (bytes != regions[id].counted.top)
        complain(region_object(id), "starts a region whose dead bytes are miscounted");
}

static void check_root(UNUSED RefVisitor *self, Ref *slot) {
    if (root_is_watched(slot) || !is_counted(*slot) || count_of(*slot) == GC_STUCK_COUNT) return;
    if (!census_ignores_weak_roots() || !root_set_of(slot)->is_weak)
        complain_of_class(ref_decode(*slot), "is held by a root, but its count is not stuck");
}

typedef struct {
    RefVisitor visitor;
    Table counted;
} DormantCheck;

static void check_dormant_root(RefVisitor *self, Ref *slot) {
    const Object *object = ref_decode(*slot);
    if (object && count_of(*slot) != GC_STUCK_COUNT && !table_get(&((DormantCheck *)self)->counted, object))
        complain_of_class(object, "is held by a dormant thread, but is not counted for it");
}

static void tally_thread(Thread *t) {
    DormantCheck check = {.visitor = {check_dormant_root}};
    for (uint32_t i = 0; i < t->counted_roots.count; i++) {
        tally(&t->counted_roots.items[i], -1);
        if (t->is_dormant) table_put(&check.counted, ref_decode(t->counted_roots.items[i]), t);
    }
    if (t->is_dormant) thread_visit_roots(t, &check.visitor, NULL);
    table_free(&check.counted);
}

static void tally_threads(void) {
    for (Thread *t = threads; t; t = t->next) tally_thread(t);
    for (uint32_t i = 0; i < field_log.released_roots.count; i++) tally(&field_log.released_roots.items[i], -1);
}

static void index_log(void) {
    for (Thread *t = threads; t; t = t->next) field_log_flush(t);
    field_log_flush_unattached();
    for (Packet *packet = field_log.records.first; packet; packet = packet->next) {
        LogRecord *records = PACKET_ITEMS(packet, LogRecord);
        for (uint32_t i = 0; i < packet->count; i++) table_put(&logged, group_slots(records[i].group), &records[i]);
    }
}

const char *check_counts(void) {
    if (field_log.has_gaps) return NULL;
    if (!balances) balances = regions_map_table(64 * sizeof *balances);
    if (!balances) fatal("no memory to check the heap");
    fault[0] = 0;
    index_log();
    for_each_counted(tally_object);
    tally_threads();
    backlog_visit(tally);
    for_each_counted(compare);
    FOR_EACH_REGION(id, REGION_OLD) check_dead_bytes(id);
    roots_visit_all(&(RefVisitor){check_root});
    table_free(&logged);
    return fault[0] ? fault : NULL;
}
