/* What keeps pauses short, by counts: what a minor pause passes by, and how a program is paced. */
#include "../support/unit.h"

#include "gc/evacuate.h"
#include "gc/pacing.h"
#include "heap/allocate.h"
#include "heap/handles.h"
#include "model/well_known.h"
#include "thread/roster.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <sched.h>
#include <semaphore.h>

#define SLEEPERS 20
#define LONG_LENGTH (4 << 20)

static sem_t alarm_bell;
static int asleep, woken;
static Class *array_class;

static int make_heap(UNUSED void **state) {
    array_class = metaspace_take(metaspace_chunk_bytes(sizeof(Class)));
    *array_class = (Class){.shape = SHAPE_REF_ARRAY, .element_shift = 2};
    heap.capacity = heap.budget[POOL_OLD] = 64 * MB;
    heap.budget[POOL_EDEN] = heap.budget[POOL_SURVIVOR] = MB;
    return !regions_reserve(heap.capacity) || !thread_attach(0) || sem_init(&alarm_bell, 0, 0);
}

static Object *make_array(int32_t length) {
    Object *array = heap_try_allocate(array_bytes(2, length));
    memset(array, 0, array_bytes(2, length));
    array->header = meta_ref(array_class);
    FIELD(array, int32_t, ARRAY_LENGTH_OFFSET) = length;
    return array;
}

static Evacuation minor_pause(void) {
    safepoint_begin(current_thread);
    heap_close_eden();
    Evacuation result = evacuate(&(EvacuationPlan){1, .old_limit = heap.capacity, .makes_dormant = true});
    safepoint_end(current_thread);
    return result;
}

static void sleep_with_an_object(Thread *t, UNUSED void *unused) {
    handle_new(t, make_array(1));
    safe_region_enter(t);
    __atomic_add_fetch(&asleep, 1, __ATOMIC_RELEASE);
    while (sem_wait(&alarm_bell)) continue;
    safe_region_leave(t);
    __atomic_add_fetch(&woken, 1, __ATOMIC_RELEASE);
}

static void ignore_root(UNUSED RefVisitor *self, UNUSED Ref *slot) {}

TEST(a_sleeper_is_visited_until_its_objects_are_old_and_wakes_only_between_safepoints) {
    for (int i = 0; i < SLEEPERS; i++) assert_true(thread_spawn("sleeper", 256 * KB, sleep_with_an_object, NULL));
    while (LOAD_ACQUIRE(asleep) < SLEEPERS) sched_yield();
    assert_int_equal(minor_pause().visited_threads, 1 + SLEEPERS);
    assert_int_equal(minor_pause().visited_threads, 1 + SLEEPERS);
    assert_int_equal(minor_pause().visited_threads, 1);

    int visits = 0;
    roster_begin_round();
    while (roster_visit_next(&(RefVisitor){ignore_root}, NULL)) visits++;
    assert_int_equal(visits, SLEEPERS);

    safepoint_begin(current_thread);
    for (int i = 0; i < SLEEPERS; i++) sem_post(&alarm_bell);
    for (int left = 1; left; sem_getvalue(&alarm_bell, &left)) sched_yield();
    assert_int_equal(LOAD_ACQUIRE(woken), 0);
    assert_int_equal(roster_awake_count(), 1);
    safepoint_end(current_thread);
    while (LOAD_ACQUIRE(woken) < SLEEPERS) sched_yield();
}

TEST(a_long_array_costs_a_pause_only_the_cards_that_hold_something_young) {
    Handle array = handle_new(current_thread, make_array(LONG_LENGTH));
    heap_expect_barriers(handle_get(array));
    assert_in_range(minor_pause().dirty_cards, 1, LONG_LENGTH * sizeof(Ref) / CARD_BYTES / 3);

    Ref *slots = ARRAY_DATA(handle_get(array), Ref);
    for (int i = 0; i < LONG_LENGTH / 2; i++) slots[i] = *array.slot;
    heap_store(&slots[5], ref_encode(make_array(7)));
    heap_copy_many_refs(slots + LONG_LENGTH / 2, slots, LONG_LENGTH / 2);
    assert_int_equal(minor_pause().dirty_cards, 2);
    assert_int_equal(array_length(ref_decode(slots[LONG_LENGTH / 2 + 5])), 7);
    assert_int_equal(minor_pause().dirty_cards, 0);
}

TEST(a_program_naps_in_proportion_to_its_lead_over_the_marking) {
    pacing_begin(1000 * MB, 100 * MB);
    pacing_after_minor(20 * MB, 20 * MB);
    assert_int_equal(pacing_nap_nanos(64 * KB, 0), 0);
    pacing_after_minor(20 * MB, 20 * MB);
    int64_t nap = pacing_nap_nanos(64 * KB, 100 * MB);
    assert_true(nap > 0);
    assert_true(pacing_nap_nanos(64 * KB, 0) > nap);
    assert_int_equal(pacing_nap_nanos(64 * KB, 300 * MB), 0);
    assert_in_range(pacing_nap_nanos(GB, 0), nap, 2 * NANOS_PER_MILLI);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sleeper_is_visited_until_its_objects_are_old_and_wakes_only_between_safepoints),
        cmocka_unit_test(a_long_array_costs_a_pause_only_the_cards_that_hold_something_young),
        cmocka_unit_test(a_program_naps_in_proportion_to_its_lead_over_the_marking),
    };
    return cmocka_run_group_tests(tests, make_heap, NULL);
}
