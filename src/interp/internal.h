/* What the parts of the interpreter share: the loop, and the slower work that it calls out for. */
#pragma once

#include "interp/interpreter.h"
#include "link/running_room.h"
#include "model/agent_notices.h"

/* Where the record of a frame whose locals start at `locals` lies. */
static inline Frame *frame_record(const MethodBody *body, Slot *locals) { return (Frame *)(locals + body->max_locals); }

static inline Frame *frame_push(Thread *t, Frame *caller, MethodBody *body, Slot *locals) {
    Frame *frame = frame_record(body, locals);
    frame->caller = caller;
    frame->locals = locals;
    frame->body = body;
    frame->pc = body->quick;
    frame->lock = 0;
    frame->kind = FRAME_INTERPRETED;
    frame->returns_to_c = frame->is_entering = frame->has_begun = false;
    t->frame = frame;
    return frame;
}

/* reserved_stack.c. For a call that is past a stack limit: true if it may use the reserve, which ends at `needed`. */
MAY_THROW bool stack_overflow_unless_reserved(Thread *t, const void *needed);
/* The top frame ends while the thread owes_stack_overflow. False if it is to end with the pending exception. */
MAY_GC bool stack_reserve_settle(Thread *t);

/* calls.c. For a method's first call, and for one whose frame is past a stack's grant. */
MAY_THROW MethodBody *prepare_call(Thread *t, Method *method, Slot *args);
/* The same for a call that makes no interpreted frame. */
MAY_THROW bool make_room_for_call(Thread *t, Method *method, Slot *args);
MAY_THROW static ALWAYS_INLINE bool stacks_have_room(Thread *t, Method *method, Slot *args) {
    return LIKELY(stacks_are_granted(t, args)) || make_room_for_call(t, method, args);
}

/* Calls the hook for a hot method, polls and locks, as far as each is due. False if the frame has been popped
 * again because there is compiled code to call. */
MAY_GC bool frame_enter(Thread *t, Frame *frame);
/* Releases a synchronized method's monitor. A failure replaces the pending exception. */
MAY_THROW MAY_GC_ON_FAILURE bool frame_unlock(Thread *t, Frame *frame);
/* The method at the end of a chain of jumps, which takes a prefix of the same arguments. */
MAY_THROW Method *follow_jumps(Thread *t, Method *jump, Slot *args);
/* Runs a native method, or throws for one that is abstract or unselectable. */
MAY_GC Slot call_without_bytecode(Thread *t, Method *method, Slot *args);

/* quicken.c: links the instruction at the frame's pc, and rewrites it. */
MAY_THROW bool quicken(Thread *t, const Frame *frame);
/* Initializes the class that the checking instruction at `pc` needs, and drops the check once that is over. */
MAY_THROW bool initialize_for(Thread *t, Class *type, const uint8_t *pc, int unchecked_opcode);
/* The class that the invokeinterface of `site` names. */
MAY_THROW Class *named_interface(Thread *t, const MethodBody *body, const CallSite *site);

/* monitors.c, for the top frame if its method has_unpaired_monitors. The operand is not null, and is a root. */
MAY_THROW bool unpaired_monitor_enter(Thread *t, Frame *frame, const Slot *operand);
MAY_THROW bool unpaired_monitor_exit(Thread *t, Frame *frame, Object *object);
MAY_THROW bool unpaired_monitors_allow_return(Thread *t, const Frame *frame);
/* An exception ends the frame. If it has monitors left, they are exited, and the exception is replaced. */
MAY_GC void unpaired_monitors_unwind(Thread *t, const Frame *frame);

/* catch.c. If the top frame catches the pending exception, takes it and sets the frame to run the handler. */
MAY_GC bool frame_catch(Thread *t, Frame *frame);
