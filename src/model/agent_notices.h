/* What the rooms below jdk/ do for debuggers and other agents: see docs/debugging.md.
 *
 * A notice tells jdk/jvmti/ that something has happened on a running thread. Unlike a reader of base/events.h, an agent
 * may then run Java code, or keep the thread waiting. While no agent listens, a notice costs the test of one bit. */
#pragma once

#include "base/weak_memory.h"
#include "model/hooks.h"

/* Thread.watch: what agents want to see of the Java thread that it runs. */
enum {
    WATCH_STEPS = 1,
    WATCH_CALLS = 2,
    WATCH_RETURNS = 4, /* Of the frames that it has now, which are therefore interpreted. */
    WATCH_EXCEPTIONS = 8,
    WATCH_INSTRUCTIONS = WATCH_STEPS | WATCH_CALLS | WATCH_RETURNS, /* These need hooks.watch_step. */
};

static inline bool thread_must_interpret(const Thread *t) { return t->watch & (WATCH_STEPS | WATCH_CALLS); }

/* What agents may ask for later, so that compiled code must be ready for it. None is ever cleared. */
typedef struct {
    bool locals;          /* A local keeps its value until its scope ends. */
    bool watches;         /* Breakpoints, watched fields and exceptions. */
    bool virtual_threads; /* The JDK's calls at each switch are made. */
    bool generic_locals;  /* The parser keeps the LocalVariableTypeTable. */
} AgentNeeds;

extern AgentNeeds agent_needs;

typedef enum {
    NOTICE_THREAD_START,
    NOTICE_THREAD_END,
    NOTICE_CLASS_LOAD,
    NOTICE_CLASS_PREPARE,
    NOTICE_CONTENDED_ENTER,
    NOTICE_CONTENDED_ENTERED,
    NOTICE_WAIT,
    NOTICE_WAITED,
    NOTICE_ALLOCATION,
    NOTICE_OUT_OF_MEMORY,
    NOTICE_DEOPTIMIZING, /* The frames have been rebuilt, and their removed objects are yet to be made. */
    NOTICE_DEOPTIMIZED,
    NOTICE_UNMOUNTING, /* These two are for a switch at a monitor, of which the JDK does not tell. */
    NOTICE_MOUNTED,
    /* The rest concern the top frame, and are given whenever the thread has a `watch`. */
    NOTICE_NATIVE_ENTRY,
    NOTICE_NATIVE_EXIT,
    NOTICE_THROWING, /* After this and NOTICE_UNWINDING the exception is gone if an agent is ending the frame. */
    NOTICE_CAUGHT,
    NOTICE_UNWINDING,
} NoticeKind;

struct Notice {
    NoticeKind kind;
    Ref *object; /* A monitor or a new object, in a variable that is kept up to date. */
    union {
        Class *type;
        int64_t millis;
        bool has_timed_out;
        const char *message;
        Slot *result;
        struct RemovedObjects *removed;
    };
};

extern uint32_t wanted_notices; /* A bit for each NoticeKind. */

/* It acquires hooks.notify, which an agent that is attached later sets while threads run. */
static inline bool notice_is_wanted(NoticeKind kind) {
    return UNLIKELY(WEAK_MEMORY_LOAD_ACQUIRE(wanted_notices) >> kind & 1);
}

#define NOTIFY_IF(condition, t, name, ...)                                                       \
    do {                                                                                         \
        if (UNLIKELY(condition)) hooks.notify(t, &(Notice){.kind = NOTICE_##name, __VA_ARGS__}); \
    } while (0)
#define NOTIFY(t, name, ...) NOTIFY_IF(notice_is_wanted(NOTICE_##name), t, name, __VA_ARGS__)
#define NOTIFY_WATCHER(t, name, ...) NOTIFY_IF((t)->watch, t, name, __VA_ARGS__)

/* Gives a notice about an object, and returns where that is afterwards. */
MAY_GC static inline Object *notify_about(Thread *t, Object *object, Notice notice) {
    if (!notice_is_wanted(notice.kind)) return object;
    GC_SAFE("The hook keeps it up to date.") Ref ref = ref_encode(object);
    notice.object = &ref;
    hooks.notify(t, &notice);
    return ref_decode(ref);
}
