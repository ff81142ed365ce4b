/* jdk.internal.vm.ThreadSnapshot: one thread's state, stack and monitors, of which the JDK makes its thread dumps. */
#include "engine/contexts.h"
#include "inspect/thread_locks.h"
#include "jdk/reflect_support.h"
#include "link/initialize.h"
#include "runtime/thread_trace.h"
#include "runtime/virtual_thread.h"
#include "thread/safepoint.h"

/* From ThreadSnapshot.BlockerLockType. */
typedef enum { PARK_BLOCKER, WAITING_TO_LOCK, WAITING_ON } BlockerType;

typedef struct {
    Handle object;
    int depth;
} OwnedMonitor;

typedef struct {
    ThreadStatus status;
    Handle carrier, blocker;
    BlockerType blocker_type;
    ThreadTrace trace;
    VECTOR(OwnedMonitor) monitors;
} Snapshot;

static void take_frames(Thread *t, Arena *scratch, Snapshot *snapshot, const ExecutionContext *context) {
    snapshot->trace = thread_trace_take(t, scratch, context);
    HeldMonitors held = thread_held_monitors(scratch, context);
    for (uint32_t i = 0; i < held.count; i++) {
        OwnedMonitor monitor = {handle_new(t, held.items[i].object), held.items[i].depth};
        VECTOR_PUSH_IN(scratch, &snapshot->monitors, monitor);
    }
    if (snapshot->status == STATUS_PARKED || snapshot->status == STATUS_PARKED_TIMED) {
        handle_set(snapshot->blocker, BOUND_REF(ref_decode(context->thread), Thread_parkBlocker));
    } else if (snapshot->status != STATUS_RUNNABLE) {
        handle_set(snapshot->blocker, ref_decode(context->blocked_on));
        snapshot->blocker_type = snapshot->status == STATUS_BLOCKED ? WAITING_TO_LOCK : WAITING_ON;
    }
}

/* At a safepoint. */
static void take_virtual(Thread *t, Arena *scratch, Snapshot *snapshot, const Object *thread) {
    snapshot->status = virtual_thread_status(thread);
    const Thread *carrier = virtual_thread_carrier(thread);
    if (carrier) handle_set(snapshot->carrier, java_thread_object(carrier));
    ExecutionContext context;
    if (!context_find(scratch, thread, &context)) return;
    if (context.carrier && snapshot->status == STATUS_RUNNABLE)
        snapshot->status = java_thread_status(java_thread_object(context.carrier));
    take_frames(t, scratch, snapshot, &context);
}

/* Inside threads_hold. */
static void take_platform(Thread *t, Arena *scratch, Snapshot *snapshot, const Object *thread) {
    Thread *target = java_thread_record(thread);
    if (target) handshake_begin(t, target);
    snapshot->status = target && thread_has_mounted_frames(target) ? STATUS_IN_WAIT : java_thread_status(thread);
    if (!target) return;
    ExecutionContext context = context_of_platform_thread(target);
    take_frames(t, scratch, snapshot, &context);
    handshake_end(t, target);
}

/* A virtual thread can go from one carrier to another, so only a safepoint holds it still. */
MAY_GC static Snapshot take(Thread *t, Arena *scratch, Handle thread) {
    Snapshot snapshot = {.carrier = handle_new(t, NULL), .blocker = handle_new(t, NULL)};
    if (virtual_thread_continuation(handle_get(thread))) {
        safepoint_begin(t);
        take_virtual(t, scratch, &snapshot, handle_get(thread));
        safepoint_end(t);
    } else {
        threads_hold(t);
        take_platform(t, scratch, &snapshot, handle_get(thread));
        threads_release();
    }
    return snapshot;
}

MAY_THROW static Object *make_locks(Thread *t, const Snapshot *snapshot) {
    HANDLE_SCOPE(t);
    Class *type = TRY(boot_class(t, "jdk/internal/vm/ThreadSnapshot$ThreadLock"));
    TRY(class_initialize(t, type));
    Handle locks = handle_new(t, TRY(array_of(t, type, snapshot->monitors.count)));
    for (uint32_t i = 0; i < snapshot->monitors.count; i++) {
        Object *lock = TRY(object_new(t, type));
        BOUND_FIELD(lock, int32_t, ThreadLock_depth) = snapshot->monitors.items[i].depth;
        object_store_ref(lock, bound_offset(lock, ThreadLock_obj), handle_get(snapshot->monitors.items[i].object));
        array_store_ref(handle_get(locks), (int32_t)i, lock);
    }
    return handle_get(locks);
}

/* NULL also if the thread has ended. */
MAY_THROW static Object *make_snapshot(Thread *t, Handle thread) {
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    Snapshot snapshot = take(t, &scratch, thread);
    if (snapshot.status == STATUS_TERMINATED) return NULL;
    Handle made = handle_new(t, TRY(object_new(t, TRY(boot_class(t, "jdk/internal/vm/ThreadSnapshot")))));
    BOUND_FIELD(handle_get(made), int32_t, ThreadSnapshot_threadStatus) = (int32_t)snapshot.status;
    BOUND_FIELD(handle_get(made), int32_t, ThreadSnapshot_blockerTypeOrdinal) = (int32_t)snapshot.blocker_type;
    TRY_STORE_BOUND(t, made, ThreadSnapshot_name, java_thread_name(handle_get(thread)));
    TRY_STORE_BOUND(t, made, ThreadSnapshot_carrierThread, handle_get(snapshot.carrier));
    TRY_STORE_BOUND(t, made, ThreadSnapshot_blockerObject, handle_get(snapshot.blocker));
    TRY_STORE_BOUND(t, made, ThreadSnapshot_stackTrace, thread_trace_elements(t, &snapshot.trace));
    TRY_STORE_BOUND(t, made, ThreadSnapshot_locks, make_locks(t, &snapshot));
    return handle_get(made);
}

VM_EXPORT jobject JVM_CreateThreadSnapshot(JNIEnv *env, jobject thread) {
    VM_ENTRY(env);
    return jni_local(t, make_snapshot(t, jni_handle(thread)));
}
