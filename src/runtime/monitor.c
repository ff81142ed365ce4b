/* The side table of monitors.
 *
 * A thread that finds an object locked by another spins for a short while. Then it sets HEADER_CONTENDED, joins the
 * object's queue of entrants, and sleeps. That bit makes the owner's inline unlock fail, so the owner comes here and
 * wakes an entrant. The lock is not handed over: the woken thread competes for it again, and goes to the front of
 * the queue if it loses. Object.wait unlocks and joins a second queue, from which notify moves a thread to the
 * entrants.
 *
 * - Unlocking wakes one entrant and clears HEADER_CONTENDED, so the owner can lock again at full speed until that
 *   thread runs. If more are queued, the woken thread has the duty to set the bit again.
 * - A waiting thread keeps its lock stack as it is; `blocked_on` says that it is not the owner.
 * - A suspended thread is never queued to enter, since it could not do that duty.
 * - Only running threads look at the table, so the references that they compare do not move. */
#include "runtime/monitor.h"

#include "arch/spin.h"
#include "base/os.h"
#include "runtime/exceptions.h"
#include "runtime/java_thread.h"
#include "runtime/objects.h"
#include "runtime/park.h"
#include "thread/safepoint.h"

#define BUCKET_COUNT 256
#define LEAST_SPINS 16
#define MOST_SPINS 512
#define MOST_ENTRIES_SEARCHED 32 /* Of a lock stack; older ones are found through its index. */

typedef enum { WAITING, ENTERING, WOKEN, WOKEN_WITH_DUTY } WaiterState;

/* Lies on its thread's native stack, in a ring. */
typedef struct Waiter {
    struct Waiter *next, *previous;
    Thread *thread;
    uint32_t state;
} Waiter;

/* The threads of one object; at least one. */
typedef struct Queue {
    struct Queue *next;
    Waiter *entering, *waiting;
} Queue;

typedef struct {
    MonitorBucketLock lock; /* Guards the queues and their waiters. */
    Queue *queues;
} Bucket;

static Bucket buckets[BUCKET_COUNT];

static Bucket *bucket_of(Thread *t, Object *object) {
    return &buckets[(uint32_t)object_identity_hash(t, object) % BUCKET_COUNT];
}

static void ring_add(Waiter **ring, Waiter *waiter, bool at_front) {
    Waiter *first = *ring;
    waiter->next = first ? first : waiter;
    waiter->previous = first ? first->previous : waiter;
    waiter->next->previous = waiter->previous->next = waiter;
    if (!first || at_front) *ring = waiter;
}

static void ring_remove(Waiter **ring, Waiter *waiter) {
    waiter->previous->next = waiter->next;
    waiter->next->previous = waiter->previous;
    if (*ring == waiter) *ring = waiter->next == waiter ? NULL : waiter->next;
}

/* The link that leads to the object's queue, or the empty one at the end. */
static Queue **find_queue(Bucket *bucket, const Object *object) {
    Queue **link = &bucket->queues;
    for (Queue *queue; (queue = *link); link = &queue->next)
        if ((queue->entering ? queue->entering : queue->waiting)->thread->blocked_on == ref_encode(object)) break;
    return link;
}

static Queue *ensure_queue(Bucket *bucket, const Object *object) {
    Queue **link = find_queue(bucket, object);
    if (!*link) *link = os_allocate(sizeof(Queue));
    return *link;
}

static void drop_if_empty(Queue **link) {
    Queue *queue = *link;
    if (queue->entering || queue->waiting) return;
    *link = queue->next;
    os_free(queue);
}

static ALWAYS_INLINE bool try_lock(Object *object) {
    uint32_t header = LOAD_RELAXED(object->header);
    return !(header & HEADER_LOCKED) && COMPARE_AND_SET(object->header, header, header | HEADER_LOCKED);
}

static void mark_contended(Object *object) { __atomic_fetch_or(&object->header, HEADER_CONTENDED, __ATOMIC_SEQ_CST); }

/* Looks less and less often, to leave the cache line to the owner. Success earns a longer spin next time. */
static bool spin_for(Thread *t, Object *object) {
    uint32_t budget = MAX(t->spin_budget, LEAST_SPINS);
    for (uint32_t pauses = 4; pauses <= budget; pauses *= 2) {
        for (uint32_t i = 0; i < pauses; i++) arch_spin_pause();
        if (try_lock(object)) {
            t->spin_budget = MIN(budget * 2, MOST_SPINS);
            return true;
        }
    }
    t->spin_budget = budget / 2;
    return false;
}

/* False if the object has been unlocked meanwhile. */
static bool queue_to_enter(Thread *t, Object *object, Waiter *waiter, bool at_front) {
    Bucket *bucket = bucket_of(t, object);
    LOCK_SCOPE(&bucket->lock);
    uint32_t header = LOAD_RELAXED(object->header);
    if (!(header & HEADER_LOCKED) || !COMPARE_AND_SET(object->header, header, header | HEADER_CONTENDED)) return false;
    waiter->state = ENTERING;
    ring_add(&ensure_queue(bucket, object)->entering, waiter, at_front);
    return true;
}

/* Locks t->blocked_on. The waiter is queued to enter, or is WOKEN. */
static MAY_GC void contend(Thread *t, Waiter *waiter) {
    for (bool has_queued = false;;) {
        while (LOAD_ACQUIRE(waiter->state) == ENTERING) {
            has_queued = true;
            java_thread_set_status(t, STATUS_BLOCKED);
            thread_await(t, SIGNAL_MONITOR, NO_DEADLINE);
        }
        Object *object = ref_decode(t->blocked_on);
        if (try_lock(object) || (has_queued && spin_for(t, object))) {
            if (waiter->state == WOKEN_WITH_DUTY) mark_contended(object);
            break;
        }
        if (queue_to_enter(t, object, waiter, has_queued) && !has_queued) t->blocked_count++;
    }
    java_thread_set_status(t, STATUS_RUNNABLE);
}

/* The waiter has left its ring. */
static void wake(Waiter *waiter) {
    Thread *thread = waiter->thread;
    STORE_RELEASE(waiter->state, WOKEN);
    thread_signal(thread, SIGNAL_MONITOR);
}

static NOINLINE void unlock_and_wake(Thread *t, Object *object) {
    Bucket *bucket = bucket_of(t, object);
    Thread *woken = NULL;
    lock_acquire(&bucket->lock);
    __atomic_fetch_and(&object->header, ~(HEADER_LOCKED | HEADER_CONTENDED), __ATOMIC_SEQ_CST);
    Queue **link = find_queue(bucket, object);
    if (*link && (*link)->entering) {
        Waiter *waiter = (*link)->entering;
        ring_remove(&(*link)->entering, waiter);
        WaiterState state = (*link)->entering ? WOKEN_WITH_DUTY : WOKEN;
        drop_if_empty(link);
        woken = waiter->thread;
        STORE_RELEASE(waiter->state, state); /* From here on its stack frame may be gone. */
    }
    lock_release(&bucket->lock);
    if (woken) thread_signal(woken, SIGNAL_MONITOR);
}

void monitor_wake_entrants(Thread *t, Object *object) {
    Bucket *bucket = bucket_of(t, object);
    LOCK_SCOPE(&bucket->lock);
    Queue **link = find_queue(bucket, object);
    if (!*link) return;
    for (Waiter *waiter; (waiter = (*link)->entering);) {
        ring_remove(&(*link)->entering, waiter);
        wake(waiter);
    }
    drop_if_empty(link);
}

static ALWAYS_INLINE void unlock(Thread *t, Object *object) {
    uint32_t header = LOAD_RELAXED(object->header) & ~HEADER_CONTENDED;
    if (UNLIKELY(!COMPARE_AND_SET(object->header, header, header & ~HEADER_LOCKED))) unlock_and_wake(t, object);
}

static HeldLock *newest_entry(const Thread *t, const Object *object) {
    if (!(LOAD_RELAXED(object->header) & HEADER_LOCKED)) return NULL;
    for (HeldLock *held = t->locks_top; held-- > t->locks;)
        if (held->object == ref_encode(object)) return held;
    return NULL;
}

/* Adds the entries that have been pushed since the last time, which lie above all the others. Popping leaves stale keys
 * behind, so the index starts afresh once they are the majority. */
static NOINLINE void index_lock_stack(Thread *t) {
    if (t->lock_index.count > 2 * (size_t)(t->locks_top - t->locks)) thread_drop_lock_index(t);
    for (HeldLock *held = t->locks_top - 1; held >= t->locks && !held->is_indexed; held--) {
        held->is_indexed = true;
        if (!held->is_recursive) table_put(&t->lock_index, ref_decode(held->object), (void *)(held - t->locks + 1));
    }
}

bool monitor_is_held(Thread *t, const Object *object) {
    if (!(LOAD_RELAXED(object->header) & HEADER_LOCKED)) return false;
    ptrdiff_t count = t->locks_top - t->locks;
    if (LIKELY(count <= MOST_ENTRIES_SEARCHED)) return newest_entry(t, object) != NULL;
    index_lock_stack(t);
    ptrdiff_t position = (ptrdiff_t)table_get(&t->lock_index, object);
    return position && position <= count && t->locks[position - 1].object == ref_encode(object);
}

static NOINLINE void grow_lock_stack(Thread *t) {
    size_t count = (size_t)(t->locks_end - t->locks), capacity = 2 * count + 1;
    t->locks = (HeldLock *)os_reallocate(t->locks - 1, (capacity + 1) * sizeof(HeldLock)) + 1;
    t->locks_top = t->locks + count;
    t->locks_end = t->locks + capacity;
}

static NOINLINE MAY_GC HeldLock enter_locked(Thread *t, Object *object) {
    if (monitor_is_held(t, object)) return (HeldLock){.object = ref_encode(object), .is_recursive = true};
    if (spin_for(t, object)) return (HeldLock){.object = ref_encode(object)};
    t->blocked_on = ref_encode(object);
    contend(t, &(Waiter){.thread = t, .state = WOKEN});
    HeldLock held = {.object = t->blocked_on};
    t->blocked_on = 0;
    return held;
}

void monitor_enter(Thread *t, Object *object) {
    HeldLock held = LIKELY(try_lock(object)) ? (HeldLock){.object = ref_encode(object)} : enter_locked(t, object);
    if (UNLIKELY(t->locks_top == t->locks_end)) grow_lock_stack(t);
    *t->locks_top++ = held;
}

bool monitor_exit(Thread *t, Object *object) {
    HeldLock held = t->locks_top[-1];
    if (UNLIKELY(held.object != ref_encode(object))) {
        HeldLock *entry = TRY(newest_entry(t, object));
        held = *entry;
        for (; entry + 1 < t->locks_top; entry++)
            *entry = (HeldLock){.object = entry[1].object, .is_recursive = entry[1].is_recursive};
    }
    t->locks_top--;
    if (!held.is_recursive) unlock(t, object);
    return true;
}

void monitor_release_all(Thread *t) {
    while (t->locks_top > t->locks) monitor_exit(t, ref_decode(t->locks_top[-1].object));
}

MAY_GC_ON_FAILURE static bool throw_not_owner(Thread *t) {
    return throw_new(t, "java/lang/IllegalMonitorStateException", "current thread is not owner");
}

MAY_GC_ON_FAILURE static bool throw_interrupted(Thread *t) {
    return throw_new(t, "java/lang/InterruptedException", NULL);
}

/* Leaves the wait set; false if a notification has come first. */
static bool stop_waiting(Thread *t, Bucket *bucket, Waiter *waiter) {
    LOCK_SCOPE(&bucket->lock);
    if (waiter->state != WAITING) return false;
    Queue **link = find_queue(bucket, ref_decode(t->blocked_on));
    ring_remove(&(*link)->waiting, waiter);
    drop_if_empty(link);
    waiter->state = WOKEN;
    return true;
}

/* Returns whether the thread was notified. */
static MAY_GC bool await_notification(Thread *t, Object *object, int64_t millis, bool heeds_interrupts) {
    int64_t deadline = millis ? deadline_after_millis(millis) : NO_DEADLINE;
    Waiter waiter = {.thread = t, .state = WAITING};
    Bucket *bucket = bucket_of(t, object);
    t->blocked_on = ref_encode(object);
    lock_acquire(&bucket->lock);
    ring_add(&ensure_queue(bucket, object)->waiting, &waiter, false);
    lock_release(&bucket->lock);
    java_thread_set_status(t, millis ? STATUS_IN_TIMED_WAIT : STATUS_IN_WAIT);
    unlock(t, object);

    while (thread_await(t, SIGNAL_MONITOR | SIGNAL_INTERRUPT, deadline))
        if (LOAD_ACQUIRE(waiter.state) != WAITING || (heeds_interrupts && thread_is_interrupted(t))) break;
    bool was_notified = LOAD_ACQUIRE(waiter.state) != WAITING || !stop_waiting(t, bucket, &waiter);
    contend(t, &waiter);
    t->blocked_on = 0;
    return was_notified;
}

bool monitor_wait(Thread *t, Object *object, int64_t millis) {
    t->waited_count++;
    if (millis < 0) return throw_new(t, "java/lang/IllegalArgumentException", "timeout value is negative");
    if (!monitor_is_held(t, object)) return throw_not_owner(t);
    if (thread_take_interrupt(t)) return throw_interrupted(t);
    /* JLS 17.2.4: a thread that has taken a notification returns normally, with any interrupt still pending. */
    return await_notification(t, object, millis, true) || !thread_take_interrupt(t) || throw_interrupted(t);
}

void monitor_wait_uninterruptibly(Thread *t, Object *object) { await_notification(t, object, 0, false); }

/* A notified thread sleeps on, queued to enter, until the owner unlocks. */
bool monitor_notify(Thread *t, Object *object, bool all) {
    if (!monitor_is_held(t, object)) return throw_not_owner(t);
    if (!LOAD_RELAXED(object->hash)) return true; /* Waiting would have given it one. */
    Bucket *bucket = bucket_of(t, object);
    if (!LOAD_RELAXED(bucket->queues)) return true;

    LOCK_SCOPE(&bucket->lock);
    Queue **link = find_queue(bucket, object), *queue = *link;
    if (!queue || !queue->waiting) return true;
    do {
        Waiter *waiter = queue->waiting;
        ring_remove(&queue->waiting, waiter);
        waiter->thread->blocked_count++;
        java_thread_set_status(waiter->thread, STATUS_BLOCKED);
        if (UNLIKELY(waiter->thread->is_suspended)) {
            wake(waiter);
        } else {
            ring_add(&queue->entering, waiter, false);
            STORE_RELEASE(waiter->state, ENTERING);
        }
    } while (all && queue->waiting);
    drop_if_empty(link);
    mark_contended(object);
    return true;
}
