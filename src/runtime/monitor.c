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
 * - Unlocking is not atomic, so it can wipe out a HEADER_CONTENDED that an entrant sets at that very moment. The
 *   entrant therefore watches the bit for a microsecond, and looks once more after a short sleep. If it is gone, the
 *   entrant does the waking that the owner has missed. For an unmounted one, monitors_recheck has that second look.
 * - A waiting thread keeps its lock stack as it is; `blocked_on` says that it is not the owner.
 * - A suspended thread is never queued to enter, since it could not do that duty.
 * - An unmounted virtual thread that has been woken may find no carrier to run on, if all are blocked at this very
 *   monitor. So such threads have a ring of their own, and unlocking wakes one entrant of each ring.
 * - Only running threads look at the table, so the references that they compare do not move. */
#include "runtime/monitor.h"

#include "arch/lone_swap.h"
#include "arch/spin.h"
#include "base/flags.h"
#include "base/os.h"
#include "heap/roots.h"
#include "model/agent_notices.h"
#include "model/hooks.h"
#include "runtime/exceptions.h"
#include "runtime/java_thread.h"
#include "runtime/lone_locking.h"
#include "runtime/objects.h"
#include "runtime/park.h"
#include "runtime/virtual_thread.h"
#include "thread/safepoint.h"

#define BUCKET_COUNT 256
#define CHAIN_GROWTH 4 /* Also how long a chain may be, on average. */
#define LEAST_SPINS 16
#define MOST_SPINS 512
#define WATCHING_SPINS 32
#define RECHECK_MILLIS \
    20 /* Far longer than a store takes to be seen, and than a tick of the kernel, so the timer is cheap. */
#define MOST_ENTRIES_SEARCHED 32 /* Of a lock stack; older ones are found through its index. */

typedef enum { WAITING, ENTERING, WOKEN, WOKEN_WITH_DUTY } WaiterState;

/* It is in a ring. It lies on its thread's native stack, unless it is for an unmounted virtual thread. */
struct Waiter {
    Waiter *next, *previous;
    Thread *thread;      /* NULL if it is unmounted. */
    Ref *object;         /* The thread's `blocked_on`, or a root slot. */
    Ref *virtual_thread; /* A root slot, if it is unmounted. */
    uint32_t state;
    bool was_notified, has_queued; /* Kept only if it is unmounted. */
};

/* The threads of one object; at least one. */
typedef struct Queue {
    struct Queue *next;
    Waiter *entering, *entering_unmounted, *waiting;
    uint32_t hash;
} Queue;

typedef struct {
    MonitorBucketLock lock; /* Guards the queues and their waiters. */
    /* A hash table that grows, since a million virtual threads may each wait on an object of their own. */
    Queue **chains, *only_chain;
    uint32_t chain_mask, queue_count;
    bool is_in_doubt, was_in_doubt; /* An unmounted entrant has queued since the last recheck, or the one before. */
} __attribute__((aligned(64))) Bucket;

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

static Queue **chain_of(Bucket *bucket, uint32_t hash) {
    return bucket->chains ? &bucket->chains[hash / BUCKET_COUNT & bucket->chain_mask] : &bucket->only_chain;
}

static Waiter *any_waiter(const Queue *queue) { return queue->entering ?: queue->entering_unmounted ?: queue->waiting; }

/* The link that leads to the object's queue, or the empty one at the end. */
static Queue **find_queue(Bucket *bucket, const Object *object) {
    Queue **link = chain_of(bucket, object->hash);
    for (Queue *queue; (queue = *link); link = &queue->next)
        if (*any_waiter(queue)->object == ref_encode(object)) break;
    return link;
}

static void grow_chains(Bucket *bucket) {
    Queue **old = chain_of(bucket, 0);
    uint32_t count = bucket->chain_mask + 1;
    bucket->chains = os_allocate(CHAIN_GROWTH * (size_t)count * sizeof *old);
    bucket->chain_mask = CHAIN_GROWTH * count - 1;
    for (uint32_t i = 0; i < count; i++)
        for (Queue *queue; (queue = old[i]);) {
            old[i] = queue->next;
            queue->next = *chain_of(bucket, queue->hash);
            *chain_of(bucket, queue->hash) = queue;
        }
    if (old != &bucket->only_chain) os_free(old);
}

static Queue *ensure_queue(Bucket *bucket, const Object *object) {
    if (bucket->queue_count > CHAIN_GROWTH * (bucket->chain_mask + 1)) grow_chains(bucket);
    Queue **link = find_queue(bucket, object);
    if (*link) return *link;
    *link = os_allocate(sizeof(Queue));
    (*link)->hash = object->hash;
    STORE_ORDERED_BY(bucket->lock, bucket->queue_count, bucket->queue_count + 1);
    return *link;
}

static void drop_if_empty(Bucket *bucket, Queue **link) {
    Queue *queue = *link;
    if (any_waiter(queue)) return;
    *link = queue->next;
    os_free(queue);
    STORE_ORDERED_BY(bucket->lock, bucket->queue_count, bucket->queue_count - 1);
}

static Waiter **entry_ring(Queue *queue, const Waiter *waiter) {
    return waiter->thread ? &queue->entering : &queue->entering_unmounted;
}

static ALWAYS_INLINE bool try_lock(Object *object) {
    uint32_t header = LOAD_GUESS(object->header);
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
    uint32_t header = LOAD_GUESS(object->header);
    if (!(header & HEADER_LOCKED) || !COMPARE_AND_SET(object->header, header, header | HEADER_CONTENDED)) return false;
    waiter->state = ENTERING;
    ring_add(entry_ring(ensure_queue(bucket, object), waiter), waiter, at_front);
    if (!waiter->thread) STORE_ORDERED_BY(virtual_threads_ask_for_recheck, bucket->is_in_doubt, true);
    return true;
}

/* The waiter has left its ring. */
static void wake(Waiter *waiter) {
    Thread *thread = waiter->thread;
    STORE_RELEASE(waiter->state, WOKEN);
    thread_signal(thread, SIGNAL_MONITOR);
}

/* From here on the waiter may be gone. */
static void release_first(Waiter **ring) {
    Waiter *waiter = *ring;
    if (!waiter) return;
    ring_remove(ring, waiter);
    STORE_RELEASE(waiter->state, *ring ? WOKEN_WITH_DUTY : WOKEN);
}

/* Clears those bits of the header, and wakes an entrant of each ring. */
static NOINLINE void clear_and_wake(Thread *t, Object *object, uint32_t bits) {
    Bucket *bucket = bucket_of(t, object);
    Thread *woken = NULL;
    Object *unblocked = NULL;
    lock_acquire(&bucket->lock);
    if (bits) __atomic_fetch_and(&object->header, ~bits, __ATOMIC_SEQ_CST);
    Queue **link = find_queue(bucket, object);
    Queue *queue = *link;
    if (queue) {
        if (queue->entering) woken = queue->entering->thread;
        if (queue->entering_unmounted) unblocked = ref_decode(*queue->entering_unmounted->virtual_thread);
        release_first(&queue->entering);
        release_first(&queue->entering_unmounted);
        drop_if_empty(bucket, link);
    }
    lock_release(&bucket->lock);
    if (woken) thread_signal(woken, SIGNAL_MONITOR);
    if (unblocked) virtual_thread_unblock(unblocked);
}

static bool is_contended(const Object *object) { return LOAD_ACQUIRE(object->header) & HEADER_CONTENDED; }

/* The bit is also clear while a woken thread has the duty to set it. To wake one more does no harm then. */
static void make_up_for_missed_wake(Thread *t, const Waiter *waiter) {
    Object *object = monitor_awaited(waiter);
    if (!is_contended(object) && LOAD_ACQUIRE(waiter->state) == ENTERING) clear_and_wake(t, object, 0);
}

static void watch_after_queueing(Thread *t, const Waiter *waiter) {
    for (int i = 0; i < WATCHING_SPINS && LOAD_ACQUIRE(waiter->state) == ENTERING; i++) arch_spin_pause();
    make_up_for_missed_wake(t, waiter);
}

static MAY_GC void await_turn(Thread *t, const Waiter *waiter) {
    java_thread_set_status(t, STATUS_BLOCKED);
    for (int64_t deadline = deadline_after_millis(RECHECK_MILLIS); LOAD_ACQUIRE(waiter->state) == ENTERING;) {
        if (thread_await(t, SIGNAL_MONITOR, deadline)) continue;
        make_up_for_missed_wake(t, waiter);
        deadline = NO_DEADLINE;
    }
}

/* Locks t->blocked_on. The waiter is queued to enter, or is WOKEN. */
static MAY_GC void contend(Thread *t, Waiter *waiter) {
    for (bool has_queued = false;;) {
        if (LOAD_ACQUIRE(waiter->state) == ENTERING) {
            has_queued = true;
            await_turn(t, waiter);
        }
        if (!may_try_lock(t)) lone_locking_end(t);
        Object *object = ref_decode(t->blocked_on);
        if (try_lock(object) || (has_queued && spin_for(t, object))) {
            if (waiter->state == WOKEN_WITH_DUTY) mark_contended(object);
            break;
        }
        if (!queue_to_enter(t, object, waiter, has_queued)) continue;
        t->blocked_count += !has_queued;
        has_queued = true;
        watch_after_queueing(t, waiter);
    }
    java_thread_set_status(t, STATUS_RUNNABLE);
}

typedef VECTOR(Object *) Objects;

static void find_unwatched(Bucket *bucket, Objects *objects) {
    LOCK_SCOPE(&bucket->lock);
    bucket->was_in_doubt = bucket->is_in_doubt;
    STORE_ORDERED_BY(bucket->lock, bucket->is_in_doubt, false);
    for (uint32_t i = 0; i <= bucket->chain_mask; i++)
        for (const Queue *queue = chain_of(bucket, 0)[i]; queue; queue = queue->next)
            if (queue->entering_unmounted && !is_contended(monitor_awaited(queue->entering_unmounted)))
                VECTOR_PUSH(objects, monitor_awaited(queue->entering_unmounted));
}

int64_t monitors_recheck(Thread *t) {
    Objects objects = {0};
    bool has_doubts = false;
    for (Bucket *bucket = buckets; bucket < buckets + BUCKET_COUNT; bucket++) {
        if (LOAD_ORDERED_BY(virtual_threads_take_unblocked, bucket->is_in_doubt) || bucket->was_in_doubt)
            find_unwatched(bucket, &objects);
        has_doubts |= bucket->was_in_doubt;
    }
    for (uint32_t i = 0; i < objects.count; i++) clear_and_wake(t, objects.items[i], 0);
    VECTOR_FREE(&objects);
    return has_doubts ? deadline_after_millis(RECHECK_MILLIS) : NO_DEADLINE;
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
    drop_if_empty(bucket, link);
}

static ALWAYS_INLINE void unlock(Thread *t, Object *object) {
    uint32_t header = LOAD_GUESS(object->header) & ~HEADER_CONTENDED;
    if (UNLIKELY(!arch_lone_swap(&object->header, header, header & ~HEADER_LOCKED)))
        clear_and_wake(t, object, HEADER_LOCKED | HEADER_CONTENDED);
}

static HeldLock *newest_entry(const Thread *t, const Object *object) {
    if (!(LOAD_WHOLE(object->header) & HEADER_LOCKED)) return NULL;
    for (HeldLock *held = t->locks_top; held-- > t->locks + t->carrier_locks;)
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
    if (!(LOAD_WHOLE(object->header) & HEADER_LOCKED)) return false;
    ptrdiff_t count = t->locks_top - t->locks;
    if (LIKELY(count <= MOST_ENTRIES_SEARCHED)) return newest_entry(t, object) != NULL;
    index_lock_stack(t);
    ptrdiff_t position = (ptrdiff_t)table_get(&t->lock_index, object);
    return position > t->carrier_locks && position <= count && t->locks[position - 1].object == ref_encode(object);
}

static NOINLINE void grow_lock_stack(Thread *t) {
    size_t count = (size_t)(t->locks_end - t->locks), capacity = 2 * count + 1;
    t->locks = (HeldLock *)os_reallocate(t->locks - 1, (capacity + 1) * sizeof(HeldLock)) + 1;
    t->locks_top = t->locks + count;
    t->locks_end = t->locks + capacity;
}

static bool is_stressed(bool may_unmount) { return UNLIKELY(may_unmount && flags.StressContinuations); }

static NOINLINE MAY_GC HeldLock enter_locked(Thread *t, Object *object, bool may_unmount) {
    if (monitor_is_held(t, object)) return (HeldLock){.object = ref_encode(object), .is_recursive = true};
    if (!is_stressed(may_unmount) && spin_for(t, object)) return (HeldLock){.object = ref_encode(object)};
    t->blocked_on = ref_encode(object);
    NOTIFY(t, CONTENDED_ENTER, .object = &t->blocked_on);
    if (may_unmount) hooks.unmount_at_monitor(t, false, 0);
    int64_t start = stall_begin();
    contend(t, &(Waiter){.thread = t, .object = &t->blocked_on, .state = WOKEN});
    stall_end((Stall){STALL_ENTER, start, .monitor = ref_decode(t->blocked_on)});
    HeldLock held = {.object = t->blocked_on};
    t->blocked_on = 0;
    if (!notice_is_wanted(NOTICE_CONTENDED_ENTERED)) return held;
    monitor_push(t, held); /* The agent may ask who owns it. */
    notify_about(t, ref_decode(held.object), (Notice){.kind = NOTICE_CONTENDED_ENTERED});
    return *--t->locks_top;
}

void monitor_push(Thread *t, HeldLock held) {
    if (UNLIKELY(t->locks_top == t->locks_end)) grow_lock_stack(t);
    *t->locks_top++ = held;
}

MAY_GC static NOINLINE Object *attend_to_lone_locking(Thread *t, Object *object) {
    HANDLE_SCOPE(t);
    Handle held = handle_new(t, object);
    if (t->atomic_locks_left < 0) lone_locking_consider(t);
    if (!may_try_lock(t)) lone_locking_end(t);
    return handle_get(held);
}

MAY_GC static ALWAYS_INLINE void enter(Thread *t, Object *object, bool may_unmount) {
    if (UNLIKELY(t->atomic_locks_left < 0 || !may_try_lock(t))) object = attend_to_lone_locking(t, object);
    bool is_free = !is_stressed(may_unmount) && try_lock(object);
    monitor_push(t, LIKELY(is_free) ? (HeldLock){.object = ref_encode(object)} : enter_locked(t, object, may_unmount));
}

void monitor_enter(Thread *t, Object *object) { enter(t, object, false); }
void monitor_enter_or_unmount(Thread *t, Object *object) { enter(t, object, t->virtual_base != NULL); }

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

Object *monitor_awaited(const Waiter *waiter) { return ref_decode(*waiter->object); }

static void start_waiting(Bucket *bucket, Waiter *waiter) {
    LOCK_SCOPE(&bucket->lock);
    waiter->state = WAITING;
    ring_add(&ensure_queue(bucket, monitor_awaited(waiter))->waiting, waiter, false);
}

/* Leaves the wait set; false if a notification has come first. */
static bool stop_waiting(Bucket *bucket, Waiter *waiter) {
    LOCK_SCOPE(&bucket->lock);
    if (waiter->state != WAITING) return false;
    Queue **link = find_queue(bucket, monitor_awaited(waiter));
    ring_remove(&(*link)->waiting, waiter);
    drop_if_empty(bucket, link);
    waiter->state = WOKEN;
    return true;
}

/* Returns whether the thread was notified. */
static MAY_GC bool await_notification(Thread *t, Object *object, int64_t millis, bool heeds_interrupts) {
    int64_t start = stall_begin(), deadline = millis ? deadline_after_millis(millis) : NO_DEADLINE;
    Waiter waiter = {.thread = t, .object = &t->blocked_on};
    Bucket *bucket = bucket_of(t, object);
    t->blocked_on = ref_encode(object);
    start_waiting(bucket, &waiter);
    java_thread_set_status(t, millis ? STATUS_IN_TIMED_WAIT : STATUS_IN_WAIT);
    unlock(t, object);

    while (thread_await(t, SIGNAL_MONITOR | SIGNAL_INTERRUPT, deadline))
        if (LOAD_ACQUIRE(waiter.state) != WAITING || (heeds_interrupts && thread_is_interrupted(t))) break;
    bool was_notified = LOAD_ACQUIRE(waiter.state) != WAITING || !stop_waiting(bucket, &waiter);
    bool has_timed_out = millis && !was_notified && !thread_is_interrupted(t);
    contend(t, &waiter);
    object = ref_decode(t->blocked_on);
    t->blocked_on = 0;
    stall_end((Stall){STALL_WAIT, start, object, millis, .has_timed_out = has_timed_out});
    if (heeds_interrupts) notify_about(t, object, (Notice){NOTICE_WAITED, .has_timed_out = has_timed_out});
    return was_notified;
}

bool monitor_wait(Thread *t, Object *object, int64_t millis) {
    t->waited_count++;
    if (millis < 0) return throw_new(t, "java/lang/IllegalArgumentException", "timeout value is negative");
    if (!monitor_is_held(t, object)) return throw_not_owner(t);
    object = notify_about(t, object, (Notice){NOTICE_WAIT, .millis = millis});
    if (thread_take_interrupt(t)) {
        notify_about(t, object, (Notice){.kind = NOTICE_WAITED});
        return throw_interrupted(t);
    }
    if (t->virtual_base) {
        t->blocked_on = ref_encode(object);
        hooks.unmount_at_monitor(t, true, millis);
        object = ref_decode(t->blocked_on);
    }
    /* JLS 17.2.4: a thread that has taken a notification returns normally, with any interrupt still pending. */
    return await_notification(t, object, millis, true) || !thread_take_interrupt(t) || throw_interrupted(t);
}

void monitor_wait_uninterruptibly(Thread *t, Object *object) { await_notification(t, object, 0, false); }

/* A notified thread sleeps on, queued to enter, until the owner unlocks. */
bool monitor_notify(Thread *t, Object *object, bool all) {
    if (!monitor_is_held(t, object)) return throw_not_owner(t);
    if (!LOAD_WHOLE(object->hash)) return true; /* Waiting would have given it one. */
    Bucket *bucket = bucket_of(t, object);
    if (!LOAD_ORDERED_BY(try_lock, bucket->queue_count)) return true;

    LOCK_SCOPE(&bucket->lock);
    Queue **link = find_queue(bucket, object), *queue = *link;
    if (!queue || !queue->waiting) return true;
    do {
        Waiter *waiter = queue->waiting;
        ring_remove(&queue->waiting, waiter);
        if (waiter->thread) {
            waiter->thread->blocked_count++;
            java_thread_set_status(waiter->thread, STATUS_BLOCKED);
        } else {
            waiter->was_notified = true;
            virtual_thread_notify(ref_decode(*waiter->virtual_thread));
        }
        if (UNLIKELY(waiter->thread && waiter->thread->is_suspended)) {
            wake(waiter);
        } else {
            ring_add(entry_ring(queue, waiter), waiter, false);
            STORE_RELEASE(waiter->state, ENTERING);
        }
    } while (all && queue->waiting);
    drop_if_empty(bucket, link);
    mark_contended(object);
    return true;
}

Waiter *monitor_begin_unmounted_entry(Thread *t) {
    Waiter *waiter = os_allocate(sizeof *waiter);
    waiter->object = root_add(&permanent_roots, ref_decode(t->blocked_on));
    waiter->virtual_thread = root_add(&permanent_roots, ref_decode(t->current));
    waiter->state = WOKEN;
    t->blocked_on = 0;
    return waiter;
}

Waiter *monitor_begin_unmounted_wait(Thread *t, int64_t millis) {
    Waiter *waiter = monitor_begin_unmounted_entry(t);
    Object *object = monitor_awaited(waiter);
    virtual_thread_set_waiting(ref_decode(t->current), millis);
    start_waiting(bucket_of(t, object), waiter);
    unlock(t, object);
    return waiter;
}

/* The JDK runs a waiting thread again when its time is up or it is interrupted, and any thread now and then for no
 * reason. */
bool monitor_enter_unmounted(Thread *t, Waiter *waiter) {
    if (!may_try_lock(t)) lone_locking_end(t);
    Object *object = monitor_awaited(waiter);
    if (LOAD_ACQUIRE(waiter->state) == WAITING) stop_waiting(bucket_of(t, object), waiter);
    while (LOAD_ACQUIRE(waiter->state) != ENTERING) {
        if (try_lock(object) || (waiter->has_queued && spin_for(t, object))) {
            if (waiter->state == WOKEN_WITH_DUTY) mark_contended(object);
            return true;
        }
        if (!queue_to_enter(t, object, waiter, waiter->has_queued)) continue;
        waiter->has_queued = true;
        virtual_threads_ask_for_recheck();
        watch_after_queueing(t, waiter);
    }
    virtual_thread_set_blocking(ref_decode(t->current));
    return false;
}

static void free_waiter(Waiter *waiter) {
    root_remove(&permanent_roots, waiter->object);
    root_remove(&permanent_roots, waiter->virtual_thread);
    os_free(waiter);
}

Ref monitor_end_unmounted_entry(Thread *t, Waiter *waiter) {
    Ref object = *waiter->object;
    monitor_push(t, (HeldLock){.object = object});
    free_waiter(waiter);
    return object;
}

void monitor_end_unmounted_wait(Thread *t, Waiter *waiter) {
    bool was_notified = waiter->was_notified;
    NOTIFY(t, MOUNTED);
    Object *object = monitor_awaited(waiter);
    free_waiter(waiter);
    notify_about(t, object, (Notice){NOTICE_WAITED, .has_timed_out = !was_notified && !thread_is_interrupted(t)});
    if (!was_notified && thread_take_interrupt(t)) throw_interrupted(t);
}
