/* Starting the VM's own threads. Two drivers of one concurrent cycle would wait for each other for good. */
#include "../support/unit.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <pthread.h>
#include <sched.h>

#define ASKERS 8
#define ROUNDS 200

static SpawnState states[ROUNDS];
static int started;

static void count_start(UNUSED Thread *t, UNUSED void *unused) { __atomic_add_fetch(&started, 1, __ATOMIC_RELAXED); }

static void *ask(UNUSED void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        do thread_spawn_once(&states[round], "once", 256 * KB, count_start);
        while (LOAD_ACQUIRE(states[round]) != SPAWN_DONE);
    }
    return NULL;
}

TEST(a_thread_that_many_ask_for_starts_once) {
    pthread_t askers[ASKERS];
    for (int i = 0; i < ASKERS; i++) assert_int_equal(pthread_create(&askers[i], NULL, ask, NULL), 0);
    for (int i = 0; i < ASKERS; i++) pthread_join(askers[i], NULL);
    while (LOAD_ACQUIRE(threads)) sched_yield();
    assert_int_equal(started, ROUNDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_thread_that_many_ask_for_starts_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
