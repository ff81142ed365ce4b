/* Which events agents have enabled, and their delivery. */
#pragma once

#include "jdk/jvmti/functions.h"
#include "runtime/held_exception.h"

extern EventSet jvmti_enabled_events; /* By any environment, for any thread. */

static inline bool jvmti_is_enabled(EventSet events) {
    return LOAD_RECHECKED_BY(jvmti_global_callback, jvmti_enabled_events) & events;
}

/* These hold jvmti_lock. The first tells the lower rooms what agents want now. */
void jvmti_update_wants(void);
void jvmti_count_thread_events(EventSet before, EventSet after); /* Of one environment, for one thread. */

/* The environment's function for an event that no thread has, if that is enabled; else NULL. */
void *jvmti_global_callback(const Environment *environment, jvmtiEvent event);

#define POST_GLOBALLY(event, Type, ...)                                                     \
    FOR_EACH_ENVIRONMENT (listener_) {                                                      \
        jvmtiEvent##Type callback_ = jvmti_global_callback(listener_, JVMTI_EVENT_##event); \
        if (callback_) callback_((jvmtiEnv *)listener_ __VA_OPT__(, ) __VA_ARGS__);         \
    }

/* One event of a running thread, on its way to each environment that has enabled it:
 *
 *     DELIVER (d, t, JVMTI_EVENT_CLASS_LOAD, .objects = {handle})
 *         CALL_AGENT(d, ClassLoad, d.thread, d.locals[0]);
 *
 * The body runs as native code, in a frame of local references. A pending exception is set aside meanwhile. */
typedef struct {
    Thread *t;
    jvmtiEvent event;
    const Environment *only; /* Or NULL. */
    Handle objects[3];       /* Their slots may be NULL. */

    Environment *environment;
    void *callback;
    JNIEnv *jni;
    jthread thread;
    jobject locals[3]; /* For `objects`. */
    LocalFrame outer, frame;
    HeldException exception;
    Handle blocked_on;
} Delivery;

MAY_GC bool delivery_begin_next(Delivery *d);
MAY_GC void delivery_finish(Delivery *d);

#define DELIVER(d, ...) for (Delivery d = {.t = __VA_ARGS__}; delivery_begin_next(&d); delivery_finish(&d))
#define CALL_AGENT(d, Type, ...) \
    ((jvmtiEvent##Type)(d).callback)((jvmtiEnv *)(d).environment, (d).jni __VA_OPT__(, ) __VA_ARGS__)

/* notices.c */
MAY_GC void jvmti_notify(Thread *t, const Notice *notice); /* hooks.notify */

/* stepping.c: the events of the top frame. */
jvmtiFrameInfo jvmti_top_frame(const Thread *t);             /* Without a method if it has none. */
jvalue jvmti_value(char type, Slot slot, jobject reference); /* It takes the one that the type calls for. */
MAY_GC bool jvmti_watch_step(Thread *t, Slot *result);       /* hooks.watch_step */
MAY_GC void jvmti_notify_of_frame(Thread *t, const Notice *notice);
/* MethodExit and FramePop. `result` is NULL if an exception ends the frame; a reference in it is kept up to date. */
MAY_GC void jvmti_post_exit(Thread *t, Slot *result);

/* watches.c. The counts are guarded by jvmti_lock. */
extern uint32_t jvmti_breakpoint_count;
bool jvmti_is_watched(const MethodBody *body, int bci); /* hooks.is_watched */
MAY_GC void jvmti_post_breakpoint(Thread *t);
MAY_GC void jvmti_post_field_instruction(Thread *t);         /* It may throw a linkage error. */
MAY_GC void jvmti_clear_breakpoints(Thread *t, Class *type); /* Of a class that has been redefined. */
MAY_GC void jvmti_clear_watches_of(Thread *t, const Environment *environment);

/* sampling.c */
MAY_GC void jvmti_update_sampling(Thread *t); /* After its event has been enabled or disabled. */
MAY_GC void jvmti_post_allocation(Thread *t, Handle object);

/* service.c: the events that collections and compilations cause, most of which a thread of its own delivers. */
MAY_GC void jvmti_start_service(void);

/* tags.c */
MAY_GC void jvmti_post_freed_objects(Thread *t);
void jvmti_drop_tags(Environment *environment);
jlong tag_get(const Environment *environment, const Object *object); /* 0 if it has none. */
size_t tag_cost(const Environment *environment); /* The memory to ask for before one more object is tagged. */
void tag_set(Thread *t, Environment *environment, Object *object, jlong tag);
