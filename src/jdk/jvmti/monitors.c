/* JVMTI: who holds and who awaits the monitors of objects. */
#include "engine/contexts.h"
#include "inspect/thread_locks.h"
#include "jdk/jvmti/agent_threads.h"
#include "runtime/java_thread.h"

typedef VECTOR(jvmtiMonitorStackDepthInfo) Owned;

/* Each monitor once, with the youngest frame that has entered it. */
static Owned owned_by(Target *target) {
    HeldMonitors held = thread_held_monitors(&target->scratch, &target->context);
    Table seen = {0};
    Owned owned = {0};
    for (const HeldMonitor *monitor = held.items; monitor != held.items + held.count; monitor++) {
        if (table_get(&seen, monitor->object)) continue;
        table_put(&seen, monitor->object, monitor->object);
        VECTOR_PUSH(&owned, ((jvmtiMonitorStackDepthInfo){jni_local(target->t, monitor->object), monitor->depth}));
    }
    table_free(&seen);
    return owned;
}

MAY_GC static jvmtiError get_owned_with_depths(jvmtiEnv *env, jthread thread, jint *count,
                                               jvmtiMonitorStackDepthInfo **result) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_get_owned_monitor_stack_depth_info);
    TARGET_SCOPE(target, t, thread);
    JVMTI_REQUIRE(count && result, NULL_POINTER);
    Owned owned = owned_by(&target);
    return JVMTI_GIVE_VECTOR(count, result, &owned);
}

MAY_GC static jvmtiError get_owned(jvmtiEnv *env, jthread thread, jint *count, jobject **result) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_get_owned_monitor_info);
    TARGET_SCOPE(target, t, thread);
    JVMTI_REQUIRE(count && result, NULL_POINTER);
    Owned owned = owned_by(&target);
    References monitors = {0};
    for (uint32_t i = 0; i < owned.count; i++) VECTOR_PUSH(&monitors, owned.items[i].monitor);
    VECTOR_FREE(&owned);
    return JVMTI_GIVE_VECTOR(count, result, &monitors);
}

static bool is_in_wait(const Object *thread) { return jvmti_thread_state(thread) & JVMTI_THREAD_STATE_IN_OBJECT_WAIT; }

/* Until JDK 23, a thread that waits to be notified counts as contending. */
MAY_GC static jvmtiError get_contended(jvmtiEnv *env, jthread thread, jobject *monitor) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_get_current_contended_monitor);
    TARGET_SCOPE(target, t, thread);
    JVMTI_REQUIRE(monitor, NULL_POINTER);
    bool counts = release_is_in(UNTIL_21) || !is_in_wait(target.object);
    *monitor = counts ? jni_local(t, ref_decode(target.context.blocked_on)) : NULL;
    return JVMTI_ERROR_NONE;
}

/* At a safepoint. A waiting thread keeps its entries of the monitor that it has given up. Virtual threads are left
 * out, as the specification has it. */
static void find_users(Thread *t, Ref object, jvmtiMonitorUsage *usage, References *entering, References *waiting) {
    References all = jvmti_platform_threads(t);
    for (uint32_t i = 0; i < all.count; i++) {
        ExecutionContext context = context_of_platform_thread(java_thread_record(jni_object(all.items[i])));
        if (context.blocked_on == object) {
            bool waits = is_in_wait(jni_object(all.items[i]));
            if (waits) VECTOR_PUSH(waiting, all.items[i]);
            if (!waits || release_is_in(UNTIL_21)) VECTOR_PUSH(entering, jni_local(t, jni_object(all.items[i])));
            continue;
        }
        for (const HeldLock *held = context.locks; held < context.locks_top; held++) {
            if (held->object != object) continue;
            usage->owner = all.items[i];
            usage->entry_count++;
        }
    }
    VECTOR_FREE(&all);
}

MAY_GC static jvmtiError get_usage(jvmtiEnv *env, jobject object, jvmtiMonitorUsage *usage) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_get_monitor_info);
    JVMTI_REQUIRE(jni_object(object), INVALID_OBJECT);
    JVMTI_REQUIRE(usage, NULL_POINTER);
    *usage = (jvmtiMonitorUsage){0};
    References entering = {0}, waiting = {0};
    safepoint_begin(t);
    find_users(t, ref_encode(jni_object(object)), usage, &entering, &waiting);
    safepoint_end(t);
    jvmtiError error = JVMTI_GIVE_VECTOR(&usage->waiter_count, &usage->waiters, &entering);
    jvmtiError second = JVMTI_GIVE_VECTOR(&usage->notify_waiter_count, &usage->notify_waiters, &waiting);
    return error ?: second;
}

void jvmti_add_monitor_functions(jvmtiInterface_1 *functions) {
    functions->GetOwnedMonitorInfo = get_owned;
    functions->GetOwnedMonitorStackDepthInfo = get_owned_with_depths;
    functions->GetCurrentContendedMonitor = get_contended;
    functions->GetObjectMonitorUsage = get_usage;
}
