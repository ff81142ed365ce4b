#include "runtime/park.h"

#include "base/os.h"
#include "model/well_known.h"
#include "runtime/exceptions.h"
#include "runtime/java_thread.h"
#include "thread/safepoint.h"

#include <sched.h>
#include <time.h>

#define ASLEEP 0x80000000u /* In Thread.signals: a signal must come with a system call. */

static int64_t deadline_after_nanos(int64_t nanos) {
    int64_t deadline;
    return __builtin_add_overflow(os_nanos(), nanos, &deadline) ? NO_DEADLINE : deadline;
}

int64_t deadline_after_millis(int64_t millis) {
    return millis > INT64_MAX / NANOS_PER_MILLI ? NO_DEADLINE : deadline_after_nanos(millis * NANOS_PER_MILLI);
}

void thread_signal(Thread *target, uint32_t signal) {
    uint32_t old = __atomic_fetch_or(&target->signals, signal, __ATOMIC_SEQ_CST);
    if ((old & ASLEEP) && (old & signal) != signal) os_futex_wake(&target->signals, 1);
}

static uint32_t take_signals(Thread *t, uint32_t signals) {
    return __atomic_fetch_and(&t->signals, ~(signals | ASLEEP), __ATOMIC_SEQ_CST) & signals;
}

uint32_t thread_await(Thread *t, uint32_t signals, int64_t deadline) {
    safe_region_enter(t);
    /* It sleeps even if the deadline has come already: a back-off loop asks for a nanosecond to give up the processor.
     */
    do {
        uint32_t seen = __atomic_or_fetch(&t->signals, ASLEEP, __ATOMIC_SEQ_CST);
        if (seen & signals) break;
        os_futex_wait(&t->signals, seen, deadline == NO_DEADLINE ? -1 : os_nanos_until(deadline) ?: 1);
    } while (deadline == NO_DEADLINE || os_nanos() < deadline);
    uint32_t taken = take_signals(t, signals);
    safe_region_leave(t);
    return taken;
}

bool thread_is_interrupted(const Thread *t) {
    return t->object && LOAD_ACQUIRE(FIELD(java_thread_object(t), bool, offsets.Thread_interrupted));
}

bool thread_take_interrupt(Thread *t) {
    if (!thread_is_interrupted(t)) return false;
    __atomic_store_n(&FIELD(java_thread_object(t), bool, offsets.Thread_interrupted), false, __ATOMIC_SEQ_CST);
    return true;
}

static int64_t wall_clock_millis(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000 + now.tv_nsec / NANOS_PER_MILLI;
}

void park(Thread *t, bool is_absolute, int64_t time) {
    t->waited_count++;
    if (take_signals(t, SIGNAL_PERMIT) || thread_is_interrupted(t) || time < 0) return;
    int64_t deadline = NO_DEADLINE;
    if (is_absolute) {
        int64_t millis = time - wall_clock_millis();
        if (millis <= 0) return;
        deadline = deadline_after_millis(millis);
    } else if (time > 0) {
        deadline = deadline_after_nanos(time);
    }
    java_thread_set_status(t, time ? STATUS_PARKED_TIMED : STATUS_PARKED);
    int64_t start = stall_begin();
    thread_await(t, SIGNAL_PERMIT, deadline);
    java_thread_set_status(t, STATUS_RUNNABLE);
    stall_end((Stall){STALL_PARK, start, .time = time, .is_absolute = is_absolute});
}

void unpark(const Object *thread) {
    Thread *target = thread ? java_thread_record(thread) : NULL;
    if (target) thread_signal(target, SIGNAL_PERMIT);
}

void park_interrupt(const Object *thread) {
    Thread *target = java_thread_record(thread);
    if (target) thread_signal(target, SIGNAL_INTERRUPT | SIGNAL_PERMIT);
}

bool park_sleep(Thread *t, int64_t nanos) {
    if (nanos < 0) return throw_new(t, "java/lang/IllegalArgumentException", "timeout value is negative");
    t->waited_count += !thread_is_interrupted(t);
    if (nanos == 0) {
        safe_region_enter(t);
        sched_yield();
        safe_region_leave(t);
    } else if (!thread_is_interrupted(t)) {
        int64_t start = stall_begin(), deadline = deadline_after_nanos(nanos);
        java_thread_set_status(t, STATUS_SLEEPING);
        while (thread_await(t, SIGNAL_INTERRUPT, deadline) && !thread_is_interrupted(t)) continue;
        java_thread_set_status(t, STATUS_RUNNABLE);
        stall_end((Stall){STALL_SLEEP, start, .time = nanos});
    }
    return !thread_take_interrupt(t) || throw_new(t, "java/lang/InterruptedException", "sleep interrupted");
}
