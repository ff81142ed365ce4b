/* Reference counting on random graphs of hand-made objects. The heap check compares each count with a trace. */
#include "../support/heap_model.h"

#include "gc/collector.h"
#include "gc/counting/backlog.h"
#include "gc/counting/census.h"
#include "gc/counting/check_counts.h"
#include "gc/counting/counts.h"
#include "gc/counting/relocate.h"
#include "gc/counting/space.h"
#include "gc/references.h"
#include "gc/sizing.h"
#include "gc/slots.h"
#include "heap/field_log.h"
#include "model/hooks.h"

#define RACERS 4
#define UNCOUNTED_LENGTH (9 << 20)
#define LIST_LINKS 100000

static int make_counted_heap(void **state) {
    barrier_logs_fields = true;
    flags.MaxHeapSize = HEAP_BYTES;
    field_log.most_packets = UINT32_MAX;
    return sizing_initialize(false) ? 1 : make_heap(state);
}

static Evacuation checked_census(int workers, size_t old_limit) {
    uint64_t digest = graph_digest();
    heap_close_eden();
    heap_close_old();
    field_log_flush(current_thread);
    verify_heap("before", "of a test");
    Evacuation result = census_evacuate(&(EvacuationPlan){workers_hire(workers), .old_limit = old_limit});
    space_expect_promotion(result.promoted_bytes);
    assert_unchanged(digest);
    return result;
}

static void checked_updates(int workers) {
    uint64_t digest = graph_digest();
    assert_true(backlog_apply(workers_hire(workers), UNTIL_DONE) && space_recycle(UNTIL_DONE));
    assert_unchanged(digest);
}

/* Returns the bytes that it has freed. */
static size_t count_and_free(int workers) {
    size_t before = gc_reclaimed().by_counting;
    checked_census(workers, HEAP_BYTES);
    checked_updates(workers);
    return gc_reclaimed().by_counting - before;
}

static void checked_recount(int workers) {
    uint64_t digest = graph_digest();
    heap_close_eden();
    heap_close_old();
    evacuate_close_old();
    field_log_flush(current_thread);
    census_discard();
    free_lists_clear();
    space_start_afresh(compact(&(CompactionPlan){workers_hire(workers), .is_thorough = true}));
    census_recount(workers);
    assert_unchanged(digest);
}

/* A root's own object has a stuck count, so the tests hang theirs from the only slot of this one. */
static Ref *start_with_empty_heap(void) {
    for (int i = 0; i < ROOT_COUNT; i++) root_store(roots[i], i ? NULL : make(array_class, 1));
    checked_recount(1);
    return slot_at(root_get(roots[0]), 0);
}

static Object *make_pair(Ref left, Ref right) {
    Object *pair = make(pair_class, 0);
    heap_store(slot_at(pair, 0), left);
    heap_store(slot_at(pair, 1), right);
    return pair;
}

TEST(counts_follow_the_graph) {
    for (int workers = 1; workers <= 8; workers *= 2) {
        size_t freed = 0;
        for (int round = 0; round < 3; round++) {
            flags.PretenureSizeThreshold = round == 1 ? 200 : 0;
            grow_graph();
            freed += count_and_free(workers);
        }
        assert_true(freed > MB);
        checked_recount(workers);
    }
}

TEST(updates_may_lag_behind_several_pauses) {
    for (int round = 0; round < 3; round++) {
        grow_graph();
        checked_census(2, HEAP_BYTES);
        backlog_apply(1, (Until){NULL, os_nanos() + 100000});
        space_recycle(UNTIL_DONE);
    }
    checked_updates(4);
}

TEST(objects_that_find_no_room_are_counted_in_place) {
    checked_recount(1);
    grow_graph();
    assert_true(checked_census(2, heap.used[POOL_OLD] + 100 * KB).has_failed);
    checked_updates(1);
}

TEST(a_dropped_list_and_a_dropped_array_are_freed_to_the_byte) {
    Ref *anchor = start_with_empty_heap();
    Object *array = make(array_class, LARGE_LENGTH), *list = NULL;
    for (int i = 0; i < LIST_LINKS; i++) list = make_pair(ref_encode(list), 0);
    for (uint32_t i = 0; i < LARGE_LENGTH; i++) heap_store(slot_at(array, i), ref_encode(i ? make_pair(0, 0) : list));
    heap_store(anchor, ref_encode(array));
    size_t bytes = object_bytes(array) + (size_t)(LIST_LINKS + LARGE_LENGTH - 1) * pair_class->instance_bytes;
    assert_int_equal(count_and_free(1), 0);
    heap_store(anchor, 0);
    assert_int_equal(count_and_free(4), bytes);
    assert_true(heap.used[POOL_OLD] <= 2 * REGION_BYTES);
}

TEST(many_stores_to_a_slot_are_logged_once) {
    Ref *anchor = start_with_empty_heap();
    for (int i = 0; i < 1000; i++) heap_store(anchor, ref_encode(make_pair(0, 0)));
    assert_int_equal(current_thread->field_log->count, 1);
    count_and_free(1);
    assert_int_equal(gc_reference_count(ref_decode(*anchor)), 1);
}

TEST(only_a_trace_frees_a_cycle_or_an_object_whose_count_has_stuck) {
    Ref *anchor = start_with_empty_heap();
    Object *array = make(array_class, GC_STUCK_COUNT + 1), *ring = make_pair(0, 0), *popular = make_pair(0, 0);
    heap_store(slot_at(ring, 0), ref_encode(make_pair(ref_encode(ring), 0)));
    for (uint32_t i = 0; i <= GC_STUCK_COUNT; i++) heap_store(slot_at(array, i), ref_encode(i ? popular : ring));
    heap_store(anchor, ref_encode(array));
    size_t array_bytes = object_bytes(array), traced = gc_reclaimed().by_tracing;
    count_and_free(1);
    assert_int_equal(gc_reference_count(array_load_ref(ref_decode(*anchor), 0)), 2);
    assert_int_equal(gc_reference_count(array_load_ref(ref_decode(*anchor), 1)), GC_STUCK_COUNT);
    heap_store(anchor, 0);
    assert_int_equal(count_and_free(1), array_bytes);
    checked_recount(1);
    assert_int_equal(gc_reclaimed().by_tracing - traced, 3 * pair_class->instance_bytes);
}

TEST(a_pause_before_the_sweep_does_not_count_a_dead_region_again) {
    Ref *anchor = start_with_empty_heap();
    Object *last = make_pair(0, 0), *ring = last;
    for (int i = 0; i < LIST_LINKS; i++) ring = make_pair(ref_encode(ring), 0);
    heap_store(slot_at(last, 0), ref_encode(ring));
    heap_store(anchor, ref_encode(ring));
    count_and_free(1);
    heap_store(anchor, 0);
    count_and_free(1);
    evacuate_close_old();
    census_cycle_begins();
    FOR_EACH_REGION(id, REGION_OLD) region_traits[id] |= REGION_MARKING;
    mark_begin(MARK_ORDINARY);
    mark_trace(1, NULL);
    mark_end();
    heap.has_final_marks = true;
    space_marking_ends();
    checked_census(1, HEAP_BYTES);
    heap.has_final_marks = false;
    regions_clear_table(heap.marks, sizeof(uint64_t));
    checked_recount(1);
}

/* Fills an array of LARGE_LENGTH with byte arrays, and returns it once they are all old. */
static Object *start_with_full_array(void) {
    Ref *anchor = start_with_empty_heap();
    Object *array = make(array_class, LARGE_LENGTH);
    heap_store(anchor, ref_encode(array));
    for (uint32_t i = 0; i < LARGE_LENGTH; i++) heap_store(slot_at(array, i), ref_encode(make(bytes_class, 100)));
    count_and_free(1);
    return array;
}

TEST(the_space_of_freed_objects_is_used_again) {
    Object *array = start_with_full_array();
    size_t used = heap.used[POOL_OLD];
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < LARGE_LENGTH / 10; i++)
            heap_store(slot_at(array, random_below(&dice, LARGE_LENGTH)), ref_encode(make(bytes_class, 100)));
        count_and_free(2);
    }
    assert_true(heap.used[POOL_OLD] < used + used / 2);
}

TEST(sparse_regions_are_emptied_and_counts_move_along) {
    Object *array = start_with_full_array();
    for (uint32_t i = 0; i < LARGE_LENGTH; i++)
        heap_store(slot_at(array, i),
                   i % 8 ? 0 : ref_encode(make_pair(*slot_at(array, i), *slot_at(array, i / 16 * 8))));
    count_and_free(1);
    size_t used = heap.used[POOL_OLD];
    free_lists_clear();
    evacuate_close_old();
    FOR_EACH_REGION(id, REGION_OLD) {
        region_traits[id] |= REGION_MARKING;
        regions[id].live = regions[id].top - regions[id].counted.dead_bytes;
    }
    relocate_choose(50);
    assert_true(relocate_track());
    FOR_EACH_REGION(id, REGION_OLD) region_traits[id] &= ~REGION_MARKING;
    remember_begin_rebuilding();
    while (!remember_roots_step()) continue;
    FOR_EACH_REGION(id, REGION_OLD) remember_region_if_needed(id);
    for (relocate_allow(); relocate_has_candidates(); checked_updates(1)) {
        for (int i = 0; i < 100; i++) {
            Ref moved = *slot_at(array, 8 * random_below(&dice, LARGE_LENGTH / 8));
            heap_store(slot_at(array, random_below(&dice, LARGE_LENGTH)), moved);
        }
        checked_census(1, HEAP_BYTES);
        uint64_t digest = graph_digest();
        relocate_some(0);
        assert_unchanged(digest);
    }
    assert_true(heap.used[POOL_OLD] < used);
}

static void *swap_elements(void *array) {
    current_thread = os_allocate(sizeof(Thread));
    for (uint32_t i = 0; i + 1 < LARGE_LENGTH; i++) heap_store(slot_at(array, i), LOAD_RELAXED(*slot_at(array, i + 1)));
    field_log_flush(current_thread);
    os_free(current_thread);
    return NULL;
}

TEST(threads_race_to_log_the_same_slots_while_counts_are_updated) {
    Object *array = start_with_full_array();
    for (int round = 0; round < 4; round++) {
        pthread_t racers[RACERS];
        for (int i = 0; i < RACERS; i++) assert_int_equal(pthread_create(&racers[i], NULL, swap_elements, array), 0);
        assert_true(backlog_apply(workers_hire(2), UNTIL_DONE) && space_recycle(UNTIL_DONE));
        for (int i = 0; i < RACERS; i++) pthread_join(racers[i], NULL);
        checked_census(4, HEAP_BYTES);
    }
}

TEST(a_log_that_is_refused_memory_stops_all_freeing_until_a_recount) {
    Ref *anchor = start_with_empty_heap();
    Object *array = make(array_class, 8 * LARGE_LENGTH);
    heap_store(anchor, ref_encode(array));
    count_and_free(1);
    Ref pair = ref_encode(make_pair(0, 0));
    refuse_all_memory(true);
    for (uint32_t i = 0; i < slot_count(array); i++) heap_store(slot_at(array, i), pair);
    refuse_all_memory(false);
    assert_true(field_log.has_gaps);
    checked_recount(1);
    assert_false(field_log.has_gaps);
}

/* The barrier has two halves: it notes the slot, for the new value, and it saves the old value. */
TEST(the_check_notices_either_half_of_the_barrier_missing) {
    for (int lacks_slot = 0; lacks_slot <= 1; lacks_slot++) {
        Ref *anchor = start_with_empty_heap();
        heap_store(anchor, ref_encode(make_pair(ref_encode(make_pair(0, 0)), 0)));
        count_and_free(1);
        Object *outer = ref_decode(*anchor);
        if (lacks_slot) {
            *slot_at(outer, 1) = *slot_at(outer, 0);
        } else {
            heap_store(slot_at(outer, 0), 0);
            memset(PACKET_ITEMS(current_thread->field_log, LogRecord)->values, 0, SLOTS_PER_GROUP * sizeof(Ref));
            field_log_flush(current_thread);
        }
        assert_non_null(strstr(check_counts() ?: "", lacks_slot ? "too low" : "too high"));
    }
}

static void add_doomed_reference(const Class *type, Ref *anchor) {
    Object *reference = memset(heap_try_allocate(type->instance_bytes), 0, type->instance_bytes);
    reference->header = meta_ref(type);
    heap_store(referent_slot(reference), ref_encode(make_pair(0, 0)));
    heap_store(anchor, ref_encode(reference));
    heap_close_eden();
    field_log_flush(current_thread);
    census_evacuate(&(EvacuationPlan){1, .old_limit = HEAP_BYTES});
    evacuate_close_old();
}

TEST(a_link_of_the_pending_list_that_a_pause_makes_is_remembered) {
    offsets.Reference_referent = 8;
    offsets.Reference_discovered = 12;
    Class *type = class_like((Class){.shape = SHAPE_REFERENCE, .strength = STRENGTH_WEAK, .instance_bytes = 16});
    Ref *anchor = start_with_empty_heap();
    add_doomed_reference(type, anchor);
    RegionId tracked = region_of(*anchor);
    region_traits[tracked] |= REGION_TRACKED;
    add_doomed_reference(type, anchor);
    assert_int_equal(region_of(*discovered_slot(ref_decode(*anchor))), tracked);
    assert_int_equal(regions[tracked].remembered.count, 1);
    region_untrack(tracked);
    references_publish();
    gc_take_pending_references();
    heap_store(anchor, 0);
}

MAY_GC static void keep_limit(UNUSED Thread *t) {}
static void do_nothing(void) {}

/* As if another thread allocated an old array while this one waited for cleaners to free native memory. */
MAY_GC static bool widen_while_another_allocates(UNUSED Thread *t) {
    sizing_set_ceiling(HEAP_BYTES);
    sizing_make_old_room(UNCOUNTED_LENGTH * sizeof(Ref));
    make(array_class, UNCOUNTED_LENGTH);
    return true;
}

TEST(an_allocation_succeeds_in_a_widened_heap_although_a_census_has_become_due) {
    start_with_empty_heap();
    collector = &refcount_collector;
    hooks.follow_limit = keep_limit;
    hooks.fit_heap_to_limit = hooks.heap_exhausted = do_nothing;
    hooks.widen_heap = widen_while_another_allocates;
    sizing_set_ceiling(4 * MB);
    assert_non_null(collect_and_allocate(current_thread, 8 * MB, false));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(updates_may_lag_behind_several_pauses),
        cmocka_unit_test(objects_that_find_no_room_are_counted_in_place),
        cmocka_unit_test(a_dropped_list_and_a_dropped_array_are_freed_to_the_byte),
/* The rest would take ThreadSanitizer minutes, and it does not understand the fences of a racing log. */
#ifndef __SANITIZE_THREAD__
        cmocka_unit_test(counts_follow_the_graph),
        cmocka_unit_test(many_stores_to_a_slot_are_logged_once),
        cmocka_unit_test(only_a_trace_frees_a_cycle_or_an_object_whose_count_has_stuck),
        cmocka_unit_test(a_pause_before_the_sweep_does_not_count_a_dead_region_again),
        cmocka_unit_test(the_space_of_freed_objects_is_used_again),
        cmocka_unit_test(sparse_regions_are_emptied_and_counts_move_along),
        cmocka_unit_test(threads_race_to_log_the_same_slots_while_counts_are_updated),
        cmocka_unit_test(a_log_that_is_refused_memory_stops_all_freeing_until_a_recount),
        cmocka_unit_test(the_check_notices_either_half_of_the_barrier_missing),
        cmocka_unit_test(a_link_of_the_pending_list_that_a_pause_makes_is_remembered),
        cmocka_unit_test(an_allocation_succeeds_in_a_widened_heap_although_a_census_has_become_due),
#endif
    };
    return cmocka_run_group_tests(tests, make_counted_heap, NULL);
}
