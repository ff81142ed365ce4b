#include "runtime/java_thread.h"

#include "base/console.h"
#include "base/events.h"
#include "base/vector.h"
#include "heap/roots.h"
#include "memory/limit.h"
#include "model/agent_notices.h"
#include "runtime/calls.h"
#include "runtime/classes.h"
#include "runtime/exceptions.h"
#include "runtime/monitor.h"
#include "runtime/named_fields.h"
#include "runtime/objects.h"
#include "runtime/park.h"
#include "runtime/strings.h"
#include "thread/roster.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <stdio.h>

#define NORMAL_PRIORITY 5

static Class *group_class;
static Ref *system_group, *main_group;

static ThreadCountsLock counts_lock; /* Guards these four. */
static ThreadCounts counts;
static Table by_id;           /* Of the living threads, to their records. */
static int32_t keeping_alive; /* Threads that are not daemons. */
static Condition last_has_ended;

/* The object with the status, the priority and so on: the thread itself, or its holder. A thread has no holder until
 * its constructor has made one, and a virtual thread may have none. */
static Object *state_of(const Object *thread) {
    return offsets.Thread_holder ? object_load_ref(thread, offsets.Thread_holder) : (Object *)thread;
}

#define STATE(thread, Type, binding, otherwise)                                  \
    ({                                                                           \
        const Object *state_ = state_of(thread);                                 \
        state_ ? LOAD_ACQUIRE(BOUND_FIELD(state_, Type, binding)) : (otherwise); \
    })

Thread *java_thread_record(const Object *thread) { return LOAD_ACQUIRE(FIELD(thread, Thread *, offsets.Thread_eetop)); }
int64_t java_thread_id(const Object *thread) { return FIELD(thread, int64_t, offsets.Thread_tid); }
bool java_thread_is_daemon(const Object *thread) { return STATE(thread, bool, Thread_daemon, true); }
int32_t java_thread_priority(const Object *thread) { return STATE(thread, int32_t, Thread_priority, NORMAL_PRIORITY); }
Object *java_thread_name(const Object *thread) { return object_load_ref(thread, offsets.Thread_name); }
Object *java_thread_system_group(void) { return root_get(system_group); }

ThreadStatus java_thread_status(const Object *thread) {
    return STATE(thread, int32_t, Thread_threadStatus, STATUS_NEW);
}

bool java_threads_time_stalls;

/* The time in the thread's present status. */
static StallTimes current_stall(const Thread *t, int64_t since, int64_t now) {
    ThreadStatus status = java_thread_status(java_thread_object(t));
    if (!since || status <= STATUS_RUNNABLE) return (StallTimes){0};
    return status == STATUS_BLOCKED ? (StallTimes){.blocked_nanos = now - since}
                                    : (StallTimes){.waited_nanos = now - since};
}

StallTimes java_thread_stall_times(const Thread *t) {
    StallTimes stall = current_stall(t, t->status_since, os_nanos());
    return (StallTimes){t->blocked_nanos + stall.blocked_nanos, t->waited_nanos + stall.waited_nanos};
}

void java_thread_reset_stall_times(Thread *t) {
    t->blocked_nanos = t->waited_nanos = 0;
    t->status_since = os_nanos();
}

/* Atomic, because a notifying thread sets the status of the one that it notifies. */
static NOINLINE void end_stall(Thread *t) {
    int64_t now = os_nanos();
    StallTimes stall = current_stall(t, __atomic_exchange_n(&t->status_since, now, RELAXED_COUNT), now);
    __atomic_add_fetch(&t->blocked_nanos, stall.blocked_nanos, RELAXED_COUNT);
    __atomic_add_fetch(&t->waited_nanos, stall.waited_nanos, RELAXED_COUNT);
}

void java_thread_set_status(Thread *t, ThreadStatus status) {
    if (!t->object) return;
    if (UNLIKELY(LOAD_HINT(java_threads_time_stalls))) end_stall(t);
    Object *state = state_of(java_thread_object(t));
    if (state) STORE_RELEASE(BOUND_FIELD(state, int32_t, Thread_threadStatus), status);
}

static void set_record(Object *thread, Thread *record) {
    STORE_RELEASE(FIELD(thread, Thread *, offsets.Thread_eetop), record);
}

bool java_thread_is_virtual(const Object *thread) {
    const Class *super = object_class(thread)->super;
    return super->loader == boot_loader && super->name == SYMBOL("java/lang/BaseVirtualThread");
}

/* A thread that is being attached has no id until its constructor is done. */
bool java_thread_is_visible(const Thread *t) {
    return t->object && java_thread_record(java_thread_object(t)) && java_thread_id(java_thread_object(t)) != 0;
}

Object *java_threads_all(Thread *t) {
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    Class *array_class = TRY(class_array_of(t, known.Thread));
    VECTOR(Handle) found = {0};
    safepoint_begin(t);
    for (Thread *other = threads; other; other = other->next)
        if (java_thread_is_visible(other) && !java_thread_is_virtual(java_thread_object(other)))
            VECTOR_PUSH_IN(&scratch, &found, handle_new(t, java_thread_object(other)));
    safepoint_end(t);
    Object *array = TRY(array_new(t, array_class, (int32_t)found.count));
    for (uint32_t i = 0; i < found.count; i++) /* Oldest first. */
        array_store_ref(array, (int32_t)i, handle_get(found.items[found.count - 1 - i]));
    return array;
}

ThreadCounts java_thread_counts(void) {
    LOCK_SCOPE(&counts_lock);
    return counts;
}

void java_threads_reset_peak(void) {
    LOCK_SCOPE(&counts_lock);
    counts.peak = counts.live;
}

Thread *java_thread_by_id(int64_t id) {
    LOCK_SCOPE(&counts_lock);
    return id ? table_get(&by_id, (void *)id) : NULL;
}

static void count_start(Thread *t) {
    const Object *thread = java_thread_object(t);
    bool is_daemon = java_thread_is_daemon(thread);
    LOCK_SCOPE(&counts_lock);
    if (java_thread_id(thread)) table_put(&by_id, (void *)java_thread_id(thread), t);
    counts.started++;
    counts.live++;
    counts.peak = MAX(counts.peak, counts.live);
    counts.daemon += is_daemon;
    keeping_alive += !is_daemon;
}

static void count_end(const Object *thread, bool has_run) {
    bool is_daemon = java_thread_is_daemon(thread);
    LOCK_SCOPE(&counts_lock);
    table_remove(&by_id, (void *)java_thread_id(thread));
    counts.started -= !has_run;
    counts.live--;
    counts.daemon -= is_daemon;
    if (!is_daemon && --keeping_alive <= 1) condition_broadcast(&last_has_ended);
}

void java_threads_await_others(Thread *t) {
    int32_t own = t->object && !java_thread_is_daemon(java_thread_object(t));
    safe_region_enter(t);
    lock_acquire(&counts_lock);
    while (keeping_alive > own) condition_wait(&last_has_ended, &counts_lock, -1);
    lock_release(&counts_lock);
    safe_region_leave(t);
}

static MAY_THROW bool construct(Thread *t, Handle thread, Handle group, const char *name) {
    Object *text = name ? TRY(string_from_c(t, name)) : NULL;
    return call_bound(t, known.Thread, name ? Thread_newNamed : Thread_newUnnamed,
                      ARGS(slot_object(handle_get(thread)), slot_object(handle_get(group)), slot_object(text)), NULL);
}

/* What Thread.start does for a thread that Java code starts, if groups list their threads. */
static MAY_THROW bool join_group(Thread *t, Handle thread, Handle group) {
    return !binding_exists(ThreadGroup_add) ||
           call_method(t, bound_method(group_class, ThreadGroup_add),
                       ARGS(slot_object(handle_get(group)), slot_object(handle_get(thread))), NULL);
}

static MAY_THROW bool adopt(Thread *t, Object *group, const char *name, bool is_daemon, bool joins_group) {
    HANDLE_SCOPE(t);
    Handle its_group = handle_new(t, group ? group : root_get(main_group));
    Handle thread = handle_new(t, TRY(object_new(t, known.Thread)));
    /* The constructor copies this from the current thread, which is the one under construction. */
    if (!offsets.Thread_holder) BOUND_FIELD(handle_get(thread), int32_t, Thread_priority) = NORMAL_PRIORITY;
    set_record(handle_get(thread), t);
    t->object = t->current = *thread.slot;
    if (!construct(t, thread, its_group, name) || (joins_group && !join_group(t, thread, its_group))) {
        set_record(handle_get(thread), NULL);
        t->object = t->current = 0;
        return false;
    }
    BOUND_FIELD(state_of(handle_get(thread)), bool, Thread_daemon) = is_daemon; /* The constructor has cleared it. */
    java_thread_set_status(t, STATUS_RUNNABLE);
    count_start(t);
    return true;
}

bool java_thread_adopt(Thread *t, Object *group, const char *name, bool is_daemon) {
    TRY(adopt(t, group, name, is_daemon, true));
    NOTIFY(t, THREAD_START);
    return true;
}

bool java_thread_bootstrap(Thread *t) {
    group_class = TRY(boot_class(t, "java/lang/ThreadGroup"));
    system_group = root_add(&permanent_roots, TRY(call_bound_constructor(t, group_class, ThreadGroup_newSystem, NULL)));
    Object *name = TRY(string_from_c(t, "main"));
    /* The public constructor asks the security manager, where there can be one, and that needs a current thread. */
    bool is_checked = binding_exists(ThreadGroup_newUnchecked);
    Object *group = TRY(call_bound_constructor(
        t, group_class, is_checked ? ThreadGroup_newUnchecked : ThreadGroup_new,
        ARGS(slot_object(NULL), slot_object(root_get(system_group)), slot_object(name)) + !is_checked));
    main_group = root_add(&permanent_roots, group);
    /* System.initPhase1 adds the main thread to its group. */
    return class_initialize(t, known.Thread) && adopt(t, NULL, "main", false, false);
}

void java_thread_stop(Thread *t, Handle thread, Handle exception) {
    safepoint_begin(t);
    Object *object = handle_get(thread);
    Thread *target = java_thread_record(object);
    if (!target) {
        FIELD(object, bool, offsets.Thread_stillborn) = true;
    } else if (target == t) {
        throw_object(t, handle_get(exception));
    } else {
        roster_wake(target);
        target->stop_exception = *exception.slot;
        FIELD(object, bool, offsets.Thread_interrupted) = true; /* So that it leaves a wait, a sleep or a park. */
        park_interrupt(object);
    }
    safepoint_end(t);
}

void java_thread_set_suspended(Thread *t, Handle thread, bool is_suspended) {
    safepoint_begin(t);
    Thread *target = java_thread_record(handle_get(thread));
    if (target) STORE_ORDERED_BY(safepoint_end, target->is_suspended, is_suspended);
    if (target && is_suspended && target->blocked_on) monitor_wake_entrants(t, ref_decode(target->blocked_on));
    safepoint_end(t);
    safepoint_poll(t);
}

MAY_GC static void report_uncaught(Thread *t) {
    HANDLE_SCOPE(t);
    Handle exception = handle_new(t, exception_take(t));
    if (!call_bound_virtual(t, known.Thread, Thread_dispatchUncaughtException,
                            ARGS(slot_object(java_thread_object(t)), slot_handle(exception)), NULL)) {
        SCRATCH_ARENA(scratch);
        fprintf(console_errors(), "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
                class_external_name(&scratch, object_class(exception_take(t))),
                string_to_utf8(&scratch, java_thread_name(java_thread_object(t))));
    }
    if (hooks.step_uncaught) hooks.step_uncaught(t, handle_get(exception));
    if (hooks.uncaught) hooks.uncaught(t, handle_get(exception));
}

void java_thread_end(Thread *t) {
    if (t->object) {
        t->stop_exception = 0; /* Too late. */
        if (exception_is_pending(t)) report_uncaught(t);
        if (!call_bound_virtual(t, known.Thread, Thread_exit, ARGS(slot_object(java_thread_object(t))), NULL))
            exception_take(t);
        NOTIFY(t, THREAD_END);
    }
    monitor_release_all(t);
    if (!t->object) return;

    /* Thread.join waits on the thread's own monitor, and whoever returns from it must find the counts true. */
    monitor_enter(t, java_thread_object(t));
    Object *thread = java_thread_object(t);
    EMIT(THREAD_ENDING, .ending = {thread});
    java_thread_set_status(t, STATUS_TERMINATED);
    count_end(thread, true);
    set_record(thread, NULL);
    ASSERT(monitor_notify(t, thread, true));
    monitor_exit(t, java_thread_object(t));
    t->object = t->current = 0;
}

MAY_GC static void run_java(Thread *t, UNUSED void *argument) {
    NOTIFY(t, THREAD_START);
    UNUSED bool ended_normally =
        (offsets.Thread_stillborn && FIELD(java_thread_object(t), bool, offsets.Thread_stillborn)) ||
        call_bound_virtual(t, known.Thread, Thread_run, ARGS(slot_object(java_thread_object(t))), NULL);
    java_thread_end(t);
}

#define MOST_NATIVE_NAME_CHARS 256
#define NEW_THREAD_BYTES MAX(64 * KB, 3 * OS_PAGE_BYTES) /* What one usually makes resident. */

const char *java_thread_native_name(Arena *scratch, const Object *name) {
    if (!name) return "java"; /* An agent may start a thread object that no constructor has made. */
    int32_t count = MIN(string_length(name), MOST_NATIVE_NAME_CHARS);
    char *text = arena_allocate(scratch, string_get_utf8(name, 0, count, NULL) + 1);
    string_get_utf8(name, 0, count, text);
    return text;
}

MAY_GC_ON_FAILURE static bool throw_no_thread(Thread *t) {
    return throw_out_of_memory(
        t, "unable to create native thread: possibly out of memory or process/resource limits reached");
}

static MAY_THROW bool start(Thread *t, Handle thread, MAY_GC void (*body)(Thread *t, void *argument), void *argument) {
    if (!limit_make_room(t, NEW_THREAD_BYTES))
        return throw_out_of_memory(t, "unable to create native thread: " LIMIT_MESSAGE);
    int64_t stack_bytes = STATE(handle_get(thread), int64_t, Thread_stackSize, 0);
    Thread *child = thread_create((size_t)MAX(stack_bytes, 0));
    if (!child) return throw_no_thread(t);

    SCRATCH_ARENA(scratch);
    Object *object = handle_get(thread);
    child->object = child->current = ref_encode(object);
    java_thread_set_status(child, STATUS_RUNNABLE);
    set_record(object, child);
    count_start(child);
    EMIT(THREAD_STARTING, .starting = {object});
    if (thread_launch(child, java_thread_native_name(&scratch, java_thread_name(object)), body, argument)) return true;

    count_end(object, false);
    set_record(object, NULL);
    java_thread_set_status(child, STATUS_NEW);
    thread_discard(child);
    return throw_no_thread(t);
}

bool java_thread_start(Thread *t, Object *thread) {
    if (java_thread_record(thread)) return throw_new(t, "java/lang/IllegalThreadStateException", NULL);
    HANDLE_SCOPE(t);
    return start(t, handle_new(t, thread), run_java, NULL);
}

bool java_thread_start_service(Thread *t, const char *name, MAY_GC void (*body)(Thread *t, void *argument)) {
    HANDLE_SCOPE(t);
    Handle group = {system_group}, thread = handle_new(t, TRY(object_new(t, known.Thread)));
    TRY(construct(t, thread, group, name));
    BOUND_FIELD(state_of(handle_get(thread)), bool, Thread_daemon) = true;
    return join_group(t, thread, group) && start(t, thread, body, NULL);
}

bool java_thread_start_daemon(Thread *t, Handle thread, int32_t priority,
                              MAY_GC void (*body)(Thread *t, void *argument), void *argument) {
    BOUND_FIELD(state_of(handle_get(thread)), bool, Thread_daemon) = true;
    BOUND_FIELD(state_of(handle_get(thread)), int32_t, Thread_priority) = priority;
    return start(t, thread, body, argument);
}

Object *java_thread_group(const Object *thread) { return BOUND_REF(TRY(state_of(thread)), Thread_group); }
