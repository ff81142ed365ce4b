/* The frames of a continuation that is not running. They lie in two ordinary arrays, which hang on its
 * jdk.internal.vm.Continuation: an Object[] with their references, and an int[] with all else. So no collector knows of
 * them, they are not roots, and a young pause sees only those that were stored since the last one.
 *
 * The arrays hold no address in a stack, so the frames can go back on any thread. The Object[] also keeps alive the
 * classes and the compiled code that the frames run.
 *
 * The frames are cut into segments of a few each. Resuming brings back only the youngest, and each older one stays
 * until a return reaches it. So the cost of a switch does not depend on the depth of the stack. */
#pragma once

#include "heap/barrier.h"
#include "heap/handles.h"
#include "model/well_known.h"
#include "runtime/monitor.h"
#include "thread/execution_context.h"

/* What the youngest frame was doing. */
typedef enum {
    STOP_YIELD,         /* Calling Continuation.doYield, whose own frame is left out. */
    STOP_WAIT,          /* It is Object.wait0. */
    STOP_MONITOR_ENTER, /* A monitorenter instruction, or in compiled code any entry. */
    STOP_METHOD_ENTER,  /* Locking for a synchronized method that is interpreted. */
} Stop;

/* The part of a thread that a continuation has: all that is younger than these. */
typedef struct {
    const Frame *frame;
    uintptr_t native;
    uint32_t lock_count;
} StackMark;

/* The start of the int[]. */
typedef struct {
    uint32_t word_count, ref_count;    /* Of the youngest segment; 0 while the continuation runs. */
    uint32_t older_words, older_refs;  /* Of all other segments. */
    uint32_t native_bytes, side_slots; /* What all the frames took of each stack. */
    uint32_t lock_count : 30, stop : 2;
} ParkedStack;

/* Copies the thread's frames and monitors above the mark, and leaves the thread as it is. False if the heap is full. */
MAY_GC bool parked_stack_save(Thread *t, Handle continuation, const StackMark *mark, Stop stop);
/* NULL unless it has stopped. */
static inline ParkedStack *parked_stack_of(const Object *continuation) {
    Object *words = TRY(object_load_ref(continuation, offsets.Continuation_vm_words));
    ParkedStack *stack = (ParkedStack *)ARRAY_DATA(words, uint32_t);
    return stack->word_count ? stack : NULL;
}
size_t parked_stack_bytes(const Object *continuation); /* Of the heap. */
/* For a stop at a monitor: its place in the monitor's queues. */
Waiter *parked_stack_waiter(const ParkedStack *stack);
void parked_stack_set_waiter(ParkedStack *stack, Waiter *waiter);

/* Reads the frames of one segment back, oldest first. Nothing may collect until the last one has been read. */
typedef struct {
    const uint32_t *word, *first_word;
    const Ref *ref;
    uint32_t older_words;                          /* Of the segments below it; 0 if there are none. */
    uint32_t older_native_bytes, older_side_slots; /* What they need of each stack. */
} Unpacker;

/* The youngest segment that the arrays still have. If that is where it stopped, this pushes all its monitors. */
void unpack_begin(Unpacker *u, Thread *t, const Object *continuation);
static inline bool unpack_is_done(const Unpacker *u) { return u->word == u->first_word; }
bool unpack_next_is_run(const Unpacker *u);
bool unpack_next_is_callee(const Unpacker *u); /* Interpreted, and called from within the interpreter's loop. */
/* Pushes the next Frame record at thread_free_slots(t). For a run of compiled frames, unpack_run must follow. */
Frame *unpack_record(Unpacker *u, Thread *t);
size_t unpack_run_bytes(const Unpacker *u);

typedef struct {
    const Method *oldest;
    void **return_fp; /* The frame to return from, to go on with the run. */
} UnpackedRun;

/* Writes the frames below `fp`, which is the oldest one's frame pointer. */
UnpackedRun unpack_run(Unpacker *u, Frame *run, void **fp);
/* The segment's frames are the thread's now, so the arrays let go of them. */
void unpack_end(Object *continuation);

/* Pushes the FRAME_PARKED record for the older segments, above room for their records. `native` is as much room on the
 * native stack as they need. */
void parked_frame_push(Thread *t, const Unpacker *u, Handle continuation, void *native);
/* Copies the frames that the record stands for into that room and links them below it, unless that has been done. */
void parked_frame_expand(Frame *record);
/* The same for a signal handler on the thread itself. False if that cannot be done at this moment. */
bool parked_frame_expand_in_handler(const Thread *t, Frame *record);

/* For tools: copies the frames and monitors. False if there are none. It does not know the context's `thread`. The
 * methods are good while the frames stay parked. */
bool parked_stack_view(Arena *scratch, const Object *continuation, ExecutionContext *context);
/* At a safepoint: each continuation in the heap that has frames, even if it is garbage. */
void parked_stacks_for_each(void (*visit)(const Object *continuation, void *context), void *context);
