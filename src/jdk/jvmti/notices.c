/* From the VM's notices (model/agent_notices.h), and the JDK's calls for virtual threads, to JVMTI's events. */
#include "jdk/jvmti/agent_threads.h"
#include "jdk/jvmti/events.h"
#include "runtime/java_thread.h"

#include <string.h>

MAY_GC static void post_class(Thread *t, jvmtiEvent event, const Class *type) {
    if (!type->mirror) return;
    DELIVER (d, t, event, .objects = {handle_new(t, class_mirror(type))})
        CALL_AGENT(d, ClassLoad, d.thread, d.locals[0]);
}

/* All four events of threads have one signature. */
MAY_GC static void post_thread(Thread *t, jvmtiEvent event) {
    DELIVER (d, t, event) CALL_AGENT(d, ThreadStart, d.thread);
}

MAY_GC static void post_contention(Thread *t, jvmtiEvent event, Handle monitor) {
    DELIVER (d, t, event, .objects = {monitor}) {
        if (event == JVMTI_EVENT_MONITOR_CONTENDED_ENTER) {
            VM_ACCESS_ENTRY(jni_env(d.t));
            java_thread_set_status(d.t, STATUS_BLOCKED);
        }
        CALL_AGENT(d, MonitorContendedEnter, d.thread, d.locals[0]);
    }
    java_thread_set_status(t, STATUS_RUNNABLE);
}

MAY_GC static void post_exhaustion(Thread *t, const char *message) {
    static __thread bool is_posting; /* The agent may itself run out of memory. */
    if (is_posting) return;
    jint causes = JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR;
    if (strstr(message, "Java heap") || strstr(message, "array size")) causes |= JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP;
    if (strstr(message, "native thread")) causes |= JVMTI_RESOURCE_EXHAUSTED_THREADS;
    is_posting = true;
    DELIVER (d, t, JVMTI_EVENT_RESOURCE_EXHAUSTED) CALL_AGENT(d, ResourceExhausted, causes, NULL, message);
    is_posting = false;
}

MAY_GC static void dispatch(Thread *t, const Notice *notice, Handle object) {
    switch (notice->kind) {
    case NOTICE_THREAD_START: jvmti_refresh(t); return post_thread(t, JVMTI_EVENT_THREAD_START);
    case NOTICE_THREAD_END: post_thread(t, JVMTI_EVENT_THREAD_END); return agent_thread_end(t);
    case NOTICE_CLASS_LOAD: return post_class(t, JVMTI_EVENT_CLASS_LOAD, notice->type);
    case NOTICE_CLASS_PREPARE: return post_class(t, JVMTI_EVENT_CLASS_PREPARE, notice->type);
    case NOTICE_CONTENDED_ENTER: return post_contention(t, JVMTI_EVENT_MONITOR_CONTENDED_ENTER, object);
    case NOTICE_CONTENDED_ENTERED: return post_contention(t, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, object);
    case NOTICE_WAIT:
        DELIVER (d, t, JVMTI_EVENT_MONITOR_WAIT, .objects = {object})
            CALL_AGENT(d, MonitorWait, d.thread, d.locals[0], notice->millis);
        return;
    case NOTICE_WAITED:
        DELIVER (d, t, JVMTI_EVENT_MONITOR_WAITED, .objects = {object})
            CALL_AGENT(d, MonitorWaited, d.thread, d.locals[0], notice->has_timed_out);
        return;
    case NOTICE_ALLOCATION: return jvmti_post_allocation(t, object);
    case NOTICE_OUT_OF_MEMORY: return post_exhaustion(t, notice->message);
    case NOTICE_DEOPTIMIZING: return jvmti_lend_early_objects(t, notice->removed);
    case NOTICE_DEOPTIMIZED: return jvmti_apply_frame_edits(t);
    case NOTICE_UNMOUNTING: return jvmti_begin_switch(t);
    case NOTICE_MOUNTED: return jvmti_end_switch(t);
    default: return jvmti_notify_of_frame(t, notice);
    }
}

void jvmti_notify(Thread *t, const Notice *notice) {
    HANDLE_SCOPE(t);
    Handle object = notice->object ? handle_new(t, ref_decode(*notice->object)) : (Handle){0};
    dispatch(t, notice, object);
    if (notice->object) *notice->object = *object.slot;
}

void *jvmti_bind_native(Thread *t, Method *method, void *function) {
    if (jvmti_is_enabled(ON(NATIVE_METHOD_BIND))) jvmti_track_methods();
    DELIVER (d, t, JVMTI_EVENT_NATIVE_METHOD_BIND)
        CALL_AGENT(d, NativeMethodBind, d.thread, (jmethodID)method, function, &function);
    return function;
}

/* java.lang.VirtualThread calls these around each switch. Unless an agent needs them, compiled code leaves them out. */

MAY_GC static void begin_or_end_switch(JNIEnv *env, bool begins) {
    if (!agent_needs.virtual_threads) return;
    VM_ENTRY(env);
    if (begins)
        jvmti_begin_switch(t);
    else
        jvmti_end_switch(t);
}

VM_EXPORT void JVM_VirtualThreadMount(JNIEnv *env, UNUSED jobject thread, jboolean hides) {
    begin_or_end_switch(env, hides);
}

VM_EXPORT void JVM_VirtualThreadUnmount(JNIEnv *env, UNUSED jobject thread, jboolean hides) {
    begin_or_end_switch(env, hides);
}

VM_EXPORT void JVM_VirtualThreadHideFrames(JNIEnv *env, UNUSED jobject thread, jboolean hides) {
    begin_or_end_switch(env, hides);
}

VM_EXPORT void JVM_VirtualThreadStart(JNIEnv *env, UNUSED jobject thread) {
    if (!agent_needs.virtual_threads) return;
    VM_ENTRY(env);
    jvmti_end_switch(t);
    post_thread(t, (jvmtiEvent)EVENT_OF_VIRTUAL_START);
}

VM_EXPORT void JVM_VirtualThreadEnd(JNIEnv *env, UNUSED jobject thread) {
    if (!LOAD_ACQUIRE(jvmti_environments)) return;
    VM_ENTRY(env);
    post_thread(t, (jvmtiEvent)EVENT_OF_VIRTUAL_END);
    agent_thread_end(t);
    if (agent_needs.virtual_threads) jvmti_begin_switch(t);
}

VM_EXPORT void JVM_VirtualThreadDisableSuspend(JNIEnv *env, UNUSED jclass type, jboolean disables) {
    if (!agent_needs.virtual_threads) return;
    VM_ENTRY(env);
    t->delays_suspension = disables;
    if (!disables) jvmti_heed_suspension(t);
}
