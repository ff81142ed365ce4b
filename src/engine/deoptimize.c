/* Deoptimization: turning a compiled frame into interpreted ones, one for each method that was inlined at its place.
 *
 * It happens when a guard fails (a trap), when an exception arrives that the code has no handler for, or when a call
 * returns into code that has been invalidated. A stub saves all registers and calls deoptimize(). The safepoint's
 * frame state says where each local and operand is: in a register, in a spill slot, a constant, or an object that
 * scalar replacement removed. The frames are built on the side stack, outermost first, with nothing allocated, so no
 * collection can move what the registers refer to. Only then are the removed objects made. Last, the interpreter
 * runs the frames to their end, and its result goes to the compiled frame's caller. */
#include "arch/calls.h"
#include "base/flags.h"
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "engine/log.h"
#include "engine/queue.h"
#include "engine/removed_objects.h"
#include "engine/tiering.h"
#include "engine/transitions.h"
#include "interp/interpreter.h"
#include "jit/backend/convention.h"
#include "model/agent_notices.h"
#include "runtime/exceptions.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Thread *t;
    CompiledFrame compiled;
    Slot *first_locals;
    Frame *outermost;
    const Frame *first_with_removed; /* The oldest that has a removed object. */
    RemovedObjects removed;
} Rebuilder;

static void restore(Rebuilder *r, StateValue value, Slot *slot) {
    if (value.tag == VALUE_REMOVED)
        removed_objects_request(&r->removed, value, &slot->ref);
    else
        *slot = compiled_frame_value(&r->compiled, value);
}

static void restore_reference(Rebuilder *r, StateValue value, Ref *ref) {
    if (value.tag == VALUE_REMOVED)
        removed_objects_request(&r->removed, value, ref);
    else
        *ref = compiled_frame_value(&r->compiled, value).ref;
}

/* A slot that the state leaves out is dead, but the collector may still look at it. */
static StateRecord rebuild_frames(Rebuilder *r, const uint8_t *encoded) {
    StateRecord state = code_read_state(r->compiled.code, encoded);
    if (state.caller) rebuild_frames(r, state.caller);
    MethodBody *body = meta_pointer(state.position->body);
    Slot *locals = state.caller ? r->t->frame->top : r->first_locals;
    Frame *frame = interpreter_push_frame(r->t, body, state.position->bci, locals);
    if (!state.caller) r->outermost = frame;
    uint32_t operand_count = state.resumption == RESUME_THROW ? 0 : state.operand_count;
    memset(locals, 0, body->max_locals * sizeof(Slot));
    memset(frame->operands, 0, operand_count * sizeof(Slot));
    frame->top += operand_count;
    restore_reference(r, state.lock, &frame->lock);
    const uint8_t *cursor = state.values;
    for (uint32_t i = 0; i < state.value_count; i++) {
        uint64_t index = read_number(&cursor);
        StateValue value = code_read_value(&cursor);
        if (index < body->max_locals)
            restore(r, value, &locals[index]);
        else if (state.resumption == RESUME_THROW)
            restore_reference(r, value, &r->t->exception);
        else
            restore(r, value, &frame->operands[index - body->max_locals]);
    }
    if (!r->first_with_removed && r->removed.requests.count) r->first_with_removed = frame;
    return state;
}

static void step_past_call(Frame *frame) {
    frame->pc = &frame->body->quick[instruction_decode(frame->body->bytecode, frame_bci(frame)).next];
}

static void finish_call(Frame *frame, const SavedRegisters *registers) {
    const MethodBody *body = frame->body;
    Instruction invoke = instruction_decode(body->bytecode, frame_bci(frame));
    char type = *descriptor_result(constant_member_descriptor(&body->pool->file->constants, invoke.index)->text);
    *frame->top = slot_long((int64_t)registers->values[type == 'F' || type == 'D' ? FIRST_FLOAT_REGISTER : SCRATCH]);
    frame->top += type_slots(type);
    step_past_call(frame);
}

/* The heap has had no room for the removed objects, so each frame that may lack one gets OutOfMemoryError, even if its
 * callee has caught that or thrown something else. Their handlers run: the compiler removes nothing that those need. */
MAY_GC static void throw_down_to(Thread *t, const Frame *oldest) {
    while (t->frame != oldest) {
        t->frame->returns_to_c = true;
        t->vm_calls++;
        interpreter_resume(t);
        t->vm_calls--;
        if (!exception_is_pending(t))
            step_past_call(t->frame);
        else if (object_class(ref_decode(t->exception))->name == SYMBOL("java/lang/OutOfMemoryError"))
            continue;
        exception_take(t);
        throw_out_of_memory(t, "Java heap space");
    }
}

/* Returns whether the method should be compiled again. */
static bool note_cause(Thread *t, const CompiledFrame *frame, CompileMode *mode) {
    const Safepoint *safepoint = frame->safepoint;
    bool is_trap = safepoint->kind == SAFEPOINT_TRAP;
    bool is_for_exception = safepoint->kind == SAFEPOINT_DEOPTIMIZES && exception_is_pending(t);
    TrapReason reason = is_trap ? safepoint->reason : is_for_exception ? TRAP_EXCEPTION : TRAP_INTERPRET;
    log_deoptimization(frame, reason);
    if (flags.DeoptimizeAtRandom && *random_trap_countdown < 0)
        *random_trap_countdown = (int32_t)(random() % (2 * flags.DeoptimizeAtRandom));
    return tiering_note_trap(frame->code, compiled_frame_position(frame), reason, mode);
}

/* The dead frame stays on the native stack until the interpreter is done with the method. An OSR frame instead
 * returns at once, to the interpreter that it came from. */
StubReturn deoptimize(Thread *t, void **fp) {
    FULL_FENCE(); /* See jit/passes/weaken_fences.c. */
    Frame *run = t->frame;
    Rebuilder r = {.t = t, .first_locals = run->top};
    compiled_frame_first(run, &r.compiled);
    r.removed = (RemovedObjects){.frame = &r.compiled};
    const Code *code = r.compiled.code;
    MethodBody *body = code->body;
    CompileMode mode;
    bool is_outdated = note_cause(t, &r.compiled, &mode), is_loop = code->osr_bci != NO_OSR, returns_to_c = true;
    run->exit_fp = r.compiled.fp;
    if (is_loop) {
        r.first_locals = run->caller->locals;
        returns_to_c = run->caller->returns_to_c;
        t->frame = run->caller->caller;
    }
    StateRecord top = rebuild_frames(&r, code_record(code, r.compiled.safepoint).state);
    r.outermost->returns_to_c = returns_to_c;
    if (top.resumption == RESUME_AFTER && !exception_is_pending(t)) finish_call(t->frame, saved_registers(fp));

    /* From here on, objects may move and the code may be freed. */
    NOTIFY(t, DEOPTIMIZING, .removed = &r.removed);
    if (!removed_objects_make(t, &r.removed)) throw_down_to(t, r.first_with_removed);
    NOTIFY(t, DEOPTIMIZED);
    if (is_outdated) queue_request(t, body, NO_OSR, mode);
    if (is_loop) return (StubReturn){r.compiled.fp, 0};
    return transition_return(t, r.compiled.fp, body->method->result_type, interpreter_resume(t));
}
