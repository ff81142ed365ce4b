/* The record of a carrier, a native thread that can run Java code, and the frames on its side stack. The part that is
 * one Java thread's own is an ExecutionContext: see thread/execution_context.h. */
#pragma once

#include "base/table.h"
#include "base/vector.h"
#include "model/method.h"

#include <pthread.h>

typedef enum {
    FRAME_INTERPRETED,
    FRAME_NATIVE,   /* A native method; its arguments are its locals. */
    FRAME_COMPILED, /* Stands for a run of compiled frames on the native stack: see thread/compiled_frame.h. */
    FRAME_REPLACED, /* Was interpreted, and now runs as compiled code in the frames above it. Walks skip it. */
    FRAME_PARKED, /* Stands for a continuation's older frames, which are still in the heap: see engine/parked_frames.h.
                   */
} FrameKind;

/* On the side stack a frame is: its locals, this record, its operands. A callee's locals start at the arguments
 * that its caller pushed, and every slot from a callee's `locals` up belongs to the callee. */
typedef struct Frame {
    struct Frame *caller;
    Slot *locals;
    union {
        MethodBody *body; /* FRAME_INTERPRETED, FRAME_REPLACED */
        Method *native;   /* FRAME_NATIVE */
    };
    union {
        const uint8_t *pc; /* In body->quick: the instruction that is running, saved before any call out. */
        void **exit_fp;    /* FRAME_COMPILED: the frame pointer of the stub through which compiled code last left. */
    };
    Slot *top; /* The first slot that a call made on this frame's behalf may use. */
    Ref lock;  /* What a synchronized method has locked, else 0. */
    uint8_t kind;
    bool returns_to_c; /* The first frame of a run of the interpreter's loop. */
    bool is_entering;  /* No instruction has run yet, and all arguments count as live. */
    bool has_begun;    /* At bci 0, it tells a debugger a branch from an entry. */
    Slot operands[];
} Frame;

/* Mapped past side_stack_limit, and seldom touched. Only a frame's record is checked against the limit, so this holds
 * the largest operand stack, then the largest frame that deoptimization can make, then a call's arguments. */
#define SIDE_STACK_RESERVE_BYTES (1664 * KB)

typedef enum {
    THREAD_RUNNING, /* In Java or VM code: it may touch the heap, and must poll. */
    THREAD_SAFE,    /* Blocked or outside the VM: it touches no reference, and holds up nobody. */
    THREAD_NATIVE,  /* Safe too, in the code of a JNI library. */
} ThreadState;

typedef struct {
    char *top, *end; /* Memory in between is zero. */
} Tlab;

/* One acquisition of a monitor. */
typedef struct {
    Ref object;
    uint16_t is_recursive; /* An older entry has the same object. */
    uint16_t is_indexed;   /* In Thread.lock_index, and so are all older entries. Pushing an entry clears it. */
} HeldLock;

/* What -Xcheck:jni knows of a frame of local references. */
typedef struct {
    const char *unchecked_call; /* The JNI function after which the caller has yet to look for an exception. */
    int64_t planned_locals;
} FrameChecks;

typedef struct HandleBlock HandleBlock;
typedef struct Mount Mount;

struct Thread {
    const void *jni_functions; /* First, so that a Thread * is its JNIEnv *. */
    Tlab tlab;
    /* Code polls by comparing the native stack pointer with this. It is stack_granted, or UINTPTR_MAX while the thread
     * is asked to stop, so one compare checks for both overflow and safepoints. */
    uintptr_t poll_limit;
    Frame *frame;  /* The top one, or NULL. */
    Ref exception; /* Pending, or 0. */
    Ref object;    /* Its java.lang.Thread. */
    /* All the monitors that it holds, oldest first. The entry below `locks` is zero, so locks_top[-1] can be read. */
    HeldLock *locks_top, *locks_end, *locks;
    int32_t atomic_locks_left; /* See runtime/lone_locking.h, for these three. */
    bool locks_alone, has_counted_locks;
    uint32_t state;
    uint32_t unwatched_calls; /* Of native code, since the last sample: see jdk/jni/native_memory.c. */

    uintptr_t stack_limit;    /* Java code stays above it on the native stack; C code has a zone below it. */
    bool is_in_reserve;       /* Its limit has been lowered for a @ReservedStackAccess method. */
    uint8_t watch;            /* See model/agent_notices.h. Others change it only while the thread is stopped. */
    bool owes_stack_overflow; /* Such a method has used the reserve: see interp/reserved_stack.c. */
    Slot *side_stack, *side_stack_limit;
    uintptr_t stack_granted; /* What calls are checked against: see thread/stack_grant.h. */
    Slot *side_stack_granted;

    Ref *handles_top, *handles_end;
    HandleBlock *handle_block;
    struct LocalFrame *local_frame; /* See jdk/jni/locals.h. */
    VECTOR(Ref *) deleted_locals;
    void **fault_recovery; /* Set during an Unsafe access outside the heap. */

    Thread *next;
    pthread_t pthread;
    uint32_t hash_state;    /* The generator of identity hashes. */
    Ref blocked_on;         /* The monitor that it is trying to enter or is waiting on. */
    Table lock_index;       /* For a deep lock stack: from an object to the position, from 1, of its oldest entry. */
    size_t allocated_bytes; /* Includes all of the current TLAB. */
    uint32_t tlab_bytes;    /* The size of its latest TLAB; 0 if it has had none since the last collection. */
    struct SatbBuffer *satb_buffer; /* See heap/satb.h. */
    struct Packet *field_log;       /* See heap/field_log.h. */
    VECTOR(Ref) counted_roots;      /* See gc/counting/census.h. */

    uint32_t unreported_cards; /* That compiled code has dirtied: see heap/store_alarm.h. */
    uint8_t *armed_slots;      /* For compiled code. */
    uint8_t *card_table;       /* For compiled code, where no instruction can name it: see heap/barrier.h. */
    uintptr_t heap_base;       /* For compiled code, which then fits any base: see model/object.h. */

    /* What it carries: see engine/continuation.h. All else in the record stays with the carrier. */
    Ref current;         /* Thread.currentThread(): `object`, or the virtual thread that is mounted. */
    uint32_t pins;       /* Continuation.pin's count, for the innermost continuation. */
    uint32_t vm_calls;   /* The calls from C code into Java that are under way. Their C frames cannot be moved. */
    Mount *mount;        /* Of the innermost continuation, or NULL. */
    Frame *virtual_base; /* The carrier's youngest frame while a virtual thread's frames lie above it, else NULL. */

    Thread *previous;
    uint32_t roster_place; /* See thread/roster.h, for these two. */
    bool is_dormant;
    int32_t native_id;            /* The kernel's. */
    uint32_t signals;             /* The futex on which it blocks: see runtime/park.h. */
    size_t stack_bytes;           /* What Java code may use of each stack. */
    uint32_t carrier_locks;       /* How many entries of `locks` are not the mounted virtual thread's own. */
    uint32_t spin_budget;         /* How long it tries for a monitor before it blocks. */
    bool is_foreign;              /* Made by an embedder or a library, and attached. */
    bool is_suspended;            /* By Thread.suspend. Others change this and the next only at a safepoint. */
    Ref stop_exception;           /* From Thread.stop, until the thread next polls in Java code. */
    FrameChecks outermost_checks; /* Outside any frame. This and the next serve only -Xcheck:jni. */
    uint32_t critical_regions;
    int64_t blocked_count, waited_count;               /* Contended entries; waits, parks and sleeps. */
    int64_t blocked_nanos, waited_nanos, status_since; /* See java_threads_time_stalls. */

    /* For profiles: see heap/sampling.h and inspect/profile/sampler.c. */
    size_t next_sample;      /* The value of thread_allocated_bytes at which an object is sampled, or 0. */
    uint32_t withheld_bytes; /* Of the TLAB, past tlab.end. They do not count as allocated. */
    int64_t owed_wall_nanos;

    /* For agents: see jdk/jvmti/. */
    uint32_t thrown_hash;   /* The identity hash of the exception that agents know to be in flight, or 0. */
    bool hides_steps;       /* The VM is linking an instruction for a thread that is being stepped. */
    bool is_switching;      /* It is mounting or unmounting a virtual thread, which agents neither see nor stop. */
    bool delays_suspension; /* Its virtual thread holds a lock that others need. */
    bool owes_suspension;   /* It is to be suspended once it carries no virtual thread. */
};

extern __thread Thread *current_thread; /* NULL on a thread that is not attached. */

static inline Slot *thread_free_slots(const Thread *t) { return t->frame ? t->frame->top : t->side_stack; }
static inline void thread_drop_lock_index(Thread *t) {
    for (HeldLock *held = t->locks; held < t->locks_top && held->is_indexed; held++) held->is_indexed = false;
    if (t->lock_index.capacity) table_free(&t->lock_index);
}
/* Its arguments are roots, by the method's descriptor, until it is popped. Walks show it only for a native method. */
static inline Frame *native_frame_push(Thread *t, Method *method, Slot *args) {
    Frame *frame = (Frame *)(args + method->argument_slots);
    *frame =
        (Frame){.caller = t->frame, .locals = args, .native = method, .top = frame->operands, .kind = FRAME_NATIVE};
    return t->frame = frame;
}
static inline int frame_bci(const Frame *frame) { return (int)(frame->pc - frame->body->quick); }
