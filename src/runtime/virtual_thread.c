#include "runtime/virtual_thread.h"

#include "heap/roots.h"
#include "runtime/named_fields.h"
#include "runtime/park.h"

/* From java.lang.VirtualThread. */
enum { RUNNING = 2, BLOCKING = 12, BLOCKED = 13, WAITING = 15, WAIT = 16, TIMED_WAITING = 17, TIMED_WAIT = 18 };

static struct {
    UnblockedLock lock;
    Ref *first;
    Thread *taker;
} unblocked;

static int32_t *state_of(const Object *thread) { return &NAMED_FIELD(thread, int32_t, "state"); }
static void set_state(Object *thread, int32_t state) { __atomic_store_n(state_of(thread), state, __ATOMIC_SEQ_CST); }

static void set_notified(Object *thread, bool is_notified) {
    __atomic_store_n(&NAMED_FIELD(thread, bool, "notified"), is_notified, __ATOMIC_SEQ_CST);
}

Object *virtual_thread_continuation(const Object *object) {
    const Class *type = object_class(object);
    return type->name == SYMBOL("java/lang/VirtualThread") && type->loader == boot_loader ? NAMED_REF(object, "cont")
                                                                                          : NULL;
}

bool virtual_thread_carries_monitors(const Thread *t) {
    static enum { UNKNOWN, HAS_PROTOCOL, LACKS_PROTOCOL } jdk;
    if (t->current == t->object) return false;
    if (LOAD_RELAXED(jdk) == UNKNOWN) {
        const Field *field = class_declared_field(object_class(ref_decode(t->current)), SYMBOL("onWaitingList"), NULL);
        STORE_RELAXED(jdk, field ? HAS_PROTOCOL : LACKS_PROTOCOL);
    }
    return LOAD_RELAXED(jdk) == HAS_PROTOCOL;
}

bool virtual_thread_can_unmount(const Thread *t) {
    return virtual_thread_carries_monitors(t) && LOAD_RELAXED(*state_of(ref_decode(t->current))) == RUNNING;
}

void virtual_thread_set_blocking(Object *thread) { set_state(thread, BLOCKING); }

void virtual_thread_set_waiting(Object *thread, int64_t millis) {
    set_notified(thread, false);
    NAMED_FIELD(thread, int64_t, "timeout") = millis;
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
    if (!__sync_bool_compare_and_swap(&NAMED_FIELD(thread, bool, "onWaitingList"), false, true)) return;
    lock_acquire(&unblocked.lock);
    object_store_ref(thread, OFFSET_OF(thread, "next"), replace_first(thread));
    Thread *taker = unblocked.taker;
    lock_release(&unblocked.lock);
    if (taker) thread_signal(taker, SIGNAL_MONITOR);
}

Object *virtual_threads_take_unblocked(Thread *t) {
    for (;;) {
        lock_acquire(&unblocked.lock);
        unblocked.taker = t;
        Object *first = replace_first(NULL);
        lock_release(&unblocked.lock);
        if (first) return first;
        thread_await(t, SIGNAL_MONITOR, NO_DEADLINE);
    }
}
