/* JVMTI: raw monitors, the locks of agents. Any native thread may use them, in any phase, and inside a safepoint too.
 *
 * A suspended thread never comes to own one, or its debugger would wait for it for ever. Nor does a thread that
 * a safepoint has stopped, since a callback inside that may want the monitor. */
#include "jdk/jvmti/functions.h"
#include "runtime/park.h"

#define ALIVE 0x7261776du

typedef struct RawWaiter {
    struct RawWaiter *next;
    Thread *thread; /* NULL unless it sleeps on its own signals, where an interrupt can reach it. */
    bool is_notified;
} RawWaiter;

typedef struct {
    uint32_t magic;
    RawMonitorLock lock;
    Condition released, notified;
    pthread_t owner;
    uint32_t depth;
    RawWaiter *waiters; /* Oldest first. */
} RawMonitor;

/* Declares `monitor`. */
#define MONITOR_ENTRY(id)                     \
    RawMonitor *monitor = (RawMonitor *)(id); \
    JVMTI_REQUIRE(monitor && monitor->magic == ALIVE, INVALID_MONITOR)

static bool is_own(const RawMonitor *monitor) {
    return monitor->depth && pthread_equal(monitor->owner, pthread_self());
}

/* NULL if the caller is not attached, or is the VM itself in a callback. */
static Thread *thread_in_safe_region(void) {
    return current_thread && LOAD_WHOLE(current_thread->state) != THREAD_RUNNING ? current_thread : NULL;
}

/* These two hold the lock. */
static void take(RawMonitor *monitor, uint32_t depth) {
    while (monitor->depth) condition_wait(&monitor->released, &monitor->lock, -1);
    monitor->owner = pthread_self();
    monitor->depth = depth;
}

static void release(RawMonitor *monitor) {
    monitor->depth = 0;
    condition_broadcast(&monitor->released);
}

static bool must_stop(const Thread *t) {
    return LOAD_ACQUIRE(t->poll_limit) == POLL_REQUESTED &&
           (LOAD_ORDERED_BY(restore_poll_limit, t->is_suspended) || safepoint_is_active());
}

MAY_GC static void stop(Thread *thread) { VM_ACCESS_ENTRY(jni_env(thread)); }

MAY_GC static void acquire(RawMonitor *monitor, uint32_t depth) {
    Thread *t = thread_in_safe_region();
    for (;;) {
        lock_acquire(&monitor->lock);
        take(monitor, depth);
        bool gives_way = t && must_stop(t);
        if (gives_way) release(monitor);
        lock_release(&monitor->lock);
        if (!gives_way) return;
        stop(t);
    }
}

static jvmtiError create(jvmtiEnv *env, const char *name, jrawMonitorID *result) {
    JVMTI_CHECK(env, WHEN_LOADING_OR_LIVE);
    JVMTI_REQUIRE(name && result, NULL_POINTER);
    RawMonitor *monitor = os_allocate(sizeof *monitor);
    monitor->magic = ALIVE;
    *result = (jrawMonitorID)monitor;
    return JVMTI_ERROR_NONE;
}

static bool retire(RawMonitor *monitor) {
    LOCK_SCOPE(&monitor->lock);
    if (monitor->depth && !is_own(monitor)) return false;
    monitor->magic = 0;
    return true;
}

static jvmtiError destroy(jvmtiEnv *env, jrawMonitorID id) {
    JVMTI_CHECK(env, WHEN_LOADING_OR_LIVE);
    MONITOR_ENTRY(id);
    JVMTI_REQUIRE(retire(monitor), NOT_MONITOR_OWNER);
    os_free(monitor);
    return JVMTI_ERROR_NONE;
}

static bool enter_again(RawMonitor *monitor) {
    LOCK_SCOPE(&monitor->lock);
    TRY(is_own(monitor));
    monitor->depth++;
    return true;
}

MAY_GC static jvmtiError enter(UNUSED jvmtiEnv *env, jrawMonitorID id) {
    MONITOR_ENTRY(id);
    if (!enter_again(monitor)) acquire(monitor, 1);
    return JVMTI_ERROR_NONE;
}

static jvmtiError leave(UNUSED jvmtiEnv *env, jrawMonitorID id) {
    MONITOR_ENTRY(id);
    LOCK_SCOPE(&monitor->lock);
    JVMTI_REQUIRE(is_own(monitor), NOT_MONITOR_OWNER);
    if (!--monitor->depth) release(monitor);
    return JVMTI_ERROR_NONE;
}

/* Waiting. */

static RawWaiter **link_to(RawMonitor *monitor, const RawWaiter *waiter) {
    RawWaiter **link = &monitor->waiters;
    while (*link && *link != waiter) link = &(*link)->next;
    return link;
}

/* Returns how often the caller had entered, or 0 if it is not the owner. */
static uint32_t begin_wait(RawMonitor *monitor, RawWaiter *waiter) {
    LOCK_SCOPE(&monitor->lock);
    TRY(is_own(monitor));
    uint32_t depth = monitor->depth;
    *link_to(monitor, NULL) = waiter;
    release(monitor);
    return depth;
}

static void end_wait(RawMonitor *monitor, const RawWaiter *waiter) {
    LOCK_SCOPE(&monitor->lock);
    RawWaiter **link = link_to(monitor, waiter);
    if (*link) *link = waiter->next;
}

static void sleep_plainly(RawMonitor *monitor, const RawWaiter *waiter, int64_t deadline) {
    LOCK_SCOPE(&monitor->lock);
    while (!waiter->is_notified && os_nanos() < deadline)
        condition_wait(&monitor->notified, &monitor->lock, deadline == NO_DEADLINE ? -1 : os_nanos_until(deadline));
}

/* False if it is interrupted. */
MAY_GC static bool sleep_interruptibly(const RawWaiter *waiter, int64_t deadline) {
    VM_ACCESS_ENTRY(jni_env(waiter->thread));
    while (!LOAD_ACQUIRE(waiter->is_notified) && !thread_is_interrupted(t))
        if (!thread_await(t, SIGNAL_MONITOR | SIGNAL_INTERRUPT, deadline)) break;
    return !thread_take_interrupt(t);
}

MAY_GC static jvmtiError wait_for_notification(UNUSED jvmtiEnv *env, jrawMonitorID id, jlong millis) {
    MONITOR_ENTRY(id);
    RawWaiter waiter = {.thread = thread_in_safe_region()};
    uint32_t depth = begin_wait(monitor, &waiter);
    JVMTI_REQUIRE(depth, NOT_MONITOR_OWNER);
    int64_t deadline = millis > 0 ? deadline_after_millis(millis) : NO_DEADLINE;
    bool is_interrupted = waiter.thread && !sleep_interruptibly(&waiter, deadline);
    if (!waiter.thread) sleep_plainly(monitor, &waiter, deadline);
    end_wait(monitor, &waiter);
    acquire(monitor, depth);
    return is_interrupted ? JVMTI_ERROR_INTERRUPT : JVMTI_ERROR_NONE;
}

static jvmtiError notify(jrawMonitorID id, bool all) {
    MONITOR_ENTRY(id);
    LOCK_SCOPE(&monitor->lock);
    JVMTI_REQUIRE(is_own(monitor), NOT_MONITOR_OWNER);
    for (bool more = true; more && monitor->waiters; more = all) {
        RawWaiter *waiter = monitor->waiters;
        monitor->waiters = waiter->next;
        STORE_RELEASE(waiter->is_notified, true);
        if (waiter->thread) thread_signal(waiter->thread, SIGNAL_MONITOR);
    }
    condition_broadcast(&monitor->notified);
    return JVMTI_ERROR_NONE;
}

static jvmtiError notify_one(UNUSED jvmtiEnv *env, jrawMonitorID id) { return notify(id, false); }
static jvmtiError notify_all(UNUSED jvmtiEnv *env, jrawMonitorID id) { return notify(id, true); }

void jvmti_add_raw_monitor_functions(jvmtiInterface_1 *functions) {
    functions->CreateRawMonitor = create;
    functions->DestroyRawMonitor = destroy;
    functions->RawMonitorEnter = enter;
    functions->RawMonitorExit = leave;
    functions->RawMonitorWait = wait_for_notification;
    functions->RawMonitorNotify = notify_one;
    functions->RawMonitorNotifyAll = notify_all;
}
