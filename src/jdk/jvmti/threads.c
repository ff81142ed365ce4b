/* JVMTI: listing, describing, starting and signalling threads. */
#include "base/processor_time.h"
#include "jdk/jvmti/agent_threads.h"
#include "runtime/calls.h"
#include "runtime/named_fields.h"
#include "runtime/park.h"
#include "runtime/strings.h"
#include "runtime/virtual_thread.h"

static Thread *carrier_of(const Object *thread) {
    return virtual_thread_continuation(thread) ? virtual_thread_carrier(thread) : java_thread_record(thread);
}

static ThreadStatus status_of(const Object *thread, const Thread *carrier) {
    if (!virtual_thread_continuation(thread)) {
        bool carries = carrier && LOAD_HINT(carrier->current) != ref_encode(thread);
        return carries ? STATUS_IN_WAIT & ~JVMTI_THREAD_STATE_IN_OBJECT_WAIT : java_thread_status(thread);
    }
    ThreadStatus own = virtual_thread_status(thread);
    const Object *platform = carrier ? java_thread_object(carrier) : NULL;
    return own == STATUS_RUNNABLE && platform ? java_thread_status(platform) : own;
}

jint jvmti_thread_state(const Object *thread) {
    const Thread *carrier = carrier_of(thread);
    jint state = (jint)status_of(thread, carrier);
    if (!(state & JVMTI_THREAD_STATE_ALIVE)) return state;
    if (jvmti_is_suspended(thread)) state |= JVMTI_THREAD_STATE_SUSPENDED;
    if (LOAD_ACQUIRE(FIELD(thread, bool, offsets.Thread_interrupted))) state |= JVMTI_THREAD_STATE_INTERRUPTED;
    if (carrier && LOAD_HINT(carrier->current) == ref_encode(thread) && LOAD_HINT(carrier->state) == THREAD_NATIVE)
        state |= JVMTI_THREAD_STATE_IN_NATIVE;
    return state;
}

MAY_GC static jvmtiError get_state(jvmtiEnv *env, jthread reference, jint *state) {
    JVMTI_ENTRY(env);
    Object *thread;
    JVMTI_TRY(jvmti_find_thread(t, reference, &thread));
    JVMTI_REQUIRE(state, NULL_POINTER);
    *state = jvmti_thread_state(thread);
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError get_current(jvmtiEnv *env, jthread *thread) {
    JVMTI_ENTRY_IN(env, WHEN_STARTED);
    JVMTI_REQUIRE(thread, NULL_POINTER);
    *thread = jni_local(t, ref_decode(t->current));
    return JVMTI_ERROR_NONE;
}

References jvmti_platform_threads(Thread *t) {
    References found = {0};
    for (const Thread *other = threads; other; other = other->next)
        if (java_thread_is_visible(other)) VECTOR_PUSH(&found, jni_local(t, java_thread_object(other)));
    for (uint32_t i = 0; i < found.count / 2; i++) {
        jobject younger = found.items[i];
        found.items[i] = found.items[found.count - 1 - i];
        found.items[found.count - 1 - i] = younger;
    }
    return found;
}

MAY_GC static jvmtiError get_all(jvmtiEnv *env, jint *count, jthread **result) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(count && result, NULL_POINTER);
    safepoint_begin(t);
    References found = jvmti_platform_threads(t);
    safepoint_end(t);
    return JVMTI_GIVE_VECTOR(count, result, &found);
}

jvmtiError jvmti_give_string(char **result, const Object *string) {
    SCRATCH_ARENA(scratch);
    return jvmti_give_text(result, string ? string_to_utf8(&scratch, string) : "");
}

MAY_GC static Object *group_of(Thread *t, Handle thread) {
    if (jvmti_thread_state(handle_get(thread)) & JVMTI_THREAD_STATE_TERMINATED) return NULL;
    if (!java_thread_is_virtual(handle_get(thread))) return java_thread_group(handle_get(thread));
    Slot group;
    JAVA_SCOPE(t);
    return call_bound(t, known.Thread, Thread_virtualThreadGroup, NULL, &group) ? ref_decode(group.ref) : NULL;
}

MAY_GC static jvmtiError get_info(jvmtiEnv *env, jthread reference, jvmtiThreadInfo *info) {
    JVMTI_ENTRY(env);
    Object *found;
    JVMTI_TRY(jvmti_find_thread(t, reference, &found));
    JVMTI_REQUIRE(info, NULL_POINTER);
    Handle held = reference ? jni_handle(reference) : (Handle){&t->current};
    info->thread_group = jni_local(t, group_of(t, held));
    const Object *thread = handle_get(held);
    info->priority = java_thread_priority(thread);
    info->is_daemon = java_thread_is_daemon(thread);
    info->context_class_loader = jni_local(t, BOUND_REF(thread, Thread_contextClassLoader));
    return jvmti_give_string(&info->name, java_thread_name(thread));
}

/* Signals. */

MAY_GC static jvmtiError stop_thread(jvmtiEnv *env, jthread thread, jobject exception) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_signal_thread);
    JVMTI_REQUIRE(thread, INVALID_THREAD);
    TARGET_SCOPE(target, t, thread);
    JVMTI_REQUIRE(exception, NULL_POINTER);
    JVMTI_REQUIRE(object_is_instance(jni_object(exception), known.Throwable), INVALID_OBJECT);
    Thread *carrier = target.context.carrier;
    bool is_virtual = java_thread_is_virtual(target.object);
    JVMTI_REQUIRE(!is_virtual || target_is_self(&target) || jvmti_is_suspended(target.object), THREAD_NOT_SUSPENDED);
    JVMTI_REQUIRE(carrier && carrier->current == ref_encode(target.object) && !carrier->is_switching, OPAQUE_FRAME);
    carrier->stop_exception = ref_encode(jni_object(exception));
    if (carrier == t) {
        STORE_RELEASE(t->poll_limit, POLL_REQUESTED);
    } else if (!is_virtual) { /* So that it leaves a wait, a sleep or a park. */
        FIELD(target.object, bool, offsets.Thread_interrupted) = true;
        park_interrupt(target.object);
    }
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError interrupt_thread(jvmtiEnv *env, jthread reference) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_signal_thread);
    Object *thread = jni_object(reference);
    JVMTI_REQUIRE(object_is_instance(thread, known.Thread), INVALID_THREAD);
    JVMTI_REQUIRE(jvmti_thread_is_alive(thread), THREAD_NOT_ALIVE);
    if (java_thread_is_virtual(thread)) {
        JAVA_SCOPE(t);
        JVMTI_REQUIRE(call_bound_virtual(t, known.Thread, Thread_interrupt, ARGS(slot_object(thread)), NULL), INTERNAL);
        return JVMTI_ERROR_NONE;
    }
    __atomic_store_n(&FIELD(thread, bool, offsets.Thread_interrupted), true, __ATOMIC_SEQ_CST);
    park_interrupt(thread);
    return JVMTI_ERROR_NONE;
}

/* The threads of agents. */

typedef struct {
    jvmtiEnv *env;
    jvmtiStartFunction function;
    const void *argument;
} Errand;

__thread bool jvmti_is_agents_thread;

MAY_GC static void run_errand(Thread *t, void *argument) {
    jvmti_is_agents_thread = true;
    Errand errand = *(Errand *)argument;
    os_free(argument);
    NOTIFY(t, THREAD_START);
    LocalFrame frame;
    local_frame_open(t, &frame, false);
    safe_region_enter_as(t, THREAD_NATIVE);
    errand.function(errand.env, jni_env(t), (void *)errand.argument);
    return_from_native(t);
    local_frame_leave(t, &frame);
    java_thread_end(t);
}

MAY_GC static jvmtiError run_agent_thread(jvmtiEnv *env, jthread reference, jvmtiStartFunction function,
                                          const void *argument, jint priority) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(function, NULL_POINTER);
    const Object *thread = jni_object(reference);
    JVMTI_REQUIRE(object_is_instance(thread, known.Thread), INVALID_THREAD);
    if (java_thread_is_virtual(thread)) return (jvmtiError)JVMTI_ERROR_UNSUPPORTED;
    JVMTI_REQUIRE(java_thread_status(thread) == STATUS_NEW && !java_thread_record(thread), INVALID_THREAD);
    JVMTI_REQUIRE(priority >= JVMTI_THREAD_MIN_PRIORITY && priority <= JVMTI_THREAD_MAX_PRIORITY, INVALID_PRIORITY);
    Errand *errand = os_allocate(sizeof *errand);
    *errand = (Errand){env, function, argument};
    JAVA_SCOPE(t);
    if (java_thread_start_daemon(t, jni_handle(reference), priority, run_errand, errand)) return JVMTI_ERROR_NONE;
    os_free(errand);
    return JVMTI_ERROR_OUT_OF_MEMORY;
}

/* Storage. */

static jvmtiError find_living(const Thread *t, jthread reference, Object **thread) {
    JVMTI_TRY(jvmti_find_thread(t, reference, thread));
    JVMTI_REQUIRE(jvmti_thread_is_alive(*thread), THREAD_NOT_ALIVE);
    return JVMTI_ERROR_NONE;
}

/* A thread that is being attached, or has ended, may have no object, and then keeps nothing. */
MAY_GC static jvmtiError set_storage(jvmtiEnv *env, jthread reference, const void *data) {
    JVMTI_ENTRY_IN(env, WHEN_STARTED);
    if (!reference && !t->current) return JVMTI_ERROR_NONE;
    Object *thread;
    JVMTI_TRY(find_living(t, reference, &thread));
    LOCK_SCOPE(&jvmti_lock);
    if (data || agent_thread_find(thread))
        interest_make(agent_thread_make(thread), jvmti_environment(env))->storage = data;
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError get_storage(jvmtiEnv *env, jthread reference, void **data) {
    JVMTI_ENTRY_IN(env, WHEN_STARTED);
    JVMTI_REQUIRE(data, NULL_POINTER);
    *data = NULL;
    if (!reference && !t->current) return JVMTI_ERROR_NONE;
    Object *thread;
    JVMTI_TRY(find_living(t, reference, &thread));
    LOCK_SCOPE(&jvmti_lock);
    const Interest *interest = interest_find(agent_thread_find(thread), jvmti_environment(env));
    if (interest) *data = (void *)interest->storage;
    return JVMTI_ERROR_NONE;
}

/* Processor time. */

MAY_GC static jvmtiError get_processor_time(jvmtiEnv *env, jthread reference, jlong *nanos) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_get_thread_cpu_time);
    Object *thread;
    JVMTI_TRY(find_living(t, reference, &thread));
    JVMTI_REQUIRE(nanos, NULL_POINTER);
    if (java_thread_is_virtual(thread)) return (jvmtiError)JVMTI_ERROR_UNSUPPORTED;
    const Thread *carrier = java_thread_record(thread);
    JVMTI_REQUIRE(carrier, THREAD_NOT_ALIVE);
    *nanos = processor_nanos_of_thread(LOAD_ACQUIRE(carrier->native_id));
    return JVMTI_ERROR_NONE;
}

void jvmti_add_thread_functions(jvmtiInterface_1 *functions) {
    functions->GetThreadState = get_state;
    functions->GetCurrentThread = get_current;
    functions->GetAllThreads = get_all;
    functions->GetThreadInfo = get_info;
    functions->StopThread = stop_thread;
    functions->InterruptThread = interrupt_thread;
    functions->RunAgentThread = run_agent_thread;
    functions->SetThreadLocalStorage = set_storage;
    functions->GetThreadLocalStorage = get_storage;
    functions->GetThreadCpuTime = get_processor_time;
}
