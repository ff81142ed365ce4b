/* Starting the VM's own threads, and stopping one alone. */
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

/* Until all others have ended. Then the caller leaves too. */
static void detach_last(Thread *t) {
    for (bool is_alone = false; !is_alone; sched_yield()) {
        threads_hold(t);
        is_alone = threads == t && !t->next;
        threads_release();
    }
    thread_detach(t);
}

/* Two drivers of one concurrent cycle would wait for each other for good. */
TEST(a_thread_that_many_ask_for_starts_once) {
    pthread_t askers[ASKERS];
    for (int i = 0; i < ASKERS; i++) assert_int_equal(pthread_create(&askers[i], NULL, ask, NULL), 0);
    for (int i = 0; i < ASKERS; i++) pthread_join(askers[i], NULL);
    detach_last(thread_attach(0));
    assert_int_equal(started, ROUNDS);
}

typedef struct {
    Thread *thread;
    int64_t turns;
    bool must_end;
} Runner;

/* Every other turn it stops by leaving a safe region, and not by a poll. */
static void count_turns(Thread *t, void *argument) {
    Runner *runner = argument;
    STORE_RELEASE(runner->thread, t);
    while (!LOAD_ACQUIRE(runner->must_end)) {
        safepoint_poll(t);
        STORE_RELEASE(runner->turns, runner->turns + 1);
        safe_region_enter(t);
        sched_yield();
        safe_region_leave(t);
        STORE_RELEASE(runner->turns, runner->turns + 1);
    }
}

static void await_turns(const Runner *runner, int count) {
    for (int64_t end = LOAD_ACQUIRE(runner->turns) + count; LOAD_ACQUIRE(runner->turns) < end;) sched_yield();
}

TEST(a_handshake_stops_one_thread_while_another_runs) {
    static Runner runners[2];
    Thread *t = thread_attach(0);
    for (int i = 0; i < 2; i++) {
        assert_true(thread_spawn("runner", 256 * KB, count_turns, &runners[i]));
        await_turns(&runners[i], 1);
    }
    for (int round = 0; round < 10; round++) {
        Runner *stopped = &runners[round % 2], *other = &runners[1 - round % 2];
        threads_hold(t);
        handshake_begin(t, stopped->thread);
        int64_t turns = LOAD_ACQUIRE(stopped->turns);
        await_turns(other, 10);
        assert_int_equal(LOAD_ACQUIRE(stopped->turns), turns);
        handshake_end(t, stopped->thread);
        threads_release();
        await_turns(stopped, 1);
    }
    for (int i = 0; i < 2; i++) STORE_RELEASE(runners[i].must_end, true);
    detach_last(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_thread_that_many_ask_for_starts_once),
                                       cmocka_unit_test(a_handshake_stops_one_thread_while_another_runs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
