#include "thread/compiled_frame.h"

#include "arch/calls.h"
#include "classfile/descriptor.h"
#include "model/code_cache.h"

void compiled_frame_deoptimize_later(const CompiledFrame *frame) {
    if (compiled_frame_awaits_deoptimization(frame)) return;
    frame->fp[-1] = frame->callee_fp[1];
    frame->callee_fp[1] = (void *)code_lazy_deoptimization_pc;
}

static bool frame_above(void **callee_fp, CompiledFrame *frame) {
    frame->callee_fp = callee_fp;
    frame->fp = callee_fp[0];
    const void *pc = compiled_frame_pc(frame);
    frame->code = code_find(pc);
    if (!frame->code) return false;
    frame->safepoint = code_safepoint(frame->code, pc);
    ASSERT(frame->safepoint);
    return true;
}

bool compiled_frame_first(const Frame *run, CompiledFrame *frame) {
    return run->exit_fp && frame_above(run->exit_fp, frame);
}

bool compiled_frame_next(CompiledFrame *frame) { return frame_above(frame->fp, frame); }

void compiled_frame_forget_loads(const Thread *thread) {
    CompiledFrame frame;
    if (thread->frame && thread->frame->kind == FRAME_COMPILED && compiled_frame_first(thread->frame, &frame))
        compiled_frame_deoptimize_later(&frame);
}

const Position *compiled_frame_position(const CompiledFrame *frame) {
    return &frame->code->positions[frame->safepoint->position];
}

const Position *compiled_frame_caller_position(const CompiledFrame *frame, const Position *position) {
    return position->caller == NO_POSITION ? NULL : &frame->code->positions[position->caller];
}

/* Only the youngest frame of a run can have values in registers, and a stub has then saved them. */
static void *location_address(const CompiledFrame *frame, uint32_t location) {
    if (location < FIRST_SLOT_LOCATION) return &saved_registers(frame->callee_fp)->values[location];
    return (char *)frame->fp + spill_slot_offset(location - FIRST_SLOT_LOCATION);
}

const void *compiled_frame_vector(const CompiledFrame *frame, StateValue value) {
    ASSERT(value.tag == VALUE_LOCATION && value.payload >= FIRST_SLOT_LOCATION);
    return location_address(frame, (uint32_t)value.payload);
}

Slot compiled_frame_value(const CompiledFrame *frame, StateValue value) {
    switch (value.tag) {
    case VALUE_LOCATION: return *(Slot *)location_address(frame, (uint32_t)value.payload);
    case VALUE_BITS: return slot_long((int64_t)value.payload);
    case VALUE_ROOT: return slot_long(*(Ref *)meta_pointer(frame->code->referents[value.payload]));
    default: UNREACHABLE();
    }
}

StateValue compiled_frame_find_local(const CompiledFrame *frame, const Position *position, int index) {
    StateRecord state = code_read_state(frame->code, code_record(frame->code, frame->safepoint).state);
    while (state.position != position) state = code_read_state(frame->code, state.caller);
    for (uint32_t i = 0; i < state.value_count; i++) {
        int slot = (int)read_number(&state.values);
        StateValue value = code_read_value(&state.values);
        if (slot == index) return value;
    }
    return (StateValue){VALUE_BITS, 0};
}

Object *compiled_frame_local(const CompiledFrame *frame, const Position *position, int index) {
    StateValue value = compiled_frame_find_local(frame, position, index);
    return value.tag == VALUE_REMOVED ? NULL : ref_decode(compiled_frame_value(frame, value).ref);
}

static void visit_frame(const CompiledFrame *frame, RefVisitor *visitor) {
    SafepointRecord record = code_record(frame->code, frame->safepoint);
    for (uint32_t mask = record.register_mask; mask; mask &= mask - 1)
        visitor->visit(visitor, location_address(frame, (uint32_t)__builtin_ctz(mask)));
    for (uint32_t i = 0; i < record.slot_bytes; i++)
        for (uint32_t mask = record.slot_bits[i]; mask; mask &= mask - 1)
            visitor->visit(visitor,
                           location_address(frame, FIRST_SLOT_LOCATION + 8 * i + (uint32_t)__builtin_ctz(mask)));
}

void compiled_frames_visit(const Frame *run, RefVisitor *visitor, void (*reach_class)(Class *type)) {
    CompiledFrame frame;
    for (bool more = compiled_frame_first(run, &frame); more; more = compiled_frame_next(&frame)) {
        visit_frame(&frame, visitor);
        for (uint32_t i = 0; reach_class && i < frame.code->class_count; i++)
            reach_class(meta_pointer(frame.code->classes[i]));
    }
}

MAY_GC static ALWAYS_INLINE Slot run_compiled(Thread *t, const void *entry, Method *method, const Arguments *arguments,
                                              Slot *free_slots) {
    Frame *run = compiled_run_push(t, free_slots);
    CallResult result = arch_call(entry, arguments, t, method);
    return compiled_run_finish(t, run, method->result_type, result);
}

/* Compiled code keeps the upper half of a register clear when it holds a 32-bit value. */
Slot compiled_call(Thread *t, Method *method, Slot *args) {
    Arguments *arguments = ARGUMENTS_FOR(method->argument_slots);
    if (LIKELY(method->takes_words && method->argument_slots <= INT_ARGUMENT_REGISTERS)) {
        for (int i = 0; i < INT_ARGUMENT_REGISTERS; i++) arguments->registers.ints[i] = args[i].ref;
        return run_compiled(t, LOAD_ACQUIRE(method->entry), method, arguments, args);
    }
    const Slot *next = args;
    if (!method_is_static(method)) arguments_add_int(arguments, next++->ref);
    for (const char *p = method->descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
        if (*p == 'F' || *p == 'D')
            arguments_add_float(arguments, (uint64_t)next->l);
        else
            arguments_add_int(arguments, *p == 'J' ? (uint64_t)next->l : next->ref);
        next += type_slots(*p);
    }
    return run_compiled(t, LOAD_ACQUIRE(method->entry), method, arguments, args);
}

Slot compiled_call_osr(Thread *t, const Code *code) {
    Frame *frame = t->frame;
    Arguments *arguments = ARGUMENTS_FOR(1);
    arguments_add_int(arguments, (uintptr_t)frame->locals);
    frame->kind = FRAME_REPLACED;
    return run_compiled(t, code->start, frame->body->method, arguments,
                        frame->operands + frame->body->bytecode->max_stack);
}
