/* The native methods of java.lang.Thread. */
#include "engine/contexts.h"
#include "jdk/builtins.h"
#include "jdk/jni/support.h"
#include "link/loading.h"
#include "runtime/exceptions.h"
#include "runtime/java_thread.h"
#include "runtime/monitor.h"
#include "runtime/objects.h"
#include "runtime/park.h"
#include "runtime/strings.h"
#include "runtime/thread_trace.h"
#include "runtime/virtual_thread.h"
#include "thread/threads.h"

#include <sched.h>

#define THREAD "java/lang/Thread"

VM_EXPORT jobject JVM_CurrentThread(JNIEnv *env, UNUSED jclass type) {
    VM_ENTRY(env);
    return jni_local(t, ref_decode(t->current));
}

VM_EXPORT void JVM_StartThread(JNIEnv *env, jobject thread) {
    VM_ENTRY(env);
    UNUSED bool has_started = java_thread_start(t, jni_object(thread));
}

VM_EXPORT void JVM_Yield(UNUSED JNIEnv *env, UNUSED jclass type) { sched_yield(); }

BUILTIN_IN(ONLY_17, sleep_millis, THREAD, "sleep", "(J)V") {
    int64_t nanos;
    if (__builtin_mul_overflow(args[0].l, NANOS_PER_MILLI, &nanos)) nanos = args[0].l < 0 ? -1 : INT64_MAX;
    return slot_int(park_sleep(t, nanos));
}

BUILTIN_IN(ONLY_21, sleep_nanos, THREAD, "sleep0", "(J)V") { return slot_int(park_sleep(t, args[0].l)); }
BUILTIN_ALIAS_IN(FROM_25, sleep_nanos, THREAD, "sleepNanos0", "(J)V");

/* The address of the counter from which Java code takes the ids of threads. Those before it are the main thread's. */
VM_EXPORT jlong JVM_GetNextThreadIdOffset(UNUSED JNIEnv *env, UNUSED jclass type) {
    static int64_t next_id;
    COMPARE_AND_SET(next_id, 0, release_is_in(FROM_25) ? 4 : 2);
    return (jlong)(intptr_t)&next_id;
}

VM_EXPORT void JVM_Interrupt(JNIEnv *env, jobject thread) {
    VM_ENTRY(env);
    park_interrupt(jni_object(thread));
}

VM_EXPORT jboolean JVM_HoldsLock(JNIEnv *env, UNUSED jclass type, jobject object) {
    VM_ENTRY(env);
    return object ? monitor_is_held(t, jni_object(object)) : throw_new(t, "java/lang/NullPointerException", NULL);
}

/* Linux lets only a privileged process raise a priority, so priorities stay hints, as they do under HotSpot. */
VM_EXPORT void JVM_SetThreadPriority(UNUSED JNIEnv *env, UNUSED jobject thread, UNUSED jint priority) {}

VM_EXPORT void JVM_SetNativeThreadName(JNIEnv *env, jobject thread, jstring name) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    if (jni_object(thread) == java_thread_object(t) && !t->is_foreign)
        thread_set_native_name(java_thread_native_name(&scratch, jni_object(name)));
}

VM_EXPORT void JVM_StopThread(JNIEnv *env, jobject thread, jobject exception) {
    VM_ENTRY(env);
    java_thread_stop(t, jni_handle(thread), jni_handle(exception));
}

VM_EXPORT void JVM_SuspendThread(JNIEnv *env, jobject thread) {
    VM_ENTRY(env);
    java_thread_set_suspended(t, jni_handle(thread), true);
}

VM_EXPORT void JVM_ResumeThread(JNIEnv *env, jobject thread) {
    VM_ENTRY(env);
    java_thread_set_suspended(t, jni_handle(thread), false);
}

VM_EXPORT jobjectArray JVM_GetAllThreads(JNIEnv *env, UNUSED jclass type) {
    VM_ENTRY(env);
    return jni_local(t, java_threads_all(t));
}

/* A thread that is not alive gets null. */
static MAY_THROW Object *dump_threads(Thread *t, Handle targets) {
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    int32_t count = array_length(handle_get(targets));
    Class *trace_class = TRY(class_array_of(t, TRY(boot_class(t, "java/lang/StackTraceElement"))));
    Handle result = handle_new(t, TRY(array_new(t, TRY(class_array_of(t, trace_class)), count)));
    ThreadTrace *traces = ARENA_ARRAY(&scratch, ThreadTrace, count);
    bool *is_alive = ARENA_ARRAY(&scratch, bool, count);

    Promise promise = {0};
    TRY(thread_traces_make_room(t, &promise, (size_t)count, false));
    safepoint_begin(t);
    for (int32_t i = 0; i < count; i++) {
        Object *thread = array_load_ref(handle_get(targets), i);
        Thread *target = thread ? java_thread_record(thread) : NULL;
        is_alive[i] = target != NULL;
        if (!target) continue;
        ExecutionContext context = context_of_platform_thread(target);
        traces[i] = thread_trace_take(t, &scratch, &context);
    }
    safepoint_end(t);
    promise_settle(&promise);

    for (int32_t i = 0; i < count; i++) {
        Object *elements = is_alive[i] ? TRY(thread_trace_elements(t, &traces[i])) : NULL;
        array_store_ref(handle_get(result), i, elements);
    }
    return handle_get(result);
}

VM_EXPORT jobjectArray JVM_DumpThreads(JNIEnv *env, UNUSED jclass type, jobjectArray targets) {
    VM_ENTRY(env);
    return jni_local(t, dump_threads(t, jni_handle(targets)));
}

/* Inside threads_hold. False if the thread has ended, or is a virtual one that has no frames on a carrier. */
static bool trace_by_handshake(Thread *t, Arena *scratch, const Object *thread, ThreadTrace *trace) {
    bool is_virtual = virtual_thread_continuation(thread) != NULL;
    Thread *target = TRY(is_virtual ? virtual_thread_carrier(thread) : java_thread_record(thread));
    handshake_begin(t, target);
    ExecutionContext context = is_virtual ? context_running_on(target) : context_of_platform_thread(target);
    bool is_there = !is_virtual || (context.thread == ref_encode(thread) && context.frame != context.base);
    if (is_there) *trace = thread_trace_take(t, scratch, &context);
    handshake_end(t, target);
    return is_there;
}

/* Unlike a dump, it has only the frames that an exception would have. */
static void keep_shown_frames(ThreadTrace *trace) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < trace->count && kept < backtrace_most_frames(); i++)
        if (!method_is_left_out(trace->items[i].method)) trace->items[kept++] = trace->items[i];
    trace->count = kept;
}

VM_EXPORT jobject JVM_GetStackTrace(JNIEnv *env, jobject thread) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    Promise promise = {0};
    TRY(thread_traces_make_room(t, &promise, 1, false));
    ThreadTrace trace;
    threads_hold(t);
    bool is_taken = trace_by_handshake(t, &scratch, jni_object(thread), &trace);
    threads_release();
    promise_settle(&promise);
    if (!is_taken) return NULL;
    keep_shown_frames(&trace);
    return jni_local(t, thread_trace_elements(t, &trace));
}
