#include "engine/transitions.h"

#include "arch/calls.h"
#include "base/flags.h"
#include "classfile/descriptor.h"
#include "engine/tiering.h"
#include "heap/handles.h"
#include "interp/interpreter.h"
#include "jit/compiler.h"
#include "link/running_room.h"
#include "model/agent_notices.h"
#include "model/well_known.h"
#include "runtime/exceptions.h"
#include "thread/compiled_frame.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <pthread.h>

/* Only the interpreter tells agents of a catch, or of a throw that compiled code did not ask for. */
static bool agents_need_interpreter(const Thread *t) {
    return notice_is_wanted(NOTICE_CAUGHT) || !t->thrown_hash ||
           t->thrown_hash != LOAD_WHOLE(ref_decode(t->exception)->hash);
}

static StubReturn unwind(Thread *t, void **fp) {
    t->frame->exit_fp = fp;
    CompiledFrame frame;
    for (bool more = compiled_frame_first(t->frame, &frame); more; more = compiled_frame_next(&frame)) {
        if (UNLIKELY(t->watch & WATCH_EXCEPTIONS) && agents_need_interpreter(t))
            compiled_frame_deoptimize_later(&frame);
        if (compiled_frame_awaits_deoptimization(&frame)) break;
        if (frame.safepoint->kind == SAFEPOINT_UNWINDS) continue;
        if (frame.safepoint->kind == SAFEPOINT_LANDS)
            frame.callee_fp[1] = (void *)code_record(frame.code, frame.safepoint).landing_pad;
        else
            compiled_frame_deoptimize_later(&frame);
        break;
    }
    return (StubReturn){frame.callee_fp, 0};
}

StubReturn transition_return(Thread *t, void **fp, char result_type, Slot result) {
    if (UNLIKELY(exception_is_pending(t))) return unwind(t, fp);
    return (StubReturn){fp, type_slots(result_type) == 2 ? (uint64_t)result.l : result.ref};
}

static void take_arguments(const Method *method, void **fp, Slot *slot) {
    const ArgumentRegisters *registers = (ArgumentRegisters *)fp - 1;
    if (LIKELY(method->takes_words && method->argument_slots <= INT_ARGUMENT_REGISTERS)) {
        for (int i = 0; i < INT_ARGUMENT_REGISTERS; i++)
            slot[i].l = (int64_t)LOAD_WHOLE(registers->ints[i]); /* One by one, as stored. */
        return;
    }
    const uint64_t *ints = registers->ints, *floats = registers->floats, *stack = (uint64_t *)fp + 2;
    if (!method_is_static(method)) slot++->l = (int64_t)*ints++;
    for (const char *p = method->descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
        if (*p == 'F' || *p == 'D')
            slot->l = (int64_t)(floats < registers->floats + FLOAT_ARGUMENT_REGISTERS ? *floats++ : *stack++);
        else
            slot->l = (int64_t)(ints < registers->ints + INT_ARGUMENT_REGISTERS ? *ints++ : *stack++);
        slot += type_slots(*p);
    }
}

/* No frame has the body yet. */
MAY_GC static void note_hot_code(Thread *t, const Method *method) {
    HANDLE_SCOPE(t);
    pool_hold(t, method->holder->pool);
    tiering_code_is_hot(t, method->body);
}

/* The method has code, so it came here from that code's prologue: for a safepoint, its countdown, or the stack's limit.
 */
MAY_GC static NOINLINE Slot call_after_checks(Thread *t, Method *method, Slot *args, uintptr_t needed) {
    Frame *frame = native_frame_push(t, method, args);
    safepoint_poll_in_java(t);
    note_hot_code(t, method);
    t->frame = frame->caller;
    if (exception_is_pending(t)) return slot_int(0);
    if (needed < t->stack_granted && !running_room_for_call(t, method, args, needed)) return slot_int(0);
    if (needed >= t->stack_limit) return interpreter_call(t, method, args);

    if (t->is_in_reserve || !stack_reserve_claim(t)) return slot_int(throw_stack_overflow(t));
    t->is_in_reserve = true;
    thread_set_stack_limit(t, t->stack_limit - 2 * RESERVED_STACK_BYTES);
    Slot result = interpreter_call(t, method, args);
    thread_set_stack_limit(t, t->stack_limit + 2 * RESERVED_STACK_BYTES);
    t->is_in_reserve = false;
    return result;
}

/* Exercises the deoptimization of frames that are waiting for a call to return. */
static NOINLINE void deoptimize_caller_at_random(const Thread *t) {
    CompiledFrame frame;
    if (--*random_trap_countdown < 0 && compiled_frame_first(t->frame, &frame)) compiled_frame_deoptimize_later(&frame);
}

MAY_GC static StubReturn enter_interpreter(Thread *t, void **fp, Method *method) {
    Slot *args = thread_free_slots(t);
    take_arguments(method, fp, args);
    if (UNLIKELY(flags.DeoptimizeAtRandom)) deoptimize_caller_at_random(t);
    const Code *code = method->kind == METHOD_BYTECODE && method->body ? LOAD_ACQUIRE(method->body->compiled) : NULL;
    Slot result = code ? call_after_checks(t, method, args, (uintptr_t)fp - code->frame_bytes)
                       : interpreter_call(t, method, args);
    return transition_return(t, fp, method->result_type, result);
}

static void generate_stubs(void) {
    stubs_generate(&(StubTargets){enter_interpreter, deoptimize, unwind, tiering_compiled_loop_is_hot});
    random_trap_countdown = ARENA_NEW(&boot_loader->lifetime->arena, int32_t);
    STORE_RELEASE(bound_method(known.Object, Object_hashCode)->entry, stubs.hash_code);
}

void transitions_generate_stubs(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, generate_stubs);
}
