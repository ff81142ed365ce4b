#include "jdk/jvmti/agent_threads.h"

#include "engine/contexts.h"
#include "jdk/jvmti/events.h"
#include "runtime/virtual_thread.h"

static Table by_id;

/* Ids are never reused. A thread has none until its constructor is done, and its record stands in until then. */
static const void *key_of(const Object *thread) {
    int64_t id = java_thread_id(thread);
    return id ? (const void *)(uintptr_t)(id << 1 | 1) : java_thread_record(thread);
}

AgentThread *agent_thread_find(const Object *thread) { return thread ? table_get(&by_id, TRY(key_of(thread))) : NULL; }

AgentThread *agent_thread_make(const Object *thread) {
    AgentThread *found = agent_thread_find(thread);
    if (found) return found;
    AgentThread *made = os_allocate(sizeof *made);
    table_put(&by_id, key_of(thread), made);
    return made;
}

void agent_threads_for_each(void (*visit)(AgentThread *thread)) { TABLE_FOR_EACH(&by_id, entry) visit(entry->value); }

Interest *interest_find(const AgentThread *thread, const Environment *environment) {
    Interest *interest = TRY(thread)->interests;
    while (interest && interest->environment != environment) interest = interest->next;
    return interest;
}

Interest *interest_make(AgentThread *thread, const Environment *environment) {
    Interest *interest = interest_find(thread, environment);
    if (interest) return interest;
    interest = os_allocate(sizeof *interest);
    *interest = (Interest){.next = thread->interests, .environment = environment};
    thread->interests = interest;
    return interest;
}

/* NULL stands for all environments. */
static void drop_interests(AgentThread *thread, const Environment *environment) {
    for (Interest **link = &thread->interests; *link;) {
        Interest *interest = *link;
        if (environment && interest->environment != environment) {
            link = &interest->next;
            continue;
        }
        *link = interest->next;
        jvmti_count_thread_events(interest->events, 0);
        VECTOR_FREE(&interest->frame_pops);
        os_free(interest);
    }
}

void interests_drop(const Environment *environment) {
    TABLE_FOR_EACH(&by_id, entry) drop_interests(entry->value, environment);
}

static void forget(const void *key) {
    AgentThread *thread = table_get(&by_id, key);
    if (!thread) return;
    table_remove(&by_id, key);
    drop_interests(thread, NULL);
    jvmti_drop_frame_edits(thread);
    jvmti_drop_early_exit(thread);
    os_free(thread);
    jvmti_update_wants();
}

void agent_thread_end(Thread *t) {
    LOCK_SCOPE(&jvmti_lock);
    forget(key_of(ref_decode(t->current)));
    if (t->current == t->object) forget(t);
}

/* Watching. */

static uint8_t watch_for(const AgentThread *thread) {
    EventSet events = 0;
    uint8_t watch = thread && thread->exit ? WATCH_STEPS : 0;
    FOR_EACH_ENVIRONMENT (environment) {
        const Interest *interest = interest_find(thread, environment);
        EventSet own = environment->events | (interest ? interest->events : 0);
        if (own & ON(FRAME_POP) && interest && interest->frame_pops.count) watch |= WATCH_RETURNS;
        events |= own;
    }
    return watch | (events & ON(SINGLE_STEP) ? WATCH_STEPS : 0) |
           (events & (ON(METHOD_ENTRY) | ON(METHOD_EXIT)) ? WATCH_CALLS : 0) |
           (events & (ON(EXCEPTION) | ON(EXCEPTION_CATCH)) ? WATCH_EXCEPTIONS : 0);
}

static void deoptimize_frames(const Thread *carrier) {
    for (StackWalk walk = stack_walk_begin(carrier); stack_walk_next(&walk);)
        if (walk.position) compiled_frame_deoptimize_later(&walk.compiled);
}

void jvmti_refresh(Thread *carrier) {
    if (LOAD_ACQUIRE(jvmti_phase) != JVMTI_PHASE_LIVE || !carrier->current) return;
    if (carrier->is_switching) return;
    lock_acquire(&jvmti_lock);
    const AgentThread *thread = agent_thread_running_on(carrier);
    carrier->watch = watch_for(thread);
    bool has_edits = thread && thread->edits;
    lock_release(&jvmti_lock);
    if (!(carrier->watch & WATCH_INSTRUCTIONS) && !has_edits) return;
    deoptimize_frames(carrier);
    Frame *top = carrier->frame;
    if (top && top->kind == FRAME_INTERPRETED && !top->is_entering) top->has_begun = true;
}

void jvmti_refresh_all(Thread *t) {
    safepoint_begin(t);
    for (Thread *carrier = threads; carrier; carrier = carrier->next) jvmti_refresh(carrier);
    safepoint_end(t);
}

/* Targets. */

jvmtiError jvmti_find_thread(const Thread *t, jthread reference, Object **thread) {
    *thread = reference ? jni_object(reference) : ref_decode(t->current);
    JVMTI_REQUIRE(object_is_instance(*thread, known.Thread), INVALID_THREAD);
    return JVMTI_ERROR_NONE;
}

bool jvmti_thread_is_alive(const Object *thread) {
    if (!virtual_thread_continuation(thread)) return java_thread_record(thread) != NULL;
    ThreadStatus status = virtual_thread_status(thread);
    return status != STATUS_NEW && status != STATUS_TERMINATED;
}

/* A virtual thread may change its carrier at any time, so only a safepoint stops it. */
jvmtiError target_stop(Target *target, jthread thread) {
    Thread *t = target->t;
    JVMTI_TRY(jvmti_find_thread(t, thread, &target->object));
    if (target_is_self(target)) {
        target->context = context_running_on(t);
        return JVMTI_ERROR_NONE;
    }
    target->stops_world = virtual_thread_continuation(target->object) != NULL;
    target->holds_threads = !target->stops_world;
    if (target->stops_world)
        safepoint_begin(t);
    else
        threads_hold(t);
    target->object = jni_object(thread);
    target->handshaken = target->holds_threads ? java_thread_record(target->object) : NULL;
    if (target->handshaken) handshake_begin(t, target->handshaken);
    JVMTI_REQUIRE(target->stops_world || target->handshaken, THREAD_NOT_ALIVE);
    JVMTI_REQUIRE(jvmti_thread_is_alive(target->object), THREAD_NOT_ALIVE);
    if (!context_find(&target->scratch, target->object, &target->context)) target->context = (ExecutionContext){0};
    return JVMTI_ERROR_NONE;
}

void target_release(Target *target) {
    if (target->handshaken) handshake_end(target->t, target->handshaken);
    if (target->holds_threads) threads_release();
    if (target->stops_world) safepoint_end(target->t);
    arena_free(&target->scratch);
}

void target_refresh(const Target *target) {
    if (target->context.carrier) jvmti_refresh(target->context.carrier);
}

jvmtiError target_find_frame(const Target *target, jint depth, StackWalk *walk) {
    JVMTI_REQUIRE(depth >= 0, ILLEGAL_ARGUMENT);
    *walk = stack_walk_of(&target->context);
    for (jint i = 0; i <= depth; i++) JVMTI_REQUIRE(stack_walk_next(walk), NO_MORE_FRAMES);
    return JVMTI_ERROR_NONE;
}

int stack_height(StackWalk walk) {
    int height = 0;
    while (stack_walk_next(&walk)) height++;
    return height;
}
