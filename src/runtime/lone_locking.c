#include "runtime/lone_locking.h"

#include "base/flags.h"
#include "base/os.h"
#include "thread/safepoint.h"

/* The fewest take about ten times as long as the two safepoints. */
#define FEWEST_ATOMIC_LOCKS (1 << 15)
#define MOST_ATOMIC_LOCKS (1 << 24)
#define WORTHWHILE_NANOS (2 * NANOS_PER_MILLI)

bool has_lone_locker;
static int32_t atomic_locks = FEWEST_ATOMIC_LOCKS; /* Between two tries of one thread. */
static int64_t began_nanos;

static void adapt(bool was_worthwhile) {
    int32_t count = LOAD_HINT(atomic_locks);
    STORE_HINT(atomic_locks, was_worthwhile ? MAX(count / 2, FEWEST_ATOMIC_LOCKS) : MIN(count * 2, MOST_ATOMIC_LOCKS));
}

/* At a safepoint. `locker` may be NULL. */
static void choose(const Thread *locker) {
    for (Thread *thread = threads; thread; thread = thread->next) {
        thread->locks_alone = thread == locker;
        thread->atomic_locks_left = 0;
        thread->has_counted_locks = false;
    }
    has_lone_locker = locker != NULL;
}

void lone_locking_end(Thread *t) {
    safepoint_begin(t);
    if (has_lone_locker) {
        choose(NULL);
        adapt(os_nanos() - began_nanos >= WORTHWHILE_NANOS);
    }
    safepoint_end(t);
}

/* The VM's own threads enter no monitors. */
MAY_GC static bool runs_alone(Thread *t) {
    threads_hold(t);
    const Thread *other = threads;
    while (other && (other == t || !LOAD_HINT(other->object) || LOAD_HINT(other->state) != THREAD_RUNNING))
        other = other->next;
    threads_release();
    return !other;
}

MAY_GC static void try_to_begin(Thread *t) {
    if (!runs_alone(t)) return adapt(false);
    safepoint_begin(t);
    choose(t);
    began_nanos = os_nanos();
    safepoint_end(t);
}

/* Under stress the count stays empty, so that each entry comes to the VM, where a virtual thread can unmount. */
void lone_locking_consider(Thread *t) {
    if (t->has_counted_locks && !has_lone_locker) try_to_begin(t);
    bool may_count = may_try_lock(t) && !flags.StressContinuations;
    t->has_counted_locks = may_count;
    t->atomic_locks_left = may_count ? LOAD_HINT(atomic_locks) : 0;
}
