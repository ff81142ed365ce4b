/* ThreadMXBean: dumps, deadlocks, and what each thread has used. */
#include "thread/threads.h"
#include "engine/contexts.h"
#include "heap/allocate.h"
#include "inspect/thread_locks.h"
#include "jdk/management/management.h"
#include "runtime/calls.h"
#include "runtime/java_thread.h"
#include "runtime/thread_trace.h"

#include <time.h>

#define THREAD_INFO "java/lang/management/ThreadInfo"

enum { STATE_SUSPENDED = 0x100000, STATE_IN_NATIVE = 0x400000 }; /* JVMTI's. */

typedef VECTOR(Thread *) ThreadList;

/* At a safepoint. The threads with the ids in a long[], NULL for one that is not alive; without an array, all. */
static ThreadList find_threads(Thread *t, Arena *scratch, const Object *ids) {
    ThreadList found = {0};
    if (ids) {
        for (int32_t i = 0; i < array_length(ids); i++) {
            int64_t id = ARRAY_DATA(ids, int64_t)[i];
            VECTOR_PUSH_IN(scratch, &found, id ? java_thread_by_id(id) : t);
        }
        return found;
    }
    Thread *oldest = threads;
    while (oldest->next) oldest = oldest->next;
    for (Thread *thread = oldest; thread; thread = thread->previous)
        if (java_thread_is_visible(thread)) VECTOR_PUSH_IN(scratch, &found, thread);
    return found;
}

/* Dumps. */

typedef struct {
    jint max_depth; /* Negative for all frames. */
    bool with_monitors, with_synchronizers;
} DumpOptions;

typedef VECTOR(Handle) Handles;

/* A thread as it was at a safepoint. `thread.slot` is NULL if it was not alive. */
typedef struct {
    Handle thread, lock, lock_owner;
    int32_t state;
    int64_t blocked_count, waited_count, blocked_millis, waited_millis;
    ThreadTrace trace;
    Handles monitors, synchronizers;
    VECTOR(int32_t) depths; /* Of `monitors`. */
} Snapshot;

typedef struct {
    ThreadStatus status;
    const Object *lock, *owner;
} Wait;

/* A carrier is said to wait for its virtual thread, as if that were a lock which owned itself. */
static Wait wait_of(LockOwners *owners, const Thread *thread) {
    const Object *current = ref_decode(thread->current);
    if (current != java_thread_object(thread)) return (Wait){STATUS_IN_WAIT, current, current};
    Wait wait = {java_thread_status(current), thread_awaited_lock(thread), thread_awaited_owner(owners, thread)};
    /* If the lock is free, it waits only for a processor. An unmounted owner is not found, so the header decides. */
    bool is_let_in = wait.status == STATUS_BLOCKED && !(wait.lock && wait.lock->header & HEADER_LOCKED);
    return is_let_in ? (Wait){.status = STATUS_RUNNABLE} : wait;
}

static Snapshot snapshot_take(Thread *t, Arena *scratch, LockOwners *owners, const Thread *thread,
                              DumpOptions options) {
    Wait wait = wait_of(owners, thread);
    StallTimes stalls = java_thread_stall_times(thread);
    Snapshot snapshot = {
        .thread = handle_new(t, java_thread_object(thread)),
        .lock = handle_new(t, wait.lock),
        .lock_owner = handle_new(t, wait.owner),
        .state = wait.status | (thread->state == THREAD_NATIVE ? STATE_IN_NATIVE : 0) |
                 (thread->is_suspended ? STATE_SUSPENDED : 0),
        .blocked_count = thread->blocked_count,
        .waited_count = thread->waited_count,
        .blocked_millis = java_threads_time_stalls ? stalls.blocked_nanos / NANOS_PER_MILLI : NOT_AVAILABLE,
        .waited_millis = java_threads_time_stalls ? stalls.waited_nanos / NANOS_PER_MILLI : NOT_AVAILABLE,
    };
    ExecutionContext context = context_of_platform_thread(thread);
    if (options.max_depth) snapshot.trace = thread_trace_take(t, scratch, &context);
    snapshot.trace.count = MIN(snapshot.trace.count, (uint32_t)options.max_depth);
    HeldMonitors held = options.with_monitors ? thread_held_monitors(scratch, &context) : (HeldMonitors){0};
    for (const HeldMonitor *monitor = held.items; monitor != held.items + held.count; monitor++) {
        VECTOR_PUSH_IN(scratch, &snapshot.monitors, handle_new(t, monitor->object));
        VECTOR_PUSH_IN(scratch, &snapshot.depths,
                       monitor->depth < (int)snapshot.trace.count ? monitor->depth : NO_FRAME);
    }
    ObjectList owned = thread_owned_synchronizers(owners, thread);
    for (uint32_t i = 0; i < owned.count; i++)
        VECTOR_PUSH_IN(scratch, &snapshot.synchronizers, handle_new(t, owned.items[i]));
    return snapshot;
}

/* Its handles belong to the caller's scope. */
static MAY_GC Snapshot *snapshots_take(Thread *t, Arena *scratch, jlongArray ids, DumpOptions options, int32_t *count) {
    safepoint_begin(t);
    ThreadList found = find_threads(t, scratch, jni_object(ids));
    LockOwners owners = {0};
    if (options.with_synchronizers) lock_owners_find_synchronizers(&owners, scratch);
    Snapshot *snapshots = ARENA_ARRAY(scratch, Snapshot, found.count);
    for (uint32_t i = 0; i < found.count; i++) {
        if (found.items[i]) snapshots[i] = snapshot_take(t, scratch, &owners, found.items[i], options);
    }
    lock_owners_free(&owners);
    safepoint_end(t);
    *count = (int32_t)found.count;
    return snapshots;
}

static MAY_THROW Object *array_of_handles(Thread *t, Class *element, const Handles *handles) {
    Object *array = TRY(array_of(t, element, (int32_t)handles->count));
    for (uint32_t i = 0; i < handles->count; i++) array_store_ref(array, (int32_t)i, handle_get(handles->items[i]));
    return array;
}

static MAY_THROW Object *thread_info_new(Thread *t, const Snapshot *snapshot) {
    HANDLE_SCOPE(t);
    Class *type = TRY(boot_class(t, THREAD_INFO));
    Handle trace = handle_new(t, TRY(thread_trace_elements(t, &snapshot->trace)));
    Handle monitors = handle_new(t, TRY(array_of_handles(t, known.Object, &snapshot->monitors)));
    Handle synchronizers = handle_new(t, TRY(array_of_handles(t, known.Object, &snapshot->synchronizers)));
    Object *depths = TRY(array_new(t, primitive_array_class('I'), (int32_t)snapshot->depths.count));
    for (uint32_t i = 0; i < snapshot->depths.count; i++) ARRAY_DATA(depths, int32_t)[i] = snapshot->depths.items[i];
    return call_bound_constructor(t, type, ThreadInfo_new,
                                  ARGS(slot_handle(snapshot->thread), slot_int(snapshot->state),
                                       slot_handle(snapshot->lock), slot_handle(snapshot->lock_owner),
                                       SLOTS_LONG(snapshot->blocked_count), SLOTS_LONG(snapshot->blocked_millis),
                                       SLOTS_LONG(snapshot->waited_count), SLOTS_LONG(snapshot->waited_millis),
                                       slot_handle(trace), slot_handle(monitors), slot_object(depths),
                                       slot_handle(synchronizers)));
}

/* Fills `infos`, or a new array if that is NULL. */
MAY_GC static jobjectArray dump(Thread *t, jlongArray ids, DumpOptions options, jobjectArray infos) {
    SCRATCH_ARENA(scratch);
    int32_t count;
    Promise promise = {0};
    size_t most_threads = ids ? (size_t)array_length(jni_object(ids)) : INT32_MAX;
    if (options.max_depth || options.with_monitors)
        TRY(thread_traces_make_room(t, &promise, most_threads, options.with_monitors));
    const Snapshot *snapshots = snapshots_take(t, &scratch, ids, options, &count);
    promise_settle(&promise);
    if (!infos) infos = jni_local(t, TRY(array_of(t, TRY(boot_class(t, THREAD_INFO)), count)));
    for (int32_t i = 0; i < count; i++) {
        const Object *info = snapshots[i].thread.slot ? TRY(thread_info_new(t, &snapshots[i])) : NULL;
        array_store_ref(jni_object(infos), i, info);
    }
    return infos;
}

jint management_thread_info(JNIEnv *env, jlongArray ids, jint max_depth, jobjectArray infos) {
    VM_ENTRY(env);
    return dump(t, ids, (DumpOptions){.max_depth = max_depth}, infos) ? JNI_OK : JNI_ERR;
}

jobjectArray management_dump_threads(JNIEnv *env, jlongArray ids, jboolean with_monitors, jboolean with_synchronizers,
                                     jint max_depth) {
    VM_ENTRY(env);
    return dump(t, ids, (DumpOptions){max_depth, with_monitors, with_synchronizers}, NULL);
}

jobjectArray management_find_deadlocks(JNIEnv *env, jboolean of_monitors_only) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    Handles handles = {0};
    safepoint_begin(t);
    LockOwners owners = {0};
    ObjectList deadlocked = threads_deadlocked(&owners, &scratch, !of_monitors_only);
    lock_owners_free(&owners);
    for (uint32_t i = 0; i < deadlocked.count; i++)
        VECTOR_PUSH_IN(&scratch, &handles, handle_new(t, deadlocked.items[i]));
    safepoint_end(t);
    return handles.count ? jni_local(t, array_of_handles(t, known.Thread, &handles)) : NULL;
}

jobjectArray management_find_monitor_deadlocks(JNIEnv *env) { return management_find_deadlocks(env, true); }

void management_reset_stall_times(Thread *t, jlong id) {
    safepoint_begin(t);
    for (Thread *thread = threads; thread; thread = thread->next)
        if (!id || (thread->object && java_thread_id(java_thread_object(thread)) == id))
            java_thread_reset_stall_times(thread);
    safepoint_end(t);
}

/* Measures. The thread is the caller, or is stopped, or for its CPU time at least cannot end. */

typedef jlong Measure(const Thread *thread);

/* Linux keeps the kind of a thread's clock in the low bits of its id. */
enum { CLOCK_KIND_MASK = 3, CLOCK_KIND_USER = 1 };

static jlong cpu_nanos(const Thread *thread, bool with_system_time) {
    if (!LOAD_ACQUIRE(thread->native_id)) return 0; /* It has been started, but has not run yet. */
    clockid_t clock;
    if (pthread_getcpuclockid(thread->pthread, &clock) != 0) return NOT_AVAILABLE;
    struct timespec time;
    if (clock_gettime(clock, &time) != 0) return NOT_AVAILABLE;
    jlong all = time.tv_sec * NANOS_PER_SECOND + time.tv_nsec;
    if (with_system_time) return all;
    if (clock_gettime((clock & ~CLOCK_KIND_MASK) | CLOCK_KIND_USER, &time) != 0) return NOT_AVAILABLE;
    return MIN(all, time.tv_sec * NANOS_PER_SECOND + time.tv_nsec); /* User time is sampled, so may exceed all. */
}

static jlong all_nanos(const Thread *thread) { return cpu_nanos(thread, true); }
static jlong user_nanos(const Thread *thread) { return cpu_nanos(thread, false); }
static jlong allocated_bytes(const Thread *thread) { return (jlong)thread_allocated_bytes(thread); }

static bool is_own_id(const Thread *t, jlong id) { return !id || id == java_thread_id(java_thread_object(t)); }

/* At a safepoint, or while the list is held. */
static jlong measure_one(jlong id, Measure *measure) {
    const Thread *thread = java_thread_by_id(id);
    return thread ? measure(thread) : NOT_AVAILABLE;
}

MAY_GC static void measure_each(JNIEnv *env, jlongArray ids, jlongArray values, Measure *measure) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    safepoint_begin(t);
    ThreadList found = find_threads(t, &scratch, jni_object(ids));
    for (uint32_t i = 0; i < found.count; i++)
        ARRAY_DATA(jni_object(values), jlong)[i] = found.items[i] ? measure(found.items[i]) : NOT_AVAILABLE;
    safepoint_end(t);
}

/* Monitors ask this of each thread in turn, so it stops none. */
jlong management_cpu_time(JNIEnv *env, jlong id, jboolean with_system_time) {
    VM_ENTRY(env);
    Measure *measure = with_system_time ? all_nanos : user_nanos;
    if (is_own_id(t, id)) return measure(t);
    threads_hold(t);
    jlong nanos = measure_one(id, measure);
    threads_release();
    return nanos;
}

void management_cpu_times(JNIEnv *env, jlongArray ids, jlongArray times, jboolean with_system_time) {
    measure_each(env, ids, times, with_system_time ? all_nanos : user_nanos);
}

jlong management_allocated(JNIEnv *env, jlong id) {
    VM_ENTRY(env);
    if (is_own_id(t, id)) return allocated_bytes(t);
    safepoint_begin(t);
    jlong bytes = measure_one(id, allocated_bytes);
    safepoint_end(t);
    return bytes;
}

void management_allocated_each(JNIEnv *env, jlongArray ids, jlongArray bytes) {
    measure_each(env, ids, bytes, allocated_bytes);
}

jlong management_allocated_total(JNIEnv *env) {
    VM_ENTRY(env);
    safepoint_begin(t);
    size_t bytes = threads_allocated_bytes();
    safepoint_end(t);
    return (jlong)bytes;
}
