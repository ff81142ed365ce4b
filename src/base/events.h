/* The stream of decisions that the VM takes, each with its cause and its numbers. Lower rooms emit; inspect/ reads.
 *
 * A reader is called on the emitting thread, perhaps at a safepoint, so it may neither touch the heap nor poll. */
#pragma once

#include "base/base.h"

#define AGE_COUNT 16

typedef enum { POOL_EDEN, POOL_SURVIVOR, POOL_OLD, POOL_COUNT } Pool;

static inline size_t pools_total(const size_t bytes[POOL_COUNT]) {
    return bytes[POOL_EDEN] + bytes[POOL_SURVIVOR] + bytes[POOL_OLD];
}
typedef enum { COLLECTION_MINOR, COLLECTION_FULL, COLLECTION_KIND_COUNT } CollectionKind;

typedef enum {
    PAUSE_YOUNG,
    PAUSE_CONCURRENT_START, /* A minor pause that also starts a concurrent cycle. */
    PAUSE_MIXED,            /* A minor pause that also evacuates some old regions. */
    PAUSE_FULL,
    PAUSE_REMARK, /* This and the next lie within a concurrent cycle. */
    PAUSE_CLEANUP,
} PauseKind;

typedef enum {
    GC_NO_CAUSE, /* The pauses within a concurrent cycle have none. */
    GC_ALLOCATION_FAILURE,
    GC_EXPLICIT,      /* System.gc() */
    GC_METADATA,      /* The method area has reached its threshold. */
    GC_METADATA_LAST, /* It has reached its limit, so soft references are cleared too. */
    GC_CODE_CACHE,
    GC_INSPECTION,
    GC_COMMAND, /* jcmd GC.run */
    GC_STRESS,
    GC_IDLE,
    GC_NATIVE_GROWTH, /* Unreachable objects may own much native memory. */
    GC_LIMIT,         /* The process is near its memory limit. */
    GC_LIMIT_LAST,    /* It still is, so soft references are cleared too. */
    GC_FIELD_LOG,     /* Under reference counting, the program has changed many old objects. */
    GC_DIRTY_CARDS,   /* Under the others, it has stored young objects in many old ones. */
    GC_CAUSE_COUNT,
} GcCause;

/* The program has used up what it may do between two minor pauses. */
static inline bool gc_cause_is_routine(GcCause cause) {
    return cause == GC_ALLOCATION_FAILURE || cause == GC_FIELD_LOG || cause == GC_DIRTY_CARDS;
}

/* As HotSpot's logs word them. They are only for printing: code tells pauses apart by the two enums. */
const char *pause_kind_name(PauseKind kind);
const char *gc_cause_name(GcCause cause);

static inline bool pause_is_within_cycle(PauseKind kind) { return kind == PAUSE_REMARK || kind == PAUSE_CLEANUP; }

typedef struct {
    const char *collector;
    size_t max_bytes, reserved_bytes;
} HeapCreated;

typedef struct {
    uint32_t id; /* Counts pauses of all kinds, from 0. */
    PauseKind pause;
    GcCause cause;
    const char *reason; /* Why it is full, if the cause does not say; else NULL. */
    int64_t nanos;
    size_t before[POOL_COUNT], after[POOL_COUNT], budget[POOL_COUNT];
    size_t promoted_bytes;
    size_t freed_by_counting, freed_by_tracing; /* Under reference counting: old bytes, since the last pause ended. */
    /* Of a minor pause: what it promoted below its threshold for want of survivor space, and what stayed young. */
    size_t overflow_bytes, survivors_by_age[AGE_COUNT];
    unsigned tenuring_threshold;
    int workers; /* 0 where none were needed. */
    bool promotion_failed, interrupts_cycle;
} CollectionEnded;

typedef struct {
    uint32_t id; /* Of the pause that began it. */
    const char *name;
    int64_t nanos;
} ConcurrentPhaseEnded;

typedef struct {
    const char *reason;
    size_t budget[POOL_COUNT];
} HeapResized;

typedef struct {
    int threshold;
    size_t target_bytes; /* What the survivors should not exceed. */
} TenuringChanged;

typedef struct {
    const char *reason;
    size_t requested_bytes, used_bytes;
} HeapExhausted;

typedef struct {
    int threshold; /* For the next minor collection. */
    size_t target_bytes;
    const size_t *bytes_by_age; /* In the survivor space. */
    int age_count;
} SurvivorsCounted;

typedef struct {
    const struct Class *type;
    const char *source; /* Of a loaded class, while loading_verbose is set; may be NULL. */
} ClassEvent;

typedef struct {
    int64_t requested_nanos, reached_nanos; /* From os_nanos. */
} SafepointEnding;

typedef struct {
    const struct Method *method;
    const char *what; /* A literal that says what has become of its compiled code. */
    const struct Code *code;
} CodeEvent;

/* The reader is on the allocating thread, and may walk its stack. See heap/sampling.h. */
typedef struct {
    struct Object *object; /* It has no header yet. */
    const struct Class *type;
    size_t bytes;
    size_t weight; /* The bytes of allocation that the sample stands for. */
} AllocationSample;

typedef struct {
    const struct Code *code;
    const struct MethodBody *body; /* Where the trap is, which may be inlined. */
    int bci, reason;               /* A TrapReason. */
} TrapEvent;

/* Of a virtual thread that has run before. The reader is on its carrier. Unmounting, it may walk the thread's stack. */
typedef struct {
    struct Object *continuation;
    bool is_entering_monitor;
} MountEvent;

extern int events_want_mounts; /* They are too frequent to emit unless some reader has raised this. */

typedef struct {
    const struct Code *code;
    int64_t nanos;
} CompilationEnded;

/* The reader is on the thread that starts it, or on the one that ends. It may read the heap and walk its own stack. */
typedef struct {
    const struct Object *thread;
} ThreadEvent;

typedef enum { STALL_ENTER, STALL_WAIT, STALL_PARK, STALL_SLEEP } StallKind;

/* A native thread has been blocked until now. The reader is on it, and may read the heap and walk its stack. */
typedef struct {
    StallKind kind;
    int64_t start_nanos;
    const struct Object *monitor;
    int64_t time; /* Its limit, as monitor_wait, park or park_sleep was given it. */
    bool is_absolute, has_timed_out;
} Stall;

extern bool events_want_stalls; /* Timing them is not free. */

#define EVENTS(X)                                                                   \
    X(HEAP_CREATED, HeapCreated, created)                                           \
    X(COLLECTION, CollectionEnded, ended)                                           \
    X(PHASE, ConcurrentPhaseEnded, phase)                                           \
    X(HEAP_RESIZED, HeapResized, resized)                                           \
    X(TENURING, TenuringChanged, tenuring)                                          \
    X(COLLECTION_BEGUN, CollectionEnded, begun) /* With no figures but `before`. */ \
    X(SURVIVORS, SurvivorsCounted, survivors)                                       \
    X(CLASS_LOADED, ClassEvent, loaded)                                             \
    X(CLASS_UNLOADED, ClassEvent, unloaded)                                         \
    X(CODE, CodeEvent, code)                                                        \
    X(COMPILATION, CompilationEnded, compilation)                                   \
    X(THREAD_STARTING, ThreadEvent, starting)                                       \
    X(THREAD_ENDING, ThreadEvent, ending)                                           \
    X(STALL, Stall, stall)                                                          \
    X(TRAP, TrapEvent, trap)                                                        \
    X(ALLOCATION_SAMPLE, AllocationSample, allocation)                              \
    X(UNMOUNTING, MountEvent, unmounting)                                           \
    X(MOUNTING, MountEvent, mounting)                                               \
    X(SAFEPOINT, SafepointEnding, safepoint)                                        \
    X(HEAP_EXHAUSTED, HeapExhausted, exhausted)

#define AS_KIND(name, ...) EVENT_##name,
#define AS_MEMBER(name, Type, member) Type member;
typedef enum { EVENTS(AS_KIND) } EventKind;
typedef struct {
    EventKind kind;
    union {
        EVENTS(AS_MEMBER)
    };
} Event;
#undef AS_KIND
#undef AS_MEMBER

typedef struct EventReader {
    void (*read)(const Event *event);
    struct EventReader *next;
} EventReader;

void events_subscribe(EventReader *reader); /* For good. */
void events_emit(const Event *event);

#define EMIT(name, ...) events_emit(&(Event){.kind = EVENT_##name, __VA_ARGS__})
