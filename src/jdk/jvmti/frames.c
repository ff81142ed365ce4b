/* JVMTI: stack traces, and requests to hear of the end of a frame. */
#include "engine/contexts.h"
#include "jdk/jvmti/agent_threads.h"

#include <string.h>

jvmtiFrameInfo jvmti_frame_info(const StackWalk *walk) {
    return (jvmtiFrameInfo){jvmti_frame_method(walk->method, walk->body), walk->body ? walk->bci : -1};
}

MAY_GC static jvmtiError get_frame_count(jvmtiEnv *env, jthread thread, jint *count) {
    JVMTI_ENTRY(env);
    TARGET_SCOPE(target, t, thread);
    JVMTI_REQUIRE(count, NULL_POINTER);
    *count = stack_height(stack_walk_of(&target.context));
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError get_frame_location(jvmtiEnv *env, jthread thread, jint depth, jmethodID *method,
                                            jlocation *location) {
    JVMTI_ENTRY(env);
    TARGET_SCOPE(target, t, thread);
    JVMTI_REQUIRE(depth >= 0, ILLEGAL_ARGUMENT);
    JVMTI_REQUIRE(method && location, NULL_POINTER);
    StackWalk walk;
    JVMTI_TRY(target_find_frame(&target, depth, &walk));
    jvmtiFrameInfo info = jvmti_frame_info(&walk);
    *method = info.method;
    *location = info.location;
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError get_stack_trace(jvmtiEnv *env, jthread thread, jint start, jint most, jvmtiFrameInfo *frames,
                                         jint *count) {
    JVMTI_ENTRY(env);
    if (!thread && !t->current && count) { /* One of the VM's own threads, or one that has ended. */
        *count = 0;
        return JVMTI_ERROR_NONE;
    }
    TARGET_SCOPE(target, t, thread);
    JVMTI_REQUIRE(most >= 0, ILLEGAL_ARGUMENT);
    JVMTI_REQUIRE(frames && count, NULL_POINTER);
    StackWalk walk = stack_walk_of(&target.context);
    if (start) {
        int height = stack_height(walk);
        JVMTI_REQUIRE(start < height && start >= -height, ILLEGAL_ARGUMENT);
        for (int skipped = start < 0 ? height + start : start; skipped; skipped--) stack_walk_next(&walk);
    }
    for (*count = 0; *count < most && stack_walk_next(&walk); ++*count) frames[*count] = jvmti_frame_info(&walk);
    return JVMTI_ERROR_NONE;
}

/* At a safepoint. The result is one block: the threads, and then all their frames. */
static jvmtiError give_traces(const jthread *list, size_t count, jint most, jvmtiStackInfo **result) {
    SCRATCH_ARENA(scratch);
    jvmtiStackInfo *infos = ARENA_ARRAY(&scratch, jvmtiStackInfo, count);
    VECTOR(jvmtiFrameInfo) frames = {0};
    for (size_t i = 0; i < count; i++) {
        SCRATCH_ARENA(view);
        ExecutionContext context;
        infos[i] = (jvmtiStackInfo){.thread = list[i], .state = jvmti_thread_state(jni_object(list[i]))};
        if (!context_find(&view, jni_object(list[i]), &context)) continue;
        for (StackWalk walk = stack_walk_of(&context); infos[i].frame_count < most && stack_walk_next(&walk);) {
            VECTOR_PUSH_IN(&scratch, &frames, jvmti_frame_info(&walk));
            infos[i].frame_count++;
        }
    }
    jvmtiStackInfo *block = jvmti_allocate(count * sizeof *infos + frames.count * sizeof *frames.items + 1);
    JVMTI_REQUIRE(block, OUT_OF_MEMORY);
    jvmtiFrameInfo *next = (jvmtiFrameInfo *)(block + count);
    if (frames.count) memcpy(next, frames.items, frames.count * sizeof *next);
    for (size_t i = 0; i < count; next += infos[i++].frame_count) {
        block[i] = infos[i];
        block[i].frame_buffer = next;
    }
    *result = block;
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError get_all_traces(jvmtiEnv *env, jint most, jvmtiStackInfo **result, jint *count) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(most >= 0, ILLEGAL_ARGUMENT);
    JVMTI_REQUIRE(result && count, NULL_POINTER);
    safepoint_begin(t);
    References all = jvmti_platform_threads(t);
    jvmtiError error = give_traces(all.items, all.count, most, result);
    safepoint_end(t);
    *count = (jint)all.count;
    VECTOR_FREE(&all);
    return error;
}

MAY_GC static jvmtiError get_list_traces(jvmtiEnv *env, jint count, const jthread *list, jint most,
                                         jvmtiStackInfo **result) {
    JVMTI_ENTRY(env);
    JVMTI_REQUIRE(count >= 0 && most >= 0, ILLEGAL_ARGUMENT);
    JVMTI_REQUIRE(list && result, NULL_POINTER);
    for (jint i = 0; i < count; i++)
        JVMTI_REQUIRE(object_is_instance(jni_object(list[i]), known.Thread), INVALID_THREAD);
    safepoint_begin(t);
    jvmtiError error = give_traces(list, (size_t)count, most, result);
    safepoint_end(t);
    return error;
}

/* Frame pops. */

jvmtiError target_require_still(const Target *target) {
    JVMTI_REQUIRE(target_is_self(target) || jvmti_is_suspended(target->object), THREAD_NOT_SUSPENDED);
    return JVMTI_ERROR_NONE;
}

static jvmtiError add_frame_pop(const Object *thread, const Environment *environment, int height) {
    LOCK_SCOPE(&jvmti_lock);
    Interest *interest = interest_make(agent_thread_make(thread), environment);
    for (uint32_t i = 0; i < interest->frame_pops.count; i++)
        if (interest->frame_pops.items[i] == height)
            return release_is_in(FROM_25) ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NONE;
    VECTOR_PUSH(&interest->frame_pops, height);
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError notify_frame_pop(jvmtiEnv *env, jthread thread, jint depth) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_generate_frame_pop_events);
    TARGET_SCOPE(target, t, thread);
    JVMTI_REQUIRE(depth >= 0, ILLEGAL_ARGUMENT);
    JVMTI_TRY(target_require_still(&target));
    StackWalk walk;
    JVMTI_TRY(target_find_frame(&target, depth, &walk));
    JVMTI_REQUIRE(walk.body, OPAQUE_FRAME);
    JVMTI_TRY(add_frame_pop(target.object, jvmti_environment(env), stack_height(walk) + 1));
    target_refresh(&target);
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError clear_all_frame_pops(jvmtiEnv *env, jthread thread) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_generate_frame_pop_events);
    TARGET_SCOPE(target, t, thread);
    JVMTI_TRY(target_require_still(&target));
    lock_acquire(&jvmti_lock);
    Interest *interest = interest_find(agent_thread_find(target.object), jvmti_environment(env));
    if (interest) VECTOR_FREE(&interest->frame_pops);
    lock_release(&jvmti_lock);
    target_refresh(&target);
    return JVMTI_ERROR_NONE;
}

bool jvmti_take_frame_pop(const Thread *t, const Environment *environment, int height) {
    LOCK_SCOPE(&jvmti_lock);
    Interest *interest = TRY(interest_find(agent_thread_running_on(t), environment));
    bool is_requested = false;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < interest->frame_pops.count; i++) {
        int requested = interest->frame_pops.items[i];
        is_requested |= requested == height;
        if (requested < height) interest->frame_pops.items[kept++] = requested;
    }
    interest->frame_pops.count = kept;
    return is_requested;
}

void jvmti_add_frame_functions(jvmtiInterface_1 *functions) {
    functions->GetFrameCount = get_frame_count;
    functions->GetFrameLocation = get_frame_location;
    functions->GetStackTrace = get_stack_trace;
    functions->GetAllStackTraces = get_all_traces;
    functions->GetThreadListStackTraces = get_list_traces;
    functions->NotifyFramePop = notify_frame_pop;
    jvmti_set_function(functions, CLEAR_ALL_FRAME_POPS, clear_all_frame_pops);
}
