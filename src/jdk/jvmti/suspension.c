/* JVMTI: suspending and resuming threads.
 *
 * Thread.is_suspended stops a carrier at its next poll. It follows the Java thread that the carrier runs: a suspended
 * virtual thread stops whichever carrier mounts it, and a suspended platform thread stops only once it carries none.
 * No carrier stops in the middle of a switch. Others change all this only at a safepoint. */
#include "jdk/jvmti/agent_threads.h"
#include "runtime/monitor.h"
#include "runtime/virtual_thread.h"

static bool are_all_suspended; /* Virtual threads, unless their own state says otherwise. */

static bool is_virtual(const Object *thread) { return virtual_thread_continuation(thread) != NULL; }
static bool is_own_thread(const Thread *carrier) {
    return carrier->current == carrier->object && !carrier->is_switching;
}

static bool virtual_thread_is_suspended(const Object *thread) {
    LOCK_SCOPE(&jvmti_lock);
    const AgentThread *state = agent_thread_find(thread);
    return state && state->suspension != SUSPENDED_WITH_ALL ? state->suspension == SUSPENDED : are_all_suspended;
}

bool jvmti_is_suspended(const Object *thread) {
    if (is_virtual(thread)) return jvmti_thread_is_alive(thread) && virtual_thread_is_suspended(thread);
    const Thread *carrier = TRY(java_thread_record(thread));
    return LOAD_ORDERED_BY(safepoint_end, carrier->owes_suspension) ||
           (LOAD_ORDERED_BY(safepoint_end, carrier->is_suspended) && is_own_thread(carrier));
}

static void set_stopped(Thread *t, Thread *carrier, bool is_stopped) {
    STORE_ORDERED_BY(safepoint_end, carrier->is_suspended, is_stopped);
    if (is_stopped && carrier->blocked_on && carrier != t) monitor_wake_entrants(t, ref_decode(carrier->blocked_on));
}

static void follow_current_thread(Thread *t, Thread *carrier) {
    if (carrier->is_switching || !carrier->current) return;
    if (!is_own_thread(carrier)) {
        set_stopped(t, carrier,
                    !carrier->delays_suspension && virtual_thread_is_suspended(ref_decode(carrier->current)));
    } else if (carrier->owes_suspension && !carrier->delays_suspension) {
        carrier->owes_suspension = false;
        set_stopped(t, carrier, true);
    }
}

void jvmti_heed_suspension(Thread *t) {
    follow_current_thread(t, t);
    if (t->is_suspended) safepoint_block(t);
}

void jvmti_begin_switch(Thread *t) {
    t->is_switching = true;
    t->watch = 0;
}

void jvmti_end_switch(Thread *t) {
    t->is_switching = false;
    jvmti_refresh(t);
    jvmti_apply_frame_edits(t);
    jvmti_heed_suspension(t);
    jvmti_apply_frame_edits(t);
}

/* At a safepoint. */
static jvmtiError set_suspended(Thread *t, jthread reference, bool is_suspended) {
    Object *thread;
    JVMTI_TRY(jvmti_find_thread(t, reference, &thread));
    JVMTI_REQUIRE(jvmti_thread_is_alive(thread), THREAD_NOT_ALIVE);
    if (jvmti_is_suspended(thread) == is_suspended)
        return is_suspended ? JVMTI_ERROR_THREAD_SUSPENDED : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
    if (is_virtual(thread)) {
        LOCK_SCOPE(&jvmti_lock);
        agent_thread_make(thread)->suspension = is_suspended ? SUSPENDED : RESUMED;
        return JVMTI_ERROR_NONE;
    }
    Thread *carrier = java_thread_record(thread);
    carrier->owes_suspension = is_suspended;
    if (!is_suspended && is_own_thread(carrier)) set_stopped(t, carrier, false);
    return JVMTI_ERROR_NONE;
}

/* The caller may have suspended itself. */
MAY_GC static void end_safepoint(Thread *t) {
    for (Thread *carrier = threads; carrier; carrier = carrier->next) follow_current_thread(t, carrier);
    safepoint_end(t);
    safepoint_poll(t);
}

MAY_GC static jvmtiError set_one(jvmtiEnv *env, jthread thread, bool is_suspended) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_suspend);
    JVMTI_REQUIRE(thread || is_suspended, INVALID_THREAD);
    safepoint_begin(t);
    jvmtiError error = set_suspended(t, thread, is_suspended);
    end_safepoint(t);
    return error;
}

MAY_GC static jvmtiError set_list(jvmtiEnv *env, jint count, const jthread *list, jvmtiError *results,
                                  bool is_suspended) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_suspend);
    JVMTI_REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    JVMTI_REQUIRE(list && results, NULL_POINTER);
    safepoint_begin(t);
    for (jint i = 0; i < count; i++)
        results[i] = list[i] ? set_suspended(t, list[i], is_suspended) : JVMTI_ERROR_INVALID_THREAD;
    end_safepoint(t);
    return JVMTI_ERROR_NONE;
}

static void join_all(AgentThread *thread) { thread->suspension = SUSPENDED_WITH_ALL; }

MAY_GC static jvmtiError set_all_virtual(jvmtiEnv *env, jint count, const jthread *exceptions, bool is_suspended) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_suspend);
    JVMTI_REQUIRE(jvmti_environment(env)->capabilities.bits & CAN_SUPPORT_VIRTUAL_THREADS, MUST_POSSESS_CAPABILITY);
    JVMTI_REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    JVMTI_REQUIRE(exceptions || !count, NULL_POINTER);
    for (jint i = 0; i < count; i++)
        JVMTI_REQUIRE(jni_object(exceptions[i]) && is_virtual(jni_object(exceptions[i])), INVALID_THREAD);
    SCRATCH_ARENA(scratch);
    bool *were_suspended = ARENA_ARRAY(&scratch, bool, count);
    safepoint_begin(t);
    for (jint i = 0; i < count; i++) were_suspended[i] = virtual_thread_is_suspended(jni_object(exceptions[i]));
    lock_acquire(&jvmti_lock);
    are_all_suspended = is_suspended;
    agent_threads_for_each(join_all);
    for (jint i = 0; i < count; i++)
        if (jvmti_thread_is_alive(jni_object(exceptions[i])))
            agent_thread_make(jni_object(exceptions[i]))->suspension = were_suspended[i] ? SUSPENDED : RESUMED;
    lock_release(&jvmti_lock);
    end_safepoint(t);
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError suspend_thread(jvmtiEnv *env, jthread thread) { return set_one(env, thread, true); }
MAY_GC static jvmtiError resume_thread(jvmtiEnv *env, jthread thread) { return set_one(env, thread, false); }

MAY_GC static jvmtiError suspend_list(jvmtiEnv *env, jint count, const jthread *list, jvmtiError *results) {
    return set_list(env, count, list, results, true);
}

MAY_GC static jvmtiError resume_list(jvmtiEnv *env, jint count, const jthread *list, jvmtiError *results) {
    return set_list(env, count, list, results, false);
}

MAY_GC static jvmtiError suspend_all_virtual(jvmtiEnv *env, jint count, const jthread *exceptions) {
    return set_all_virtual(env, count, exceptions, true);
}

MAY_GC static jvmtiError resume_all_virtual(jvmtiEnv *env, jint count, const jthread *exceptions) {
    return set_all_virtual(env, count, exceptions, false);
}

void jvmti_add_suspension_functions(jvmtiInterface_1 *functions) {
    functions->SuspendThread = suspend_thread;
    functions->ResumeThread = resume_thread;
    functions->SuspendThreadList = suspend_list;
    functions->ResumeThreadList = resume_list;
    jvmti_set_function(functions, SUSPEND_ALL_VIRTUAL_THREADS, suspend_all_virtual);
    jvmti_set_function(functions, RESUME_ALL_VIRTUAL_THREADS, resume_all_virtual);
}
