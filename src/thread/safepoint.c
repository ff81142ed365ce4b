/* A safepoint stops all threads at places where the VM knows which of their slots hold references.
 *
 * The thread that wants one, the coordinator, takes the world lock, makes `epoch` odd, and sets every other thread's
 * `poll_limit` to POLL_REQUESTED. Running code compares against that limit at calls and in loops, so each running
 * thread soon calls safepoint_block, declares itself safe and sleeps on the epoch. A thread that is blocked or in
 * native code is in a safe region, and the coordinator need not wait for it.
 *
 * The hard case is a thread that leaves its safe region just then. It stores its state and then reads its limit,
 * while the coordinator stores the limit and then reads the state, each with a full fence in between. So at least
 * one of them sees the other's store: either the thread stops itself, or the coordinator waits for it.
 *
 * To end the safepoint, the coordinator restores the limits, makes the epoch even and wakes the sleepers.
 *
 * All this concerns only the threads that are awake. A dormant one stays asked to poll: see thread/roster.h.
 *
 * The relaxed flags change only while their thread is stopped, so the epoch orders them.
 *
 * A handshake does the same to one thread, which it names in `handshaken`. The epoch stays even. */
#include "thread/safepoint.h"

#include "arch/spin.h"
#include "base/events.h"
#include "base/os.h"
#include "heap/field_log.h"
#include "heap/store_alarm.h"
#include "thread/gate.h"
#include "thread/remote_fence.h"
#include "thread/roster.h"

#include <limits.h>
#include <sched.h>

#define SPINS_BEFORE_SLEEP 100
/* safe_region_enter has no fence, so a thread may turn safe without seeing the request, and wake nobody. */
#define RECHECK_NANOS 200000

Thread *threads;

static WorldLock world_lock;   /* Guards `threads`. The coordinator holds it for the whole safepoint. */
static uint32_t epoch;         /* Odd from the request to the end of a safepoint; stopped threads sleep on it. */
static uint32_t stopped_count; /* Threads inside safepoint_block. */
static uint32_t coordinator_sleeps;
static bool is_active;
static Thread *abandoner, *handshaken;
static SafepointEnding times;
static __thread int gates_held;

void threads_add(Thread *t) {
    LOCK_SCOPE(&world_lock);
    t->next = threads;
    if (threads) threads->previous = t;
    threads = t;
    roster_add(t);
}

void threads_remove(Thread *t) {
    LOCK_SCOPE(&world_lock);
    *(t->previous ? &t->previous->next : &threads) = t->next;
    if (t->next) t->next->previous = t->previous;
    roster_remove(t);
    field_log_leave(t);
}

static void restore_poll_limit(Thread *thread) {
    bool must_poll =
        LOAD_ORDERED_BY(await_safe, thread->is_suspended) || LOAD_ORDERED_BY(await_safe, thread->stop_exception);
    STORE_RELEASE(thread->poll_limit, must_poll ? POLL_REQUESTED : LOAD_ORDERED_BY(await_safe, thread->stack_granted));
}

static void run_with_world_lock(Thread *t) {
    lock_acquire(&world_lock);
    STORE_ORDERED_BY(world_lock, t->state, THREAD_RUNNING);
    if (!t->is_dormant) return;
    roster_wake(t);
    restore_poll_limit(t);
}

void threads_hold(Thread *t) {
    safe_region_enter(t);
    run_with_world_lock(t);
}

void threads_release(void) { lock_release(&world_lock); }

void safepoint_notify_safe(UNUSED Thread *t) {
    if (__atomic_exchange_n(&coordinator_sleeps, 0, __ATOMIC_SEQ_CST)) os_futex_wake(&coordinator_sleeps, 1);
}

static uint32_t current_epoch(void) { return __atomic_load_n(&epoch, __ATOMIC_SEQ_CST); }

static bool is_asked_to_stop(const Thread *t, uint32_t at_epoch) {
    return (at_epoch & 1) || __atomic_load_n(&handshaken, __ATOMIC_SEQ_CST) == t;
}

static bool must_wait(const Thread *t, uint32_t at_epoch) {
    return is_asked_to_stop(t, at_epoch) || (LOAD_ORDERED_BY(current_epoch, t->is_suspended) && !gates_held);
}

static void wait_while_asked(Thread *t) {
    __atomic_add_fetch(&stopped_count, 1, __ATOMIC_SEQ_CST); /* Pairs with the epoch's change in safepoint_end. */
    STORE_RELEASE(t->state, THREAD_SAFE);
    safepoint_notify_safe(t);
    for (uint32_t seen; must_wait(t, seen = current_epoch());) os_futex_wait(&epoch, seen, -1);
    __atomic_exchange_n(&t->state, THREAD_RUNNING, __ATOMIC_SEQ_CST);
    __atomic_sub_fetch(&stopped_count, 1, __ATOMIC_SEQ_CST);
}

/* True if the card barrier has asked for this poll. */
static bool report_cards(Thread *t) {
    TRY(t->unreported_cards >= CARDS_PER_REPORT);
    store_alarm_add_cards(t->unreported_cards);
    t->unreported_cards = 0;
    return true;
}

/* No coordinator waits for a dormant thread, and any safepoint may make one dormant or wake it. So a thread may go on
 * only if it has seen itself awake between two readings of the same even epoch. */
void safepoint_block(Thread *t) {
    if (safepoint_is_abandoned_by(t)) safepoint_end_if_abandoned();
    for (;;) {
        uint32_t earlier_epoch = current_epoch();
        bool was_dormant = LOAD_ACQUIRE(t->is_dormant);
        if (must_wait(t, earlier_epoch)) {
            wait_while_asked(t);
        } else if (was_dormant ? roster_try_wake(t) : current_epoch() == earlier_epoch) {
            if (!was_dormant && !report_cards(t)) return;
            restore_poll_limit(t);
            FULL_FENCE(); /* A request that this has wiped out is seen in the next turn. */
        }
    }
}

void safepoint_block_in_java(Thread *t) {
    safepoint_block(t);
    if (!t->stop_exception) return;
    t->exception = t->stop_exception;
    t->stop_exception = 0;
    /* A coordinator changes the epoch first, so a request that this store wipes out is seen by the load after it. */
    __atomic_store_n(&t->poll_limit, t->stack_granted, __ATOMIC_SEQ_CST);
    if (is_asked_to_stop(t, current_epoch())) STORE_RELEASE(t->poll_limit, POLL_REQUESTED);
}

void any_gate_enter(Thread *t, AnyLock gate) {
    for (;;) {
        safe_region_enter(t);
        any_lock_acquire_in_turn(gate);
        gates_held++;
        safe_region_leave(t);
        if (!t->is_suspended || gates_held > 1) return;
        any_gate_leave(gate);
        safepoint_block(t);
    }
}

void any_gate_leave(AnyLock gate) {
    gates_held--;
    any_lock_hand_over(gate);
}

static bool is_safe(const Thread *thread) { return LOAD_ACQUIRE(thread->state) != THREAD_RUNNING; }

/* A thread that has once been seen safe polls before it touches anything, so each needs to be seen only once. */
static void await_safe(const Thread *thread, int *spins_left) {
    while (!is_safe(thread)) {
        if (*spins_left > 0) {
            --*spins_left;
            arch_spin_pause();
            continue;
        }
        __atomic_exchange_n(&coordinator_sleeps, 1, __ATOMIC_SEQ_CST);
        if (!is_safe(thread)) os_futex_wait(&coordinator_sleeps, 1, RECHECK_NANOS);
        STORE_HINT(coordinator_sleeps, 0);
    }
}

void safepoint_begin(Thread *t) {
    safe_region_enter(t);
    /* Without this, a thread that asks for safepoints in a loop would starve those that the last one stopped. */
    if (LOAD_HINT(stopped_count) > 0) sched_yield();
    run_with_world_lock(t);

    times.requested_nanos = os_nanos();
    __atomic_add_fetch(&epoch, 1, __ATOMIC_SEQ_CST);
    roster_freeze(true);
    FOR_EACH_AWAKE (other)
        if (other != t) STORE_RELEASE(other->poll_limit, POLL_REQUESTED);
    remote_fence(); /* Pairs with safe_region_leave. */
    int spins_left = SPINS_BEFORE_SLEEP;
    FOR_EACH_AWAKE (other)
        if (other != t) await_safe(other, &spins_left);
    times.reached_nanos = os_nanos();
    STORE_RELEASE(is_active, true);
}

void safepoint_end(UNUSED Thread *t) {
    EMIT(SAFEPOINT, .safepoint = times);
    STORE_RELEASE(is_active, false);
    FOR_EACH_AWAKE (other) restore_poll_limit(other);
    roster_freeze(false);
    __atomic_add_fetch(&epoch, 1, __ATOMIC_SEQ_CST);
    lock_release(&world_lock);
    if (LOAD_SEQ_CST(stopped_count) > 0) os_futex_wake(&epoch, INT_MAX);
}

void handshake_begin(const Thread *t, Thread *target) {
    if (target == t) return;
    __atomic_store_n(&handshaken, target, __ATOMIC_SEQ_CST);
    roster_wake(target);
    STORE_RELEASE(target->poll_limit, POLL_REQUESTED);
    remote_fence(); /* Pairs with safe_region_leave. */
    await_safe(target, &(int){SPINS_BEFORE_SLEEP});
}

void handshake_end(const Thread *t, Thread *target) {
    if (target == t) return;
    restore_poll_limit(target);
    __atomic_store_n(&handshaken, NULL, __ATOMIC_SEQ_CST);
    __atomic_add_fetch(&epoch, 2, __ATOMIC_SEQ_CST);
    if (LOAD_SEQ_CST(stopped_count) > 0) os_futex_wake(&epoch, INT_MAX);
}

bool safepoint_is_active(void) { return LOAD_ACQUIRE(is_active); }

void safepoint_abandon(Thread *t) {
    STORE_ORDERED_BY(safe_region_enter, t->poll_limit, POLL_REQUESTED);
    safe_region_enter(t);
    lock_disown(&world_lock);
    STORE_RELEASE(abandoner, t);
}

void safepoint_end_if_abandoned(void) {
    Thread *t = __atomic_exchange_n(&abandoner, NULL, __ATOMIC_SEQ_CST);
    if (!t) return;
    lock_adopt(&world_lock);
    safepoint_end(t);
}

bool safepoint_is_abandoned_by(const Thread *t) { return LOAD_WHOLE(abandoner) == t; }
