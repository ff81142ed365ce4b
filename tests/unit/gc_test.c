/* The collector's shared parts on random graphs of hand-made objects, with no Java code. */
#include "../support/heap_model.h"

#define COMB_LINKS 600

static uint32_t next_region;

static Evacuation checked_evacuation(int workers, size_t old_limit) {
    uint64_t digest = graph_digest();
    Evacuation result =
        evacuate(&(EvacuationPlan){workers_hire(workers), .tenuring_threshold = 2, .old_limit = old_limit});
    assert_unchanged(digest);
    return result;
}

static void checked_compaction(int workers) {
    uint64_t digest = graph_digest();
    heap_close_old();
    evacuate_close_old();
    free_lists_clear();
    compact(&(CompactionPlan){workers_hire(workers), .is_thorough = true});
    assert_unchanged(digest);
}

TEST(any_number_of_workers_keeps_the_graph) {
    for (int workers = 1; workers <= 8; workers *= 2) {
        for (int round = 0; round < 3; round++) {
            grow_graph();
            assert_false(checked_evacuation(workers, HEAP_BYTES).has_failed);
        }
        grow_graph();
        size_t before = heap_used_bytes();
        checked_compaction(workers);
        assert_true(heap_used_bytes() < before);
    }
}

TEST(an_evacuation_without_room_keeps_the_graph) {
    heap.budget[POOL_SURVIVOR] = 64 * KB;
    for (int workers = 1; workers <= 4; workers *= 4) {
        grow_graph();
        assert_true(checked_evacuation(workers, heap.used[POOL_OLD] + 100 * KB).has_failed);
    }
    heap.budget[POOL_SURVIVOR] = MB;
    checked_compaction(1);
}

static void remember_some(UNUSED int worker) {
    for (RegionId id; (id = workers_claim(&next_region, 1)) < heap.end;) remember_region_if_needed(id);
}

TEST(old_regions_are_evacuated_with_or_without_room) {
    for (int has_room = 0; has_room <= 1; has_room++) {
        grow_graph();
        checked_compaction(1);
        VECTOR(RegionId) chosen = {0};
        FOR_EACH_REGION(id, REGION_OLD) {
            if (id % 2 || (region_traits[id] & REGION_LARGE)) continue;
            region_traits[id] |= REGION_TRACKED;
            VECTOR_PUSH(&chosen, id);
        }
        assert_true(chosen.count > 1);
        remember_begin_rebuilding();
        while (!remember_roots_step()) continue;
        next_region = heap.first;
        workers_run(workers_hire(4), remember_some);
        grow_graph();
        uint64_t digest = graph_digest();
        Evacuation result = evacuate(
            &(EvacuationPlan){4, 2, has_room ? HEAP_BYTES : 0, chosen.items, .old_region_count = chosen.count});
        assert_unchanged(digest);
        assert_int_equal(result.has_failed, !has_room);
        assert_int_equal(region_traits[chosen.items[0]], has_room ? 0 : REGION_OLD);
        VECTOR_FREE(&chosen);
    }
}

static void begin_satb_marking(void) {
    FOR_EACH_REGION(id, REGION_OLD) region_traits[id] |= REGION_MARKING;
    mark_begin(MARK_ORDINARY);
    card_table[SATB_CARD] = true;
}

/* Like a remark pause. The heap check that follows fails if an object that is still reachable was not marked. */
static void end_satb_marking(void) {
    card_table[SATB_CARD] = false;
    satb_flush(current_thread);
    mark_roots_again();
    mark_trace(1, NULL);
    mark_end();
    FOR_EACH_REGION(id, REGION_MARKING) {
        region_traits[id] &= ~REGION_MARKING;
        for (size_t card = region_first_card(id); card < region_first_card(id + 1); card++)
            heap.starts[card] &= heap.marks[card];
    }
    regions_clear_table(heap.marks, sizeof(uint64_t));
}

/* Moves children to where the marking will not look: an array that is newer than the snapshot. */
static void hide_objects(Ref *hideout, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        Object *holder = random_object();
        if (!slot_count(holder)) continue;
        Ref *slot = slot_at(holder, random_below(&dice, slot_count(holder)));
        heap_store(&hideout[i], *slot);
        heap_store(slot, 0);
    }
}

static void *mark_concurrently(void *workers) {
    mark_trace(*(int *)workers, NULL);
    return NULL;
}

TEST(a_concurrent_marking_finds_what_is_moved_behind_it) {
    for (int workers = 1; workers <= 4; workers *= 4) {
        grow_graph();
        checked_compaction(workers);
        begin_satb_marking();
        Object *hideout = make(array_class, OBJECT_COUNT);
        heap_close_eden();
        hide_objects(slot_at(hideout, 0), OBJECT_COUNT / 4);
        pthread_t marker;
        assert_int_equal(pthread_create(&marker, NULL, mark_concurrently, &workers), 0);
        hide_objects(slot_at(hideout, OBJECT_COUNT / 4), OBJECT_COUNT / 4 * 3);
        pthread_join(marker, NULL);
        root_store(roots[1], hideout);
        uint64_t digest = graph_digest();
        end_satb_marking();
        assert_unchanged(digest);
    }
}

/* Twice, since what one marking has recorded must not count for the next. */
TEST(a_marking_that_lags_is_not_flooded_with_repeats) {
    for (int round = 0; round < 2; round++) {
        grow_graph();
        checked_compaction(1);
        begin_satb_marking();
        Object *hideout = make(array_class, OBJECT_COUNT);
        heap_close_eden();
        Ref unmarked = 0;
        while (!unmarked || bitmap_test(heap.marks, unmarked)) unmarked = ref_encode(random_object());
        size_t before = os_allocated_bytes();
        for (size_t i = 0; i < 16 * MB / sizeof(Ref); i++) barrier_keep_alive(unmarked);
        assert_true(os_allocated_bytes() < before + 8 * MB);
        hide_objects(slot_at(hideout, 0), OBJECT_COUNT);
        root_store(roots[2 + round], hideout);
        uint64_t digest = graph_digest();
        end_satb_marking();
        assert_unchanged(digest);
    }
}

/* A list that leaves each link's other children on the work stack, until its end is reached. */
static void grow_comb(void) {
    root_store(roots[2], NULL);
    for (int link = 0; link < COMB_LINKS; link++) {
        Object *array = make(array_class, link % 2 ? 100 : 700);
        heap_store(slot_at(array, 0), *roots[2]);
        for (uint32_t i = 1; i < slot_count(array); i++) {
            Object *pair = make(pair_class, 0);
            heap_store(slot_at(pair, 0), ref_encode(make(bytes_class, 1)));
            heap_store(slot_at(array, i), ref_encode(pair));
        }
        root_store(roots[2], array);
    }
    heap_close_eden();
}

TEST(a_trace_needs_no_memory_for_its_work) {
    for (int workers = 1; workers <= 4; workers *= 4) {
        grow_comb();
        refuse_all_memory(true);
        checked_evacuation(workers, HEAP_BYTES);
        checked_evacuation(workers, 0);
        checked_compaction(workers);
        begin_satb_marking();
        refuse_all_memory(false);
        Object *hideout = make(array_class, OBJECT_COUNT);
        heap_close_eden();
        refuse_all_memory(true);
        size_t before = os_allocated_bytes();
        hide_objects(slot_at(hideout, 0), OBJECT_COUNT / 100);
        assert_true(satb_was_refused());
        mark_trace(workers_hire(workers), NULL);
        assert_true(os_allocated_bytes() < before + 256 * KB);
        root_store(roots[1], hideout);
        uint64_t digest = graph_digest();
        end_satb_marking();
        assert_unchanged(digest);
        refuse_all_memory(false);
    }
    root_store(roots[2], NULL);
}

TEST(a_pinned_object_never_moves) {
    grow_graph();
    Object *pinned = make(bytes_class, 100);
    heap_close_eden();
    root_store(roots[1], pinned);
    heap_pin(pinned);
    checked_evacuation(2, HEAP_BYTES);
    checked_compaction(2);
    compact_regions();
    assert_ptr_equal(root_get(roots[1]), pinned);
    heap_unpin(pinned);
    root_store(roots[1], NULL);
}

TEST(compacting_regions_leaves_the_free_ones_in_one_run) {
    make(bytes_class, 8 * MB);
    root_store(roots[1], make(bytes_class, 8 * MB));
    heap_close_eden();
    checked_compaction(1);
    uint64_t digest = graph_digest();
    RegionId used = 0, last = 0;
    FOR_EACH_REGION(id, REGION_OLD) used++, last = id;
    assert_true(last >= heap.first + used);
    compact_regions();
    assert_unchanged(digest);
    assert_int_equal(region_take_run(HEAP_BYTES, REGION_YOUNG), heap.first + used);
    region_free(heap.first + used);
}

TEST(promotion_fills_holes_before_it_takes_regions) {
    grow_graph();
    checked_compaction(1);
    /* Stands in for a concurrent marking that finds a region's worth of pairs dead, but for every 100th. */
    flags.PretenureSizeThreshold = 1;
    Object *first = make(pair_class, 0);
    RegionId id = region_at(first);
    while (regions[id].top < REGION_BYTES) {
        Ref ref = ref_encode(make(pair_class, 0));
        if (last_id % 100) heap.starts[ref / 64] &= ~bitmap_bit(ref);
    }
    flags.PretenureSizeThreshold = 0;
    free_lists_sweep(id);
    assert_true(free_lists_bytes() > REGION_BYTES / 100 * 98);
    heap.budget[POOL_SURVIVOR] = 0;
    /* During a marking, so that what goes into the holes must count as live. */
    heap_close_old();
    begin_satb_marking();
    grow_graph();
    checked_evacuation(1, HEAP_BYTES);
    assert_true(free_lists_bytes() < REGION_BYTES / 10);
    uint64_t digest = graph_digest();
    end_satb_marking();
    assert_unchanged(digest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_workers_keeps_the_graph),
        cmocka_unit_test(an_evacuation_without_room_keeps_the_graph),
        cmocka_unit_test(old_regions_are_evacuated_with_or_without_room),
        cmocka_unit_test(a_concurrent_marking_finds_what_is_moved_behind_it),
        cmocka_unit_test(a_marking_that_lags_is_not_flooded_with_repeats),
        cmocka_unit_test(a_trace_needs_no_memory_for_its_work),
        cmocka_unit_test(a_pinned_object_never_moves),
        cmocka_unit_test(compacting_regions_leaves_the_free_ones_in_one_run),
        cmocka_unit_test(promotion_fills_holes_before_it_takes_regions),
    };
    return cmocka_run_group_tests(tests, make_heap, NULL);
}
