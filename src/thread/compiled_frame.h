/* Frames of compiled code. They lie on the native stack, chained by frame pointers; each run of them has one
 * FRAME_COMPILED record on the side stack. */
#pragma once

#include "model/thread.h"

typedef struct Safepoint Safepoint;

typedef struct {
    void **fp;
    void **callee_fp; /* Its second word is this frame's return address. */
    Code *code;
    const Safepoint *safepoint;
} CompiledFrame;

/* A bytecode position. One in an inlined method has the position of the call as its caller. */
typedef struct {
    MetaRef body; /* A MethodBody. */
    uint16_t bci;
    uint16_t caller; /* Private to model/code.h. */
} Position;

/* From the youngest frame of the run to the oldest; false when there are no more. */
bool compiled_frame_first(const Frame *run, CompiledFrame *frame);
bool compiled_frame_next(CompiledFrame *frame);

/* From the innermost inlined method to the compiled one; NULL when there are no more. */
const Position *compiled_frame_position(const CompiledFrame *frame);
const Position *compiled_frame_caller_position(const CompiledFrame *frame, const Position *position);
/* NULL also if the local is dead. */
Object *compiled_frame_local(const CompiledFrame *frame, const Position *position, int index);

void compiled_frames_visit(const Frame *run, RefVisitor *visitor, void (*reach_class)(Class *type));

/* Calls method->entry. The arguments are on the side stack, with room for a Frame after them, and from now on belong
 * to the callee. An exception is left pending. */
MAY_GC Slot compiled_call(Thread *t, Method *method, Slot *args);
