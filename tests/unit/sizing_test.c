/* How Eden's budget answers to made-up minor pauses, beside 4 GB of old objects. */
#include "../support/unit.h"

#include "base/flags.h"
#include "gc/sizing.h"

static int make_heap(UNUSED void **state) {
    flags.MaxHeapSize = 12 * GB;
    heap.used[POOL_OLD] = 4 * GB;
    return sizing_initialize(false) != NULL;
}

/* The pauses follow each other at once, so they take all of the time. */
static size_t eden_after_pauses(int64_t nanos_per_megabyte) {
    for (int i = 0; i < 50; i++) {
        int64_t nanos = (int64_t)(heap.budget[POOL_EDEN] / MB) * nanos_per_megabyte;
        sizing_after_minor(&(Evacuation){.nanos = NANOS_PER_SECOND, .busy_nanos = nanos}, true);
    }
    return heap.budget[POOL_EDEN] / MB;
}

TEST(without_a_goal_eden_grows_only_while_pauses_are_short_and_does_not_shrink) {
    size_t megabytes = eden_after_pauses(NANOS_PER_MILLI);
    assert_in_range(megabytes, flags.MaxGCPauseMillis / 2, flags.MaxGCPauseMillis);
    assert_int_equal(eden_after_pauses(10LL * NANOS_PER_MILLI), megabytes);
    assert_true(eden_after_pauses(NANOS_PER_MILLI / 10) > 512);
}

static void survive(size_t fresh_bytes, size_t again_bytes) {
    sizing_after_minor(&(Evacuation){.survivors_by_age = {0, fresh_bytes, again_bytes}}, true);
}

TEST(a_small_heap_has_the_short_goal_while_its_survivors_last) {
    sizing_be_frugal();
    flags.MaxGCPauseMillis = 5;
    heap.used[POOL_OLD] = 60 * MB;
    sizing_after_old(60 * MB, 0, 0);
    assert_false(sizing_prefers_compaction());
    size_t bytes = heap.budget[POOL_EDEN] / 7;
    survive(bytes, 0);
    assert_true(sizing_goal_nanos() > 5 * NANOS_PER_MILLI);
    survive(bytes, bytes);
    assert_true(sizing_goal_nanos() == 5 * NANOS_PER_MILLI);
    sizing_after_old(10 * MB, 0, 0);
    assert_true(sizing_prefers_compaction());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_a_goal_eden_grows_only_while_pauses_are_short_and_does_not_shrink),
        cmocka_unit_test(a_small_heap_has_the_short_goal_while_its_survivors_last),
    };
    return cmocka_run_group_tests(tests, make_heap, NULL);
}
