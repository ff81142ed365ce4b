#include "gc/counting/census.h"

#include "base/processor_time.h"
#include "gc/counting/backlog.h"
#include "gc/counting/counts.h"
#include "gc/counting/space.h"
#include "gc/remember.h"
#include "gc/slots.h"
#include "gc/workers.h"
#include "heap/bitmap.h"
#include "heap/field_log.h"
#include "heap/roots.h"
#include "heap/store_alarm.h"
#include "thread/roster.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <string.h>

#define RECORDS_AHEAD 12
#define SLOTS_AHEAD 16
#define REGION_BATCH 4
#define RUN_BATCH 1024
#define LONGEST_RUN 256
#define PACKETS_PER_WORKER 16
#define RECENT_ROOTS 64

typedef VECTOR(SlotRun) SlotRuns;

typedef struct {
    RefVisitor visitor; /* For a thread's roots. */
    RefWriter increments, decrements;
    SlotRuns young_slots;
    RegionId region; /* Whose counts and armed bits are this worker's alone. */
    VECTOR(Ref) roots;
    Ref recent_roots[RECENT_ROOTS];
    VECTOR(Thread *) still_threads;
} CACHE_ALIGNED Counter;

static Counter counters[MOST_WORKERS];
static SlotRuns old_slots; /* First the logged ones that refer to young objects, and then those of uncounted objects. */
static uint32_t logged_count;
static uint32_t next_region, next_run, next_thread;
static bool is_shared, is_recount, ignores_weak_roots;
static bool is_in_cycle, was_in_cycle; /* The second, at any time since the last pause. */
static bool has_traced;                /* Concurrently, since the last recount. */

bool census_is_exact(void) { return !has_traced; }
void census_cycle_begins(void) { is_in_cycle = was_in_cycle = has_traced = true; }
void census_cycle_ends(void) { is_in_cycle = false; }
void census_ignore_weak_roots(void) { ignores_weak_roots = true; }
bool census_ignores_weak_roots(void) { return ignores_weak_roots; }

/* Reading the log. */

static bool is_referent(const Ref *slot) {
    Ref holder = ref_encode((const Object *)((const char *)slot - offsets.Reference_referent));
    unsigned traits = traits_of(holder);
    if (referent_slot(ref_decode(holder)) != slot || !(traits & REGION_OLD)) return false;
    bool is_object = traits & REGION_LARGE ? ref_decode(holder) == region_object(regions[region_of(holder)].head)
                                           : bitmap_test(heap.starts, holder);
    return is_object && !awaits_sweep_as_dead(holder) && object_class(ref_decode(holder))->shape == SHAPE_REFERENCE;
}

/* A referent is cleared without the SATB barrier, so a cycle may have freed it already. */
static ALWAYS_INLINE void note_change(Counter *counter, Ref *slot, Ref before) {
    Ref now = *slot;
    if (before && !(UNLIKELY(was_in_cycle) && !now && is_referent(slot))) writer_put(&counter->decrements, before);
    if (traits_of(now) & REGION_YOUNG)
        VECTOR_PUSH(&counter->young_slots, slot_run(slot, 1));
    else if (now)
        writer_put(&counter->increments, now);
}

/* Of several records of one group, the first to arm it again is the one that counts. A slot that has its old value back
 * may have had another while remembered sets were being built, so it is remembered too. */
static ALWAYS_INLINE void read_record(Counter *counter, const LogRecord *record) {
    uint8_t *armed = &armed_slots[record->group], unarmed = 0;
    if (is_shared ? !COMPARE_AND_SET(*armed, unarmed, record->armed) : *armed) return;
    if (!is_shared) *armed = record->armed;
    Ref *slots = group_slots(record->group);
    for (unsigned left = record->armed; left; left &= left - 1) {
        int index = __builtin_ctz(left);
        Ref now = slots[index];
        if (now != record->values[index]) note_change(counter, &slots[index], record->values[index]);
        if (UNLIKELY(traits_of(now) & REGION_TRACKED)) remember_tracked_slot(&slots[index], region_of(now));
    }
}

static void read_log(int worker) {
    for (Packet *packet; (packet = packets_take(&field_log.records));) {
        const LogRecord *records = PACKET_ITEMS(packet, LogRecord);
        for (uint32_t i = 0; i < packet->count + RECORDS_AHEAD; i++) {
            if (i < packet->count) {
                __builtin_prefetch(group_slots(records[i].group));
                __builtin_prefetch(&armed_slots[records[i].group], 1);
            }
            if (i >= RECORDS_AHEAD) read_record(&counters[worker], &records[i - RECORDS_AHEAD]);
        }
        packet_free(packet);
    }
}

static void gather_young_slots(int workers) {
    old_slots.count = 0;
    for (int worker = 0; worker < workers; worker++) {
        SlotRuns *found = &counters[worker].young_slots;
        for (uint32_t i = 0; i < found->count; i++) VECTOR_PUSH(&old_slots, found->items[i]);
        if (found->count < found->capacity / 8) VECTOR_FREE(found);
        found->count = 0;
    }
    logged_count = old_slots.count;
}

/* Objects that were allocated old. Nothing may refer to them. They are not armed yet, except for the later regions of
 * a huge array, whose stores are in the log. */

static void add_old_slot(UNUSED void *context, Ref *slot) { VECTOR_PUSH(&old_slots, slot_run(slot, 1)); }

static void add_pretenured(Object *object) {
    writer_put(&counters[0].increments, ref_encode(object));
    writer_put(&counters[0].decrements, ref_encode(object));
    if (object_class(object)->shape != SHAPE_REF_ARRAY)
        return visit_slots(object, object_class(object), add_old_slot, NULL);
    Ref *first = ARRAY_DATA(object, Ref), *end = first + array_length(object);
    FOR_EACH_IN_RUN(id, region_at(object)) {
        if (regions[id].counted.is_armed) end = MIN(end, (Ref *)region_start(id));
    }
    for (; first < end; first += LONGEST_RUN)
        VECTOR_PUSH(&old_slots, slot_run(first, (size_t)MIN(end - first, LONGEST_RUN)));
}

static void find_pretenured(void) {
    if (heap.pretenured_bytes == field_log.counted_pretenured_bytes) return;
    field_log.counted_pretenured_bytes = heap.pretenured_bytes;
    FOR_EACH_REGION(id, REGION_OLD) {
        if (regions[id].counted.top == regions[id].top) continue;
        Object *object;
        if (region_is_run_head(id)) add_pretenured(region_object(id));
        if (region_traits[id] & REGION_LARGE) continue;
        for (BitmapWalk walk = bitmap_walk(heap.starts, id); (object = bitmap_next(&walk));) add_pretenured(object);
    }
}

static size_t count_pretenured_slots(void) {
    size_t slots = 0;
    for (uint32_t i = logged_count; i < old_slots.count; i++) slots += old_slots.items[i] >> SLOT_RUN_SHIFT;
    return slots;
}

/* Counting what has become old. */

/* The objects of a pause may have any number of slots, so these packets ask for their memory. */
static NOINLINE bool make_room(RefWriter *writer) {
    writer_flush(writer);
    if (!LOAD_WHOLE(field_log.has_gaps)) writer->packet = packet_try_new();
    if (!writer->packet) STORE_WHOLE(field_log.has_gaps, true);
    return writer->packet;
}

/* An increment may be applied early. That is cheap within the region, where most references lead. */
static ALWAYS_INLINE void count_reference(Counter *counter, Ref ref) {
    if (!ref) return;
    if (UNLIKELY(is_recount))
        count_add(ref, 1, is_shared);
    else if (region_of(ref) == counter->region)
        count_add(ref, 1, false);
    else if (!writer_is_full(&counter->increments) || make_room(&counter->increments))
        writer_put(&counter->increments, ref);
}

static ALWAYS_INLINE void arm_slot(UNUSED void *context, Ref *slot) { armed_slots[slot_group(slot)] |= slot_bit(slot); }

static ALWAYS_INLINE void count_slot(void *counter, Ref *slot) {
    arm_slot(NULL, slot);
    count_reference(counter, *slot);
}

void census_arm(Object *object) {
    regions[region_at(object)].counted.is_armed = true;
    visit_slots(object, object_class(object), arm_slot, NULL);
}

/* Clears bits `first` up to `end` of a table. */
static void clear_bits(uint8_t *table, size_t first, size_t end) {
    uint8_t below = (uint8_t)((1u << first % 8) - 1), above = (uint8_t)(UINT8_MAX << end % 8);
    if (first / 8 == end / 8) {
        table[first / 8] &= below | above;
        return;
    }
    table[first / 8] &= below;
    memset(&table[first / 8 + 1], 0, end / 8 - first / 8 - 1);
    if (end % 8) table[end / 8] &= above;
}

static void clear_counts(RefRange range) {
    if (!is_recount) clear_bits(heap.counts, (size_t)range.first * COUNT_BITS, (size_t)range.end * COUNT_BITS);
}

/* What the dead objects had armed, and the link of the hole's rest, which may lie just past the range. */
static void disarm_hole(RegionId id, RefRange range) {
    uintptr_t end = MIN((uintptr_t)ref_decode(range.end) + sizeof(Object), (uintptr_t)region_start(id + 1));
    clear_bits(armed_slots, (uintptr_t)ref_decode(range.first) / sizeof(Ref), end / sizeof(Ref));
}

static size_t count_objects(Counter *counter, RefRange range) {
    size_t bytes = 0;
    Object *object;
    for (BitmapWalk walk = bitmap_walk_between(heap.starts, range.first, range.end); (object = bitmap_next(&walk));) {
        if (ref_encode(object) >= range.end) break;
        const Class *type = object_class(object);
        bytes += object_bytes_as(object, type);
        visit_slots(object, type, count_slot, counter);
    }
    return bytes;
}

static void count_small_region(Counter *counter, RegionId id) {
    __auto_type counted = &regions[id].counted;
    __auto_type holes = &counted->filled_holes;
    RefRange tail = {ref_encode((Object *)(region_start(id) + counted->top)),
                     ref_encode((Object *)(region_start(id) + regions[id].top))};
    bool has_tail = tail.first < tail.end;
    if (has_tail) clear_counts(tail);
    for (uint32_t i = 0; i < holes->count; i++) {
        clear_counts(holes->items[i]);
        disarm_hole(id, holes->items[i]);
    }
    size_t in_holes = 0, in_tail = has_tail ? count_objects(counter, tail) : 0;
    for (uint32_t i = 0; i < holes->count; i++) in_holes += count_objects(counter, holes->items[i]);
    VECTOR_FREE(holes);

    ptrdiff_t dead_change = (ptrdiff_t)(regions[id].top - counted->top - in_tail - in_holes);
    counted->dead_bytes += (uint32_t)dead_change;
    counted->offered_bytes -= MIN((uint32_t)in_holes, counted->offered_bytes);
    counted->is_armed = true;
    space_note_counted(in_tail + in_holes, dead_change);
}

/* Each region of an array's run has its own part of the elements. */
static void count_large_region(Counter *counter, RegionId id) {
    Object *object = region_object(regions[id].head);
    const Class *type = object_class(object);
    if (regions[id].head == id) clear_counts((RefRange){ref_encode(object), ref_encode(object) + 1});
    bool was_logged = regions[id].counted.is_armed;
    regions[id].counted.is_armed = type->shape != SHAPE_PRIMITIVE_ARRAY;
    if (type->shape == SHAPE_REF_ARRAY && !was_logged) {
        Ref *data = ARRAY_DATA(object, Ref), *end = MIN(data + array_length(object), (Ref *)region_start(id + 1));
        for (Ref *slot = MAX(data, (Ref *)region_start(id)); slot < end; slot++) count_slot(counter, slot);
    } else if (regions[id].head == id) {
        visit_slots(object, type, count_slot, counter);
    }
    space_note_counted(regions[id].top, 0);
}

static void count_regions(Counter *counter) {
    for (RegionId first; (first = workers_claim(&next_region, REGION_BATCH)) < heap.end;) {
        for (RegionId id = first; id < MIN(first + REGION_BATCH, heap.end); id++) {
            Region *region = &regions[id];
            if (!(region_traits[id] & REGION_OLD) ||
                (region->counted.top == region->top && !region->counted.filled_holes.count))
                continue;
            counter->region = id;
            (region_traits[id] & REGION_LARGE ? count_large_region : count_small_region)(counter, id);
            region->counted.top = region->top;
        }
    }
}

static void count_new_references(int worker) {
    Counter *counter = &counters[worker];
    count_regions(counter);
    for (uint32_t first; (first = workers_claim(&next_run, RUN_BATCH)) < logged_count;) {
        for (uint32_t i = first; i < MIN(first + RUN_BATCH, logged_count); i++) {
            if (i + SLOTS_AHEAD < logged_count) __builtin_prefetch(slot_run_first(old_slots.items[i + SLOTS_AHEAD]));
            writer_put(&counter->increments, *slot_run_first(old_slots.items[i]));
        }
    }
}

/* Roots. */

static void stick(UNUSED RefVisitor *self, Ref *slot) {
    if (!ignores_weak_roots || !root_set_of(slot)->is_weak) count_set(*slot, GC_STUCK_COUNT);
}

/* Most repeats are left out, as a deep stack would make counts stick. */
static void list_root(RefVisitor *self, Ref *slot) {
    Counter *counter = (Counter *)self;
    Ref ref = *slot, *recent = &counter->recent_roots[(ref ^ ref / RECENT_ROOTS) % RECENT_ROOTS];
    if (!ref || *recent == ref) return;
    *recent = ref;
    if (count_of(ref) != GC_STUCK_COUNT) VECTOR_PUSH(&counter->roots, ref);
}

/* False if they are what they were. */
static bool count_thread(Counter *counter, Thread *t) {
    counter->visitor.visit = list_root;
    counter->roots.count = 0;
    memset(counter->recent_roots, 0, sizeof counter->recent_roots);
    thread_visit_roots(t, &counter->visitor, NULL);
    __auto_type counted = &t->counted_roots;
    uint32_t count = counter->roots.count;
    TRY(count != counted->count || (count && memcmp(counted->items, counter->roots.items, count * sizeof(Ref)) != 0));
    for (uint32_t i = 0; i < counted->count; i++) writer_put(&counter->decrements, counted->items[i]);
    if (count < counted->capacity / 8) VECTOR_FREE(counted);
    counted->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        writer_put(&counter->increments, counter->roots.items[i]);
        VECTOR_PUSH(counted, counter->roots.items[i]);
    }
    return true;
}

static void count_awake_threads(int worker) {
    Counter *counter = &counters[worker];
    for (uint32_t next; (next = workers_claim(&next_thread, 1)) < roster_awake_count();)
        if (!count_thread(counter, roster_awake(next))) VECTOR_PUSH(&counter->still_threads, roster_awake(next));
}

/* A thread that falls dormant must not refer to what may move. */
static void untrack_root(UNUSED RefVisitor *self, Ref *slot) {
    if (traits_of(*slot) & REGION_TRACKED) region_untrack(region_of(*slot));
}

static Batch *open_batch(int workers) {
    Batch *batch = backlog_open_batch();
    for (int worker = 0; worker < workers; worker++) {
        counters[worker].increments.list = &batch->increments;
        counters[worker].decrements.list = &batch->decrements;
    }
    return batch;
}

static void close_batch(Batch *batch, int workers) {
    for (int worker = 0; worker < workers; worker++) {
        Counter *counter = &counters[worker];
        writer_flush(&counter->increments);
        writer_flush(&counter->decrements);
        for (uint32_t i = 0; i < counter->still_threads.count; i++) {
            Thread *t = counter->still_threads.items[i];
            roster_try_make_dormant(t);
            if (t->is_dormant) thread_visit_roots(t, &(RefVisitor){untrack_root}, NULL);
        }
        counter->still_threads.count = 0;
        VECTOR_FREE(&counter->roots);
    }
    backlog_close_batch(batch);
}

static void run(int workers, void (*job)(int worker)) {
    is_shared = workers > 1;
    next_region = heap.first;
    next_run = next_thread = 0;
    workers_run(workers, job);
}

Evacuation census_evacuate(const EvacuationPlan *wanted) {
    int64_t start = processor_nanos();
    EvacuationPlan plan = *wanted;
    Batch *batch = open_batch(plan.workers);
    field_log_flush_unattached();
    STORE_HINT(store_alarm, false);
    size_t records = field_log.records.count * PACKET_CAPACITY(LogRecord);
    run(MIN(plan.workers, (int)(field_log.records.count / PACKETS_PER_WORKER) + 1), read_log);
    was_in_cycle = is_in_cycle;
    gather_young_slots(plan.workers);
    find_pretenured();
    size_t pretenured_groups = count_pretenured_slots() / SLOTS_PER_GROUP;

    plan.is_counting = true;
    plan.old_slots = old_slots.items;
    plan.old_slot_runs = old_slots.count;
    field_log.is_suspended = true;
    Evacuation result = evacuate(&plan);
    field_log.is_suspended = false;
    run(plan.workers, count_new_references);
    if (old_slots.count < old_slots.capacity / 8) VECTOR_FREE(&old_slots);

    int64_t roots_start = processor_nanos();
    roots_visit_watched(ROOTS_STRONG, &(RefVisitor){stick});
    roots_visit_watched(ROOTS_WEAK, &(RefVisitor){stick});
    roots_watch_fewer();
    run(MIN(plan.workers, (int)(roster_awake_count() / PACKETS_PER_WORKER) + 1), count_awake_threads);
    for (uint32_t i = 0; i < field_log.released_roots.count; i++)
        writer_put(&counters[0].decrements, field_log.released_roots.items[i]);
    VECTOR_FREE(&field_log.released_roots);
    close_batch(batch, plan.workers);

    int64_t end = processor_nanos();
    result.logged_groups = records + pretenured_groups;
    result.root_nanos += end - roots_start;
    /* A smaller Eden would not save the time for objects that were allocated old. It would make more of them. */
    size_t all_groups = result.logged_groups + (result.copied_bytes >> SLOT_GROUP_SHIFT) + 1;
    result.root_nanos +=
        (int64_t)((double)(end - start - result.root_nanos) * (double)pretenured_groups / (double)all_groups);
    result.busy_nanos = end - start;
    return result;
}

void census_discard(void) {
    field_log_flush_unattached();
    packets_free(&field_log.records);
    VECTOR_FREE(&field_log.released_roots);
    for (Thread *t = threads; t; t = t->next) VECTOR_FREE(&t->counted_roots);
    field_log.is_suspended = true;
    field_log.has_gaps = is_in_cycle = was_in_cycle = has_traced = false;
    STORE_HINT(store_alarm, false);
    backlog_discard();
}

void census_recount(int workers) {
    regions_clear_counting();
    FOR_EACH_REGION(id, REGION_OLD) regions[id].counted = (CountedSpace){0};
    field_log.counted_pretenured_bytes = heap.pretenured_bytes;
    logged_count = 0;
    Batch *batch = open_batch(workers);
    is_recount = true;
    run(workers, count_new_references);
    is_recount = false;
    roots_visit_all(&(RefVisitor){stick});
    for (Thread *t = threads; t; t = t->next) count_thread(&counters[0], t);
    close_batch(batch, workers);
    backlog_apply(1, UNTIL_DONE);
    field_log.is_suspended = false;
}
