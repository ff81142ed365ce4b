/* What agents keep of a Java thread, platform or virtual, and how they stop one to look at it.
 *
 * A frame is known by its height: its place counted from the thread's oldest frame, from 1. That stays the same when
 * the frame is deoptimized, or moves to another carrier. */
#pragma once

#include "jdk/jvmti/functions.h"
#include "thread/stack_walk.h"

/* One environment's share. */
typedef struct Interest {
    struct Interest *next;
    const Environment *environment;
    EventSet events;
    const void *storage;
    VECTOR(int) frame_pops; /* Heights. */
} Interest;

typedef enum { SUSPENDED_WITH_ALL, SUSPENDED, RESUMED } Suspension;

/* It is made when an agent first needs it, and lasts until the thread ends. jvmti_lock guards all of it. */
typedef struct {
    Interest *interests;
    Suspension suspension;   /* Of a virtual thread. */
    struct FrameEdit *edits; /* See locals.c. */
    struct EarlyExit *exit;  /* See early_exit.c. */
} AgentThread;

/* These hold jvmti_lock. Those that find may return NULL, and take NULL too. */
AgentThread *agent_thread_find(const Object *thread);
AgentThread *agent_thread_make(const Object *thread);
static inline AgentThread *agent_thread_running_on(const Thread *t) {
    return agent_thread_find(ref_decode(t->current));
}
void agent_threads_for_each(void (*visit)(AgentThread *thread));
Interest *interest_find(const AgentThread *thread, const Environment *environment);
Interest *interest_make(AgentThread *thread, const Environment *environment);
void interests_drop(const Environment *environment);

void agent_thread_end(Thread *t);

/* Makes a carrier, which is the caller or is stopped, do what agents want of the Java thread that it runs. */
void jvmti_refresh(Thread *carrier);
MAY_GC void jvmti_refresh_all(Thread *t);

/* A thread that stands still to the end of a TARGET_SCOPE, in which the caller must not poll. */
typedef struct {
    Thread *t, *handshaken;
    bool holds_threads, stops_world;
    GC_SAFE("Nothing collects while it is stopped.") Object *object;
    GC_SAFE("The same.") ExecutionContext context; /* It may have no frames. */
    Arena scratch;
} Target;

/* NULL names the current thread. */
jvmtiError jvmti_find_thread(const Thread *t, jthread reference, Object **thread);
bool jvmti_thread_is_alive(const Object *thread);
MAY_GC jvmtiError target_stop(Target *target, jthread thread);
void target_release(Target *target);
void target_refresh(const Target *target);
static inline bool target_is_self(const Target *target) { return ref_encode(target->object) == target->t->current; }
/* The walk stops at the frame. */
jvmtiError target_find_frame(const Target *target, jint depth, StackWalk *walk);

#define TARGET_SCOPE(name, caller, thread)                                  \
    __attribute__((cleanup(target_release))) Target name = {.t = (caller)}; \
    JVMTI_TRY(target_stop(&name, thread))

int stack_height(StackWalk walk); /* The number of frames that the walk has yet to reach. */

/* threads.c */
jint jvmti_thread_state(const Object *thread);
References jvmti_platform_threads(Thread *t); /* At a safepoint. The oldest comes first. */
jvmtiError jvmti_give_string(char **result, const Object *string);

/* suspension.c */
bool jvmti_is_suspended(const Object *thread);
/* The calling carrier begins or ends a switch between its own thread and a virtual one. */
void jvmti_begin_switch(Thread *t);
MAY_GC void jvmti_end_switch(Thread *t);
MAY_GC void jvmti_heed_suspension(Thread *t); /* Waits for as long as the Java thread that it runs is suspended. */

/* frames.c */
jvmtiFrameInfo jvmti_frame_info(const StackWalk *walk);
jvmtiError target_require_still(const Target *target); /* It must be suspended, or be the caller. */
/* Forgets the requests for the calling thread's frames from this height up, and says if there was one. */
bool jvmti_take_frame_pop(const Thread *t, const Environment *environment, int height);

/* locals.c */
bool jvmti_local_is_reference(MethodBody *body, int bci, int slot);
/* The count is guarded by jvmti_lock, which the last of these functions is called with. */
extern uint32_t jvmti_frame_edit_count;
void jvmti_lend_early_objects(Thread *t, struct RemovedObjects *removed);
void jvmti_apply_frame_edits(Thread *t);
void jvmti_drop_frame_edits(AgentThread *thread);

/* early_exit.c. The same holds. */
extern uint32_t jvmti_early_exit_count;
bool jvmti_early_exit_is_due(const Thread *t);
MAY_GC bool jvmti_exit_early(Thread *t, Slot *result); /* True if the top frame is to return `result` now. */
void jvmti_drop_early_exit(AgentThread *thread);
