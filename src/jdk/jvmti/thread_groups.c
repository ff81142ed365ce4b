/* JVMTI: thread groups. */
#include "jdk/jvmti/agent_threads.h"
#include "runtime/calls.h"
#include "runtime/java_thread.h"
#include "runtime/named_fields.h"

static bool is_group(jobject reference) {
    return object_is_instance(jni_object(reference), object_class(java_thread_system_group()));
}

MAY_GC static jvmtiError get_top_groups(jvmtiEnv *env, jint *count, jthreadGroup **groups) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(count && groups, NULL_POINTER);
    *count = 1;
    return jvmti_give(groups, &(jobject){jni_local(t, java_thread_system_group())}, sizeof(jobject));
}

MAY_GC static jvmtiError get_group_info(jvmtiEnv *env, jthreadGroup reference, jvmtiThreadGroupInfo *info) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(is_group(reference), INVALID_THREAD_GROUP);
    JVMTI_REQUIRE(info, NULL_POINTER);
    const Object *group = jni_object(reference), *name = BOUND_REF(group, ThreadGroup_name);
    *info = (jvmtiThreadGroupInfo){.parent = jni_local(t, BOUND_REF(group, ThreadGroup_parent)),
                                   .max_priority = BOUND_FIELD(group, int32_t, ThreadGroup_maxPriority),
                                   .is_daemon = BOUND_FIELD(group, bool, ThreadGroup_daemon)};
    return name ? jvmti_give_string(&info->name, name) : JVMTI_ERROR_NONE;
}

/* The array may be NULL, and may hold nulls. */
MAY_GC static const Object *subgroups_of(Thread *t, const Object *group) {
    if (binding_exists(ThreadGroup_groups)) return BOUND_REF(group, ThreadGroup_groups);
    JAVA_SCOPE(t);
    Slot array;
    TRY(call_bound(t, object_class(group), ThreadGroup_subgroupsAsArray, ARGS(slot_object(group)), &array));
    return ref_decode(array.ref);
}

MAY_GC static jvmtiError get_group_children(jvmtiEnv *env, jthreadGroup group, jint *thread_count, jthread **members,
                                            jint *group_count, jthreadGroup **groups) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(is_group(group), INVALID_THREAD_GROUP);
    JVMTI_REQUIRE(thread_count && members && group_count && groups, NULL_POINTER);
    safepoint_begin(t);
    References found = jvmti_platform_threads(t);
    safepoint_end(t);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < found.count; i++)
        if (java_thread_group(jni_object(found.items[i])) == jni_object(group)) found.items[kept++] = found.items[i];
    found.count = kept;
    JVMTI_TRY(JVMTI_GIVE_VECTOR(thread_count, members, &found));

    const Object *array = subgroups_of(t, jni_object(group));
    for (int32_t i = 0; array && i < array_length(array); i++)
        if (array_load_ref(array, i)) VECTOR_PUSH(&found, jni_local(t, array_load_ref(array, i)));
    return JVMTI_GIVE_VECTOR(group_count, groups, &found);
}

void jvmti_add_thread_group_functions(jvmtiInterface_1 *functions) {
    functions->GetTopThreadGroups = get_top_groups;
    functions->GetThreadGroupInfo = get_group_info;
    functions->GetThreadGroupChildren = get_group_children;
}
