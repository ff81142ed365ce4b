/* The collector's shared parts on random graphs of hand-made objects, with no Java code. */
#include "../support/random.h"
#include "../support/unit.h"

#include "base/flags.h"
#include "base/ledger.h"
#include "gc/compact.h"
#include "gc/evacuate.h"
#include "gc/free_lists.h"
#include "gc/mark.h"
#include "gc/remember.h"
#include "gc/verify.h"
#include "gc/workers.h"
#include "heap/allocate.h"
#include "heap/bitmap.h"
#include "heap/roots.h"
#include "heap/satb.h"
#include "model/well_known.h"

#include <pthread.h>

#define HEAP_BYTES (64 * MB)
#define ROOT_COUNT 64
#define OBJECT_COUNT 40000
#define LARGE_LENGTH 70000
#define COMB_LINKS 600
#define LEFT 8
#define RIGHT 12

static Class *pair_class, *array_class, *bytes_class;
static Ref *roots[ROOT_COUNT];
static Random dice;
static uint32_t last_id, next_region;

static Class *class_like(Class model) {
    static Lifetime lifetime;
    Class *type = metaspace_take(metaspace_chunk_bytes(sizeof(Class)));
    *type = model;
    type->lifetime = &lifetime;
    return type;
}

static int make_heap(UNUSED void **state) {
    static const uint32_t pair_offsets[] = {LEFT, RIGHT};
    pair_class = class_like((Class){.instance_bytes = 16, .ref_count = 2, .ref_offsets = pair_offsets});
    array_class = class_like((Class){.shape = SHAPE_REF_ARRAY, .element_shift = 2});
    bytes_class = class_like((Class){.shape = SHAPE_PRIMITIVE_ARRAY});
    heap.capacity = heap.budget[POOL_EDEN] = heap.budget[POOL_OLD] = HEAP_BYTES;
    heap.budget[POOL_SURVIVOR] = MB;
    dice = random_seeded(1);
    current_thread = os_allocate(sizeof(Thread));
    if (!regions_reserve(HEAP_BYTES)) return 1;
    for (int i = 0; i < ROOT_COUNT; i++) roots[i] = root_add(&permanent_roots, NULL);
    return 0;
}

/* Its identity hash is its name. */
static Object *make(const Class *type, int32_t length) {
    size_t bytes = type == pair_class ? type->instance_bytes : array_bytes(type->element_shift, length);
    Object *object = heap_try_allocate(bytes);
    assert_non_null(object);
    memset(object, 0, bytes);
    *object = (Object){meta_ref(type), ++last_id};
    if (type != pair_class) FIELD(object, int32_t, ARRAY_LENGTH_OFFSET) = length;
    if (type == bytes_class) memset(ARRAY_DATA(object, char), (int)last_id, (size_t)length);
    return object;
}

static uint32_t slot_count(const Object *object) {
    const Class *type = object_class(object);
    return type == array_class ? (uint32_t)array_length(object) : type->ref_count;
}

static Ref *slot_at(Object *object, uint32_t index) {
    return (object_class(object) == array_class ? ARRAY_DATA(object, Ref) : &FIELD(object, Ref, LEFT)) + index;
}

static Object *random_object(void) {
    Object *object = root_get(roots[random_below(&dice, ROOT_COUNT)]);
    for (uint32_t steps = random_below(&dice, 12); steps > 0 && object && slot_count(object); steps--)
        object = ref_decode(*slot_at(object, random_below(&dice, slot_count(object)))) ?: object;
    return object;
}

/* Hangs new objects from old ones and the other way round, which also leaves garbage. */
static void grow_graph(void) {
    for (int i = 0; i < ROOT_COUNT; i++)
        if (!*roots[i] || random_below(&dice, 8) == 0) root_store(roots[i], make(array_class, i ? 600 : LARGE_LENGTH));
    for (int i = 0; i < OBJECT_COUNT; i++) {
        int32_t length = i % 10000 == 0 ? 3 * LARGE_LENGTH : (int32_t)random_below(&dice, 300);
        Object *object = i % 4 ? make(pair_class, 0) : make(bytes_class, length), *holder = random_object();
        if (slot_count(object)) heap_store(slot_at(object, 0), ref_encode(random_object()));
        if (slot_count(holder))
            heap_store(slot_at(holder, random_below(&dice, slot_count(holder))), ref_encode(object));
    }
    heap_close_eden();
}

/* Depends on the graph's shape and contents, and not on where it lies. Two copies of one object are a failure. */
static uint64_t graph_digest(void) {
    Object **seen = os_allocate((last_id + 1) * sizeof(Object *));
    WorkStack work = {0};
    uint64_t digest = 0;
    for (int i = 0; i < ROOT_COUNT; i++) work_push(&work, *roots[i]);
    while (!work_is_empty(&work)) {
        Object *object = ref_decode((Ref) * --work.top);
        digest = digest * 31 + (object ? object->hash : 0);
        if (!object || seen[object->hash] == object) continue;
        assert_null(seen[object->hash]);
        seen[object->hash] = object;
        for (uint32_t i = 0; i < slot_count(object); i++) work_push(&work, *slot_at(object, i));
        if (object_class(object) == bytes_class && array_length(object))
            digest += ARRAY_DATA(object, uint8_t)[array_length(object) - 1];
    }
    os_free(work.base);
    os_free(seen);
    return digest;
}

static void assert_unchanged(uint64_t digest) {
    verify_heap("after", "of a test");
    verify_poison_free_regions();
    assert_int_equal(graph_digest(), digest);
}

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

static void refuse_all_memory(bool refuses) {
    flags.RefuseMemoryAt = refuses;
    flags.RefuseMemoryFor = INT64_MAX;
    ledger_set_limit(refuses ? 64 * GB : 0);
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
