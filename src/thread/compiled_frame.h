/* Frames of compiled code. They lie on the native stack, chained by frame pointers; each run of them has one
 * FRAME_COMPILED record on the side stack. A frame's return address leads to its Safepoint, whose record has the
 * OopMap: a bit for each register and spill slot that holds a reference there. */
#pragma once

#include "arch/calls.h"
#include "model/code_cache.h"
#include "model/thread.h"

typedef struct {
    void **fp;
    void **callee_fp; /* Its second word is this frame's return address. */
    Code *code;
    const Safepoint *safepoint;
} CompiledFrame;

/* From the youngest frame of the run to the oldest; false when there are no more. */
bool compiled_frame_first(const Frame *run, CompiledFrame *frame);
bool compiled_frame_next(CompiledFrame *frame);

/* These two need only the frame pointers. */
static inline bool compiled_frame_awaits_deoptimization(const CompiledFrame *frame) {
    return frame->callee_fp[1] == code_lazy_deoptimization_pc;
}
static inline const void *compiled_frame_pc(const CompiledFrame *frame) {
    return compiled_frame_awaits_deoptimization(frame) ? frame->fp[-1] : frame->callee_fp[1];
}
/* Makes the frame enter the deoptimizer when its callee returns. Its thread is stopped. */
void compiled_frame_deoptimize_later(const CompiledFrame *frame);
/* Makes a stopped thread read memory afresh. Only its youngest frame can hold what it loaded before it stopped, since
 * compiled code keeps no loaded field across a call. */
void compiled_frame_forget_loads(const Thread *thread);
/* The bits of a value in the frame's state; it is not a removed object. */
Slot compiled_frame_value(const CompiledFrame *frame, StateValue value);
const void *compiled_frame_vector(const CompiledFrame *frame, StateValue value); /* It is always in spill slots. */

/* From the innermost inlined method to the compiled one; NULL when there are no more. */
const Position *compiled_frame_position(const CompiledFrame *frame);
const Position *compiled_frame_caller_position(const CompiledFrame *frame, const Position *position);
/* A dead local reads as zero. */
StateValue compiled_frame_find_local(const CompiledFrame *frame, const Position *position, int index);
/* NULL also if it is dead, or is a removed object. */
Object *compiled_frame_local(const CompiledFrame *frame, const Position *position, int index);

void compiled_frames_visit(const Frame *run, RefVisitor *visitor, void (*reach_class)(Class *type));

static ALWAYS_INLINE Frame *compiled_run_push(Thread *t, Slot *free_slots) {
    Frame *run = (Frame *)free_slots;
    *run = (Frame){.caller = t->frame, .locals = free_slots, .top = run->operands, .kind = FRAME_COMPILED};
    t->frame = run;
    return run;
}

/* Pops the record, unless deoptimization has put interpreted frames in its place. */
static ALWAYS_INLINE Slot compiled_run_finish(Thread *t, const Frame *run, char result_type, CallResult result) {
    if (t->frame == run && run->kind == FRAME_COMPILED) t->frame = run->caller;
    if (result_type == 'F' || result_type == 'D') return (Slot){.d = result.float_bits};
    return slot_long((int64_t)result.int_bits);
}

/* Calls method->entry. The arguments are on the side stack, with room for a Frame after them, and from now on belong
 * to the callee. An exception is left pending. */
MAY_GC Slot compiled_call(Thread *t, Method *method, Slot *args);
/* Runs the rest of the top, interpreted, frame in code that was compiled to start at its pc. Afterwards that frame is
 * still FRAME_REPLACED, unless deoptimization has put interpreted frames in its place. */
MAY_GC Slot compiled_call_osr(Thread *t, const Code *code);

/* Whether compiled code has called the method, whose frame is on top, and nothing has been chosen as its entry yet. */
static inline bool awaits_stub(const Thread *t, const Method *method) {
    return LOAD_HINT(method->entry) == arch_enter_interpreter && t->frame->caller &&
           t->frame->caller->kind == FRAME_COMPILED;
}
