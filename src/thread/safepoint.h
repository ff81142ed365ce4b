/* Safepoints, which stop the world. A running thread polls for them. A thread in a safe region counts as stopped
 * already, and waits when it leaves the region. */
#pragma once

#include "base/weak_memory.h"
#include "model/thread.h"

#define POLL_REQUESTED UINTPTR_MAX

GC_POINT void safepoint_block(Thread *t); /* Waits out the safepoint, if one is asked for, and any suspension. */

MAY_GC static inline void safepoint_poll(Thread *t) {
    if (UNLIKELY(LOAD_RECHECKED_BY(safepoint_block, t->poll_limit) == POLL_REQUESTED)) safepoint_block(t);
}

/* The same where Java code can throw: it leaves pending the exception of a Thread.stop. */
MAY_GC void safepoint_block_in_java(Thread *t);

MAY_GC static inline void safepoint_poll_in_java(Thread *t) {
    if (UNLIKELY(LOAD_RECHECKED_BY(safepoint_block, t->poll_limit) == POLL_REQUESTED)) safepoint_block_in_java(t);
}

void safepoint_notify_safe(Thread *t);

GC_POINT static inline void safe_region_enter_as(Thread *t, ThreadState state) {
    STORE_RELEASE(t->state, state);
    if (UNLIKELY(LOAD_HINT(t->poll_limit) == POLL_REQUESTED)) safepoint_notify_safe(t);
}

MAY_GC static inline void safe_region_enter(Thread *t) { safe_region_enter_as(t, THREAD_SAFE); }

/* The store must be seen before the load; it pairs with the fence in safepoint_begin. */
MAY_GC static inline void safe_region_leave(Thread *t) {
    __atomic_exchange_n(&t->state, THREAD_RUNNING, __ATOMIC_SEQ_CST);
    WEAK_MEMORY_FENCE(__ATOMIC_SEQ_CST); /* The poll's load is relaxed, and could pass the exchange's store. */
    safepoint_poll(t);
    WEAK_MEMORY_FENCE(__ATOMIC_ACQUIRE); /* It pairs with restore_poll_limit, after a pause that was not waited for. */
}

/* The running thread `t` stops all others and does the work itself. Others may get their turn first. No nesting. */
MAY_GC void safepoint_begin(Thread *t);
void safepoint_end(Thread *t);
bool safepoint_is_active(void);
/* `t` goes into a safe region, and leaves the world stopped. That ends when it comes out, or when any thread says so.
 */
MAY_GC void safepoint_abandon(Thread *t);
void safepoint_end_if_abandoned(void);
bool safepoint_is_abandoned_by(const Thread *t);

extern Thread *threads; /* Linked by `next`. It does not change during a safepoint. */

/* These wait until any safepoint has ended, so both the caller and `t` must be in a safe region or not attached. */
void threads_add(Thread *t);
void threads_remove(Thread *t);

/* Keeps the list as it is, and safepoints away, but stops nobody. Until the release, `t` must not poll. */
MAY_GC void threads_hold(Thread *t);
void threads_release(void);

/* A handshake stops one thread, as a safepoint would, while all others run on. The caller is inside threads_hold, and
 * may name itself. It may read the target's stacks until the end. */
void handshake_begin(const Thread *t, Thread *target);
void handshake_end(const Thread *t, Thread *target);
