#include "jdk/jvmti/events.h"

#include "interp/interpreter.h"
#include "jdk/jvmti/agent_threads.h"
#include "link/loading.h"

#include <string.h>

#define OF_VIRTUAL_THREADS (EVENT_SET(EVENT_OF_VIRTUAL_START) | EVENT_SET(EVENT_OF_VIRTUAL_END))
#define FOR_ALL_THREADS_ONLY                                                                   \
    (ON(VM_INIT) | ON(VM_START) | ON(VM_DEATH) | ON(THREAD_START) | ON(COMPILED_METHOD_LOAD) | \
     ON(COMPILED_METHOD_UNLOAD) | ON(DYNAMIC_CODE_GENERATED) | ON(DATA_DUMP_REQUEST) |         \
     EVENT_SET(EVENT_OF_VIRTUAL_START))
#define BEFORE_LIVE                                                                                 \
    (ON(VM_START) | ON(THREAD_START) | ON(THREAD_END) | ON(CLASS_FILE_LOAD_HOOK) | ON(CLASS_LOAD) | \
     ON(CLASS_PREPARE) | ON(NATIVE_METHOD_BIND) | ON(DYNAMIC_CODE_GENERATED))
#define UNASSIGNED (EVENT_SET(72) | EVENT_SET(77) | EVENT_SET(78) | EVENT_SET(79) | EVENT_SET(85))
#define OF_INSTRUCTIONS (ON(SINGLE_STEP) | ON(METHOD_ENTRY) | ON(METHOD_EXIT) | ON(FRAME_POP))
#define SHAPES_THREADS (OF_INSTRUCTIONS | ON(EXCEPTION) | ON(EXCEPTION_CATCH))

EventSet jvmti_enabled_events;

static uint32_t thread_counts[EVENT_KIND_COUNT]; /* How often each is enabled for a single thread. */

static int index_of(jvmtiEvent event) { return (int)event - JVMTI_MIN_EVENT_TYPE_VAL; }

void jvmti_count_thread_events(EventSet before, EventSet after) {
    for (int i = 0; i < EVENT_KIND_COUNT; i++) thread_counts[i] += (uint32_t)(after >> i & 1) - (before >> i & 1);
}

static uint32_t notices_for(EventSet events) {
    static const EventSet causes[] = {
        [NOTICE_CLASS_LOAD] = ON(CLASS_LOAD),
        [NOTICE_CLASS_PREPARE] = ON(CLASS_PREPARE),
        [NOTICE_CONTENDED_ENTER] = ON(MONITOR_CONTENDED_ENTER),
        [NOTICE_CONTENDED_ENTERED] = ON(MONITOR_CONTENDED_ENTERED),
        [NOTICE_WAIT] = ON(MONITOR_WAIT),
        [NOTICE_WAITED] = ON(MONITOR_WAITED),
        [NOTICE_ALLOCATION] = ON(VM_OBJECT_ALLOC) | ON(SAMPLED_OBJECT_ALLOC),
        [NOTICE_OUT_OF_MEMORY] = ON(RESOURCE_EXHAUSTED),
        [NOTICE_CAUGHT] = ON(EXCEPTION_CATCH),
    };
    uint32_t notices = 1u << NOTICE_THREAD_START | 1u << NOTICE_THREAD_END;
    for (size_t kind = 0; kind < COUNT_OF(causes); kind++) notices |= (uint32_t) !!(events & causes[kind]) << kind;
    if (jvmti_frame_edit_count) notices |= 1u << NOTICE_DEOPTIMIZING | 1u << NOTICE_DEOPTIMIZED;
    if (agent_needs.virtual_threads) notices |= 1u << NOTICE_UNMOUNTING | 1u << NOTICE_MOUNTED;
    return notices;
}

void jvmti_update_wants(void) {
    EventSet events = 0;
    FOR_EACH_ENVIRONMENT (environment) events |= environment->events;
    for (int i = 0; i < EVENT_KIND_COUNT; i++) events |= (EventSet)(thread_counts[i] != 0) << i;
    STORE_WHOLE(jvmti_enabled_events, events);
    STORE_RELEASE(wanted_notices, notices_for(events));
    if (LOAD_WHOLE(jvmti_phase) != JVMTI_PHASE_LIVE) return;
    bool has_marks = events & OF_INSTRUCTIONS || jvmti_breakpoint_count || jvmti_early_exit_count;
    interpreter_set_watching(jvmti_watched_fields ? WATCHING_EVERYWHERE
                             : has_marks          ? WATCHING_MARKED
                                                  : WATCHING_NOWHERE);
}

/* Delivery. */

static void *callback_in_phase(const Environment *environment, jvmtiEvent event) {
    jvmtiPhase phase = jvmti_phase_of(environment);
    bool is_due = phase == JVMTI_PHASE_LIVE || (phase == JVMTI_PHASE_START && EVENT_SET(event) & BEFORE_LIVE) ||
                  (phase == JVMTI_PHASE_PRIMORDIAL && event == JVMTI_EVENT_NATIVE_METHOD_BIND);
    return is_due ? LOAD_ACQUIRE(environment->callbacks[index_of(event)]) : NULL;
}

void *jvmti_global_callback(const Environment *environment, jvmtiEvent event) {
    return LOAD_ACQUIRE(environment->events) & EVENT_SET(event) ? callback_in_phase(environment, event) : NULL;
}

static void *callback_for(const Thread *t, const Environment *environment, jvmtiEvent event) {
    void *callback = jvmti_global_callback(environment, event);
    if (callback || !LOAD_RECHECKED_BY(jvmti_lock, thread_counts[index_of(event)])) return callback;
    LOCK_SCOPE(&jvmti_lock);
    const Interest *interest = interest_find(agent_thread_running_on(t), environment);
    return interest && interest->events & EVENT_SET(event) ? callback_in_phase(environment, event) : NULL;
}

static bool find_next_listener(Delivery *d) {
    if (!jvmti_is_enabled(EVENT_SET(d->event))) return false;
    if (d->t->is_switching && d->event != JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) return false;
    do {
        d->environment = TRY(d->environment ? LOAD_ACQUIRE(d->environment->next) : LOAD_ACQUIRE(jvmti_environments));
        d->callback = d->only && d->only != d->environment ? NULL : callback_for(d->t, d->environment, d->event);
    } while (!d->callback);
    return true;
}

/* What is set aside lies in a frame of its own, where the agent cannot delete it. */
bool delivery_begin_next(Delivery *d) {
    TRY(find_next_listener(d));
    Thread *t = d->t;
    local_frame_open(t, &d->outer, false);
    d->exception = exception_hold(t);
    d->blocked_on = handle_new(t, ref_decode(t->blocked_on));
    local_frame_open(t, &d->frame, false);
    bool has_jni = jvmti_phase_of(d->environment) != JVMTI_PHASE_PRIMORDIAL;
    d->jni = has_jni ? jni_env(t) : NULL;
    d->thread = has_jni ? jni_local(t, ref_decode(t->current)) : NULL;
    for (size_t i = 0; i < COUNT_OF(d->objects); i++)
        d->locals[i] = d->objects[i].slot ? jni_local(t, handle_get(d->objects[i])) : NULL;
    safe_region_enter_as(t, THREAD_NATIVE);
    return true;
}

void delivery_finish(Delivery *d) {
    Thread *t = d->t;
    return_from_native(t);
    local_frame_leave(t, &d->frame);
    exception_resume(t, d->exception);
    t->blocked_on = *d->blocked_on.slot;
    local_frame_close(t, &d->outer);
}

/* Enabling. */

static jvmtiError set_callbacks(jvmtiEnv *env, const jvmtiEventCallbacks *given, jint bytes) {
    JVMTI_CHECK(env, WHEN_LOADING_OR_LIVE);
    JVMTI_REQUIRE(bytes >= 0, ILLEGAL_ARGUMENT);
    void *callbacks[EVENT_KIND_COUNT] = {0};
    if (given) memcpy(callbacks, given, MIN((size_t)bytes, sizeof callbacks));
    LOCK_SCOPE(&jvmti_lock);
    for (int i = 0; i < EVENT_KIND_COUNT; i++) STORE_RELEASE(jvmti_environment(env)->callbacks[i], callbacks[i]);
    return JVMTI_ERROR_NONE;
}

static EventSet changed(EventSet events, jvmtiEvent event, bool is_on) {
    return is_on ? events | EVENT_SET(event) : events & ~EVENT_SET(event);
}

static void set_for_all(Environment *environment, jvmtiEvent event, bool is_on) {
    LOCK_SCOPE(&jvmti_lock);
    STORE_RELEASE(environment->events, changed(environment->events, event, is_on));
    jvmti_update_wants();
}

MAY_GC static jvmtiError set_for_thread(Thread *t, Environment *environment, jvmtiEvent event, bool is_on,
                                        jthread thread) {
    TARGET_SCOPE(target, t, thread);
    JVMTI_REQUIRE(!(EVENT_SET(event) & FOR_ALL_THREADS_ONLY), ILLEGAL_ARGUMENT);
    lock_acquire(&jvmti_lock);
    Interest *interest = interest_make(agent_thread_make(target.object), environment);
    jvmti_count_thread_events(interest->events, changed(interest->events, event, is_on));
    interest->events = changed(interest->events, event, is_on);
    jvmti_update_wants();
    lock_release(&jvmti_lock);
    target_refresh(&target);
    return JVMTI_ERROR_NONE;
}

static bool is_event(jvmtiEvent event) {
    return event >= JVMTI_MIN_EVENT_TYPE_VAL && index_of(event) < EVENT_KIND_COUNT &&
           !(EVENT_SET(event) & UNASSIGNED) && (release_is_in(FROM_21) || !(EVENT_SET(event) & OF_VIRTUAL_THREADS));
}

MAY_GC static jvmtiError set_notification_mode(jvmtiEnv *env, jvmtiEventMode mode, jvmtiEvent event, jthread thread,
                                               ...) {
    JVMTI_CHECK(env, WHEN_LOADING_OR_LIVE);
    Environment *environment = jvmti_environment(env);
    bool is_on = mode == JVMTI_ENABLE;
    JVMTI_REQUIRE(is_event(event), INVALID_EVENT_TYPE);
    JVMTI_REQUIRE(is_on || mode == JVMTI_DISABLE, ILLEGAL_ARGUMENT);
    JVMTI_REQUIRE(!is_on || jvmti_may_enable(environment, event), MUST_POSSESS_CAPABILITY);
    if (is_on && event == JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) {
        jvmti_offer_redefinitions();
        STORE_RELEASE(loading_has_transformers, true);
    }
    if (jvmti_phase_of(environment) == JVMTI_PHASE_ONLOAD) {
        JVMTI_REQUIRE(!thread, INVALID_THREAD);
        set_for_all(environment, event, is_on);
        return JVMTI_ERROR_NONE;
    }
    JVMTI_ENTRY(env);
    if (event == JVMTI_EVENT_OBJECT_FREE) jvmti_post_freed_objects(t); /* Under the setting at which they died. */
    if (thread)
        JVMTI_TRY(set_for_thread(t, environment, event, is_on, thread));
    else
        set_for_all(environment, event, is_on);
    if (!thread && EVENT_SET(event) & SHAPES_THREADS) jvmti_refresh_all(t);
    if (event == JVMTI_EVENT_SAMPLED_OBJECT_ALLOC) jvmti_update_sampling(t);
    jvmti_start_service();
    return JVMTI_ERROR_NONE;
}

void jvmti_add_event_functions(jvmtiInterface_1 *functions) {
    functions->SetEventCallbacks = set_callbacks;
    functions->SetEventNotificationMode = set_notification_mode;
}
