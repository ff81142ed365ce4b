#include "runtime/virtual_thread.h"

#include "base/os.h"
#include "heap/roots.h"
#include "model/bindings.h"
#include "runtime/monitor.h"
#include "runtime/named_fields.h"
#include "runtime/park.h"

/* From java.lang.VirtualThread of JDK 25. */
enum {
    NEW = 0,
    RUNNING = 2,
    PARKED = 4,
    PINNED = 5,
    TIMED_PARKED = 7,
    TIMED_PINNED = 8,
    BLOCKING = 12,
    BLOCKED = 13,
    WAITING = 15,
    WAIT = 16,
    TIMED_WAITING = 17,
    TIMED_WAIT = 18,
    TERMINATED = 99,
    SUSPENDED = 1 << 8, /* A bit beside any other. */
};

static struct {
    UnblockedLock lock;
    Ref *first;
    Thread *taker;
    bool wants_recheck; /* Set until the taker has begun one. */
} unblocked;

static int32_t *state_of(const Object *thread) { return &BOUND_FIELD(thread, int32_t, VirtualThread_state); }
static void set_state(Object *thread, int32_t state) { __atomic_store_n(state_of(thread), state, __ATOMIC_SEQ_CST); }

static void set_notified(Object *thread, bool is_notified) {
    __atomic_store_n(&BOUND_FIELD(thread, bool, VirtualThread_notified), is_notified, __ATOMIC_SEQ_CST);
}

Object *virtual_thread_continuation(const Object *object) {
    const Class *type = object_class(object);
    return type->name == SYMBOL("java/lang/VirtualThread") && type->loader == boot_loader
               ? BOUND_REF(object, VirtualThread_cont)
               : NULL;
}

Thread *virtual_thread_carrier(const Object *thread) {
    return java_thread_record(TRY(BOUND_REF(thread, VirtualThread_carrierThread)));
}

ThreadStatus virtual_thread_status(const Object *thread) {
    switch (LOAD_ACQUIRE(*state_of(thread)) & ~SUSPENDED) {
    case NEW: return STATUS_NEW;
    case PARKED:
    case PINNED: return STATUS_PARKED;
    case TIMED_PARKED:
    case TIMED_PINNED: return STATUS_PARKED_TIMED;
    case BLOCKING:
    case BLOCKED: return STATUS_BLOCKED;
    case WAIT: return STATUS_IN_WAIT;
    case TIMED_WAIT: return STATUS_IN_TIMED_WAIT;
    case TERMINATED: return STATUS_TERMINATED;
    default: return STATUS_RUNNABLE;
    }
}

bool virtual_thread_carries_monitors(const Thread *t) {
    return binding_exists(VirtualThread_onWaitingList) && t->current != t->object;
}

bool virtual_thread_can_unmount(const Thread *t) {
    return virtual_thread_carries_monitors(t) && LOAD_WHOLE(*state_of(ref_decode(t->current))) == RUNNING;
}

void virtual_thread_set_blocking(Object *thread) { set_state(thread, BLOCKING); }

void virtual_thread_set_waiting(Object *thread, int64_t millis) {
    set_notified(thread, false);
    BOUND_FIELD(thread, int64_t, VirtualThread_timeout) = millis;
    set_state(thread, millis ? TIMED_WAITING : WAITING);
}

/* In any other state, the JDK has yet to look at `notified`, or is running the thread anyway. */
void virtual_thread_notify(Object *thread) {
    set_notified(thread, true);
    int32_t state = __atomic_load_n(state_of(thread), __ATOMIC_SEQ_CST);
    if (state == WAIT || state == TIMED_WAIT) __sync_bool_compare_and_swap(state_of(thread), state, BLOCKED);
}

/* The caller holds the lock. */
static Object *replace_first(const Object *thread) {
    if (!unblocked.first) unblocked.first = root_add(&permanent_roots, NULL);
    Object *first = root_get(unblocked.first);
    root_store(unblocked.first, thread);
    return first;
}

void virtual_thread_unblock(Object *thread) {
    if (!__sync_bool_compare_and_swap(&BOUND_FIELD(thread, bool, VirtualThread_onWaitingList), false, true)) return;
    lock_acquire(&unblocked.lock);
    object_store_ref(thread, bound_offset(thread, VirtualThread_next), replace_first(thread));
    Thread *taker = LOAD_ORDERED_BY(unblocked.lock, unblocked.taker);
    lock_release(&unblocked.lock);
    if (taker) thread_signal(taker, SIGNAL_MONITOR);
}

void virtual_threads_ask_for_recheck(void) {
    FULL_FENCE(); /* The taker clears the request before it looks at the monitors. */
    if (LOAD_ORDERED_BY(virtual_threads_take_unblocked, unblocked.wants_recheck)) return;
    __atomic_store_n(&unblocked.wants_recheck, true, __ATOMIC_SEQ_CST);
    Thread *taker = __atomic_load_n(&unblocked.taker, __ATOMIC_SEQ_CST);
    if (taker) thread_signal(taker, SIGNAL_MONITOR);
}

Object *virtual_threads_take_unblocked(Thread *t) {
    static int64_t next_recheck = NO_DEADLINE;
    __atomic_store_n(&unblocked.taker, t, __ATOMIC_SEQ_CST);
    for (;;) {
        if (next_recheck == NO_DEADLINE ? LOAD_ACQUIRE(unblocked.wants_recheck) : os_nanos() >= next_recheck) {
            __atomic_store_n(&unblocked.wants_recheck, false, __ATOMIC_SEQ_CST);
            FULL_FENCE();
            next_recheck = monitors_recheck(t);
        }
        lock_acquire(&unblocked.lock);
        Object *first = replace_first(NULL);
        lock_release(&unblocked.lock);
        if (first) return first;
        thread_await(t, SIGNAL_MONITOR, next_recheck);
    }
}
