/* The generator of the stubs through which compiled code calls C, for builtins, JNI methods and downcalls alike.
 *
 * A stub does what the C code does for the interpreter (jdk/jni/native_call.c, downcalls.c), and leaves the same
 * FRAME_NATIVE for walks and collections. It has only the common case. Before it has changed anything it can hand the
 * whole call to the interpreter's stub, and after the call it can hand the rest to `finish`. */
#include "classfile/descriptor.h"
#include "engine/transitions.h"
#include "heap/barrier.h"
#include "jdk/builtins.h"
#include "jdk/foreign/call_shape.h"
#include "jdk/jni/locals.h"
#include "jdk/jni/native_memory.h"
#include "jit/backend/convention.h"
#include "memory/limit.h"
#include "runtime/exceptions.h"
#include "thread/remote_fence.h"

#include <errno.h>

/* C preserves these, and compiled code expects nothing in them. */
#define SLOTS registers_kept_by_c[0]    /* The arguments on the side stack. The Frame follows them. */
#define FUNCTION registers_kept_by_c[1] /* Of a builtin or a JNI method. */
#define METHOD registers_kept_by_c[2]
#define RESULT registers_kept_by_c[3] /* Its bits. Until the call, it holds the jclass. */

/* Just below the stub's frame pointer. */
typedef struct {
    LocalFrame locals;
    FloatMode mode;
} StubFrame;

#define STUB_FIELD(name) at(FRAME_POINTER, (int32_t)offsetof(StubFrame, name) - (int32_t)sizeof(StubFrame))
#define FRAME_FIELD(g, name) at(SLOTS, (g)->frame_offset + (int32_t)offsetof(Frame, name))

_Static_assert(offsetof(Frame, operands) - offsetof(Frame, lock) == 8, "push_frame fills the last word at once");

/* Rare work that is out of line, and comes back. */
typedef struct {
    Label entry, exit;
} Detour;

typedef struct {
    Assembler *a;
    const Method *method;
    const CallShape *shape;
    int32_t frame_offset;
    Detour limit, watch, notify, fence, reset_mode;
    Label finish;
} Generator;

/* The thread is running again, but has not polled yet. */
MAY_GC static StubReturn finish(Thread *t, void **fp, uint64_t bits) {
    const Method *method = t->frame->native;
    safepoint_poll(t);
    native_memory_after_call(method, bits);
    Slot result = exception_is_pending(t) ? NO_RESULT : slot_from_c(method->result_type, bits);
    if (method->kind == METHOD_NATIVE) local_frame_leave(t, &((StubFrame *)fp - 1)->locals);
    t->frame = t->frame->caller;
    return transition_return(t, fp, method->result_type, result);
}

static StubReturn throw_from_builtin(Thread *t, void **fp) { return transition_return(t, fp, 'V', NO_RESULT); }

static void reset_float_mode(void) { float_mode_reset(); }
static void store_errno(int32_t *address) { *address = errno; }

static Operand slot_at(int slot) { return at(SLOTS, slot * (int32_t)sizeof(Slot)); }

static void copy(Assembler *a, Width width, Operand to, Operand from) {
    asm_load(a, width, SECOND_SCRATCH, from);
    asm_store(a, width, to, SECOND_SCRATCH);
}

static void call_c(Assembler *a, const void *function) {
    asm_load_constant(a, SCRATCH, (intptr_t)function);
    asm_call_indirect(a, in_register(SCRATCH));
}

static void call_with_thread(Assembler *a, const void *function) {
    asm_load(a, QWORD, C_ARGUMENT(0), in_register(THREAD_REGISTER));
    call_c(a, function);
}

static void test_global(Assembler *a, Width width, const void *variable) {
    asm_load_constant(a, SECOND_SCRATCH, (intptr_t)variable);
    asm_immediate(a, width, X_CMP, at(SECOND_SCRATCH, 0), 0);
}

static void test_poll_request(Assembler *a) {
    asm_immediate(a, QWORD, X_CMP, THREAD_FIELD(poll_limit), (int32_t)POLL_REQUESTED);
}

static bool takes_class(const Generator *g) { return g->shape->is_jni && method_is_static(g->method); }

/* It keeps the arguments and SCRATCH, and leaves the caller's record in STUB_SCRATCH. */
static void decline_rare_calls(Generator *g) {
    Assembler *a = g->a;
    asm_op(a, QWORD, X_CMP, STACK_POINTER, THREAD_FIELD(poll_limit));
    asm_jump_to(a, CC_B, arch_interpreter_stub);
    asm_load(a, QWORD, STUB_SCRATCH, THREAD_FIELD(frame));
    asm_load(a, QWORD, SLOTS, at(STUB_SCRATCH, offsetof(Frame, top)));
    asm_op(a, QWORD, X_CMP, SLOTS, THREAD_FIELD(side_stack_granted));
    asm_jump_to(a, CC_A, arch_interpreter_stub);
    if (g->shape->is_jni || g->shape->is_builtin) {
        asm_load(a, QWORD, FUNCTION, at(SCRATCH, offsetof(Method, native)));
        if (g->shape->is_jni) asm_acquire(a); /* Of what its library has set up before it was bound anew. */
        asm_op(a, QWORD, X_TEST, FUNCTION, in_register(FUNCTION));
        asm_jump_to(a, CC_E, arch_interpreter_stub);
    }
    if (takes_class(g)) {
        asm_load(a, QWORD, RESULT, THREAD_FIELD(handles_top));
        asm_op(a, QWORD, X_CMP, RESULT, THREAD_FIELD(handles_end));
        asm_jump_to(a, CC_E, arch_interpreter_stub);
    }
    if (g->shape->may_copy) {
        test_global(a, QWORD, &ledger_limit);
        asm_jump_to(a, CC_NE, arch_interpreter_stub);
    }
}

static void store_argument(Assembler *a, int slot, Operand place) {
    if (place.is_memory)
        copy(a, QWORD, slot_at(slot), at(FRAME_POINTER, 2 * (int32_t)sizeof(void *) + place.displacement));
    else
        asm_store(a, QWORD, slot_at(slot), place.base);
}

/* Going through memory costs little, and no move can then overwrite the source of another. */
static void store_arguments(Generator *g) {
    ArgumentCounts counts = {0};
    int slot = 0;
    if (!method_is_static(g->method)) store_argument(g->a, slot++, next_argument_place(&counts, false));
    for (const char *p = g->method->descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
        store_argument(g->a, slot, next_argument_place(&counts, *p == 'F' || *p == 'D'));
        slot += type_slots(*p);
    }
}

/* native_frame_push */
static void push_frame(Generator *g) {
    Assembler *a = g->a;
    asm_load(a, QWORD, METHOD, in_register(SCRATCH));
    asm_store(a, QWORD, FRAME_FIELD(g, caller), STUB_SCRATCH);
    asm_store(a, QWORD, FRAME_FIELD(g, locals), SLOTS);
    asm_store(a, QWORD, FRAME_FIELD(g, native), METHOD);
    asm_op(a, QWORD, X_LEA, SCRATCH, FRAME_FIELD(g, operands));
    asm_store(a, QWORD, FRAME_FIELD(g, top), SCRATCH);
    asm_load_constant(a, SCRATCH, (int64_t)FRAME_NATIVE << 8 * (offsetof(Frame, kind) - offsetof(Frame, lock)));
    asm_store(a, QWORD, FRAME_FIELD(g, lock), SCRATCH);
    asm_op(a, QWORD, X_LEA, SCRATCH, FRAME_FIELD(g, caller));
    asm_store(a, QWORD, THREAD_FIELD(frame), SCRATCH);
}

/* local_frame_open, without what only -Xcheck:jni reads; then jni_local_class. */
static void open_local_frame(Generator *g) {
    Assembler *a = g->a;
    copy(a, QWORD, STUB_FIELD(locals.outer), THREAD_FIELD(local_frame));
    asm_store(a, QWORD, STUB_FIELD(locals.handles.thread), THREAD_REGISTER);
    copy(a, QWORD, STUB_FIELD(locals.handles.top), THREAD_FIELD(handles_top));
    copy(a, QWORD, STUB_FIELD(locals.handles.end), THREAD_FIELD(handles_end));
    copy(a, DWORD, STUB_FIELD(locals.first_deleted), THREAD_FIELD(deleted_locals.count));
    asm_immediate(a, BYTE, X_STORE, STUB_FIELD(locals.is_pushed), false);
    asm_op(a, QWORD, X_LEA, SCRATCH, STUB_FIELD(locals));
    asm_store(a, QWORD, THREAD_FIELD(local_frame), SCRATCH);
    if (!takes_class(g)) return;
    asm_load(a, QWORD, SCRATCH, at(METHOD, offsetof(Method, holder)));
    asm_load(a, QWORD, SCRATCH, at(SCRATCH, offsetof(Class, mirror)));
    copy(a, DWORD, at(RESULT, 0), at(SCRATCH, 0));
    asm_op(a, QWORD, X_LEA, SCRATCH, at(RESULT, sizeof(Ref)));
    asm_store(a, QWORD, THREAD_FIELD(handles_top), SCRATCH);
}

/* local_frame_leave, unless the code has left a frame open or filled a block of handles. */
static void close_local_frame(Generator *g) {
    Assembler *a = g->a;
    asm_op(a, QWORD, X_LEA, SCRATCH, STUB_FIELD(locals));
    asm_op(a, QWORD, X_CMP, SCRATCH, THREAD_FIELD(local_frame));
    asm_jump(a, CC_NE, &g->finish);
    asm_load(a, QWORD, SCRATCH, STUB_FIELD(locals.handles.end));
    asm_op(a, QWORD, X_CMP, SCRATCH, THREAD_FIELD(handles_end));
    asm_jump(a, CC_NE, &g->finish);
    copy(a, QWORD, THREAD_FIELD(handles_top), STUB_FIELD(locals.handles.top));
    copy(a, DWORD, THREAD_FIELD(deleted_locals.count), STUB_FIELD(locals.first_deleted));
    copy(a, QWORD, THREAD_FIELD(local_frame), STUB_FIELD(locals.outer));
}

static void watch_memory(Generator *g) {
    Assembler *a = g->a;
    test_global(a, QWORD, &ledger_limit);
    asm_jump(a, CC_NE, &g->limit.entry);
    asm_bind(a, &g->limit.exit);
    asm_immediate(a, DWORD, X_ADD, THREAD_FIELD(unwatched_calls), 1);
    asm_immediate(a, DWORD, X_CMP, THREAD_FIELD(unwatched_calls), CALLS_PER_SAMPLE);
    asm_jump(a, CC_GE, &g->watch.entry);
    if (g->shape->may_allocate) {
        test_global(a, BYTE, &native_has_new_address);
        asm_jump(a, CC_NE, &g->watch.entry);
    }
    asm_bind(a, &g->watch.exit);
}

static void enter_safe_region(Generator *g) {
    asm_store_release(g->a, THREAD_FIELD(state), THREAD_NATIVE);
    test_poll_request(g->a);
    asm_jump(g->a, CC_E, &g->notify.entry);
    asm_bind(g->a, &g->notify.exit);
}

/* A collection may be under way, but it never makes a reference null. `to` is not STUB_SCRATCH. */
static void load_source(Generator *g, Register to, const Move *move) {
    Assembler *a = g->a;
    Operand slot = slot_at(move->slot);
    Register r = register_is_float(to) ? SECOND_SCRATCH : to;
    switch ((MoveSource)move->source) {
    case FROM_LONG:
    case FROM_FLOAT: return asm_load(a, QWORD, to, slot);
    case FROM_ENV: return asm_load(a, QWORD, to, in_register(THREAD_REGISTER));
    case FROM_CLASS: return asm_load(a, QWORD, to, in_register(RESULT));
    case FROM_INT: asm_op(a, QWORD, X_MOVSXD, r, slot); break;
    case FROM_REFERENCE:
        asm_op(a, QWORD, X_LEA, STUB_SCRATCH, slot);
        asm_load(a, DWORD, r, slot);
        asm_op(a, DWORD, X_TEST, r, in_register(r));
        asm_op(a, QWORD, X_CMOV + CC_NE, r, in_register(STUB_SCRATCH));
        break;
    case FROM_SEGMENT:
        asm_load(a, DWORD, r, slot);
        emit_decode(a, r, r, NULL_STAYS);
        asm_op(a, QWORD, X_ADD, r, slot_at(move->slot + 1));
        break;
    }
    asm_load(a, QWORD, to, in_register(r));
}

static void call_function(Generator *g) {
    const CallShape *shape = g->shape;
    for (const Move *move = shape->moves; move < shape->moves + shape->move_count; move++) {
        if (move->target == TO_REGISTER) load_source(g, move->place, move);
        if (move->target == TO_FUNCTION) load_source(g, FUNCTION, move);
        if (move->target != TO_STACK) continue;
        load_source(g, SECOND_SCRATCH, move);
        asm_store(g->a, QWORD, at(STACK_POINTER, move->place), SECOND_SCRATCH);
    }
    asm_call_indirect(g->a, in_register(FUNCTION));
}

static void take_results(Generator *g) {
    Assembler *a = g->a;
    const CallShape *shape = g->shape;
    asm_load(a, QWORD, RESULT, in_register(call_shape_result_register(shape)));
    if (shape->buffered_count) load_source(g, SECOND_SCRATCH, call_shape_find(shape, TO_RETURN_BUFFER));
    for (int i = 0; i < shape->buffered_count; i++)
        asm_store(a, QWORD, at(SECOND_SCRATCH, return_buffer_offset(shape, i)), shape->buffered[i]);
    const Move *capture = call_shape_find(shape, TO_ERRNO);
    if (!capture) return;
    load_source(g, C_ARGUMENT(0), capture);
    call_c(a, store_errno);
}

static void check_float_mode(Generator *g) {
    Assembler *a = g->a;
    asm_check_float_mode(a, SCRATCH, STUB_FIELD(mode), &g->reset_mode.entry);
    asm_bind(a, &g->reset_mode.exit);
}

/* During a marking, jni_object has a barrier. */
static void check_reference_result(Generator *g) {
    asm_load(g->a, QWORD, SCRATCH, THREAD_FIELD(card_table));
    asm_immediate(g->a, BYTE, X_CMP, at(SCRATCH, SATB_CARD), 0);
    asm_jump(g->a, CC_NE, &g->finish);
}

/* jni_object. A local frame that has just been closed still holds its references. */
static void decode_reference_result(Generator *g) {
    asm_op(g->a, QWORD, X_TEST, RESULT, in_register(RESULT));
    uint32_t is_null = asm_skip(g->a, CC_E);
    asm_load(g->a, DWORD, RESULT, at(RESULT, 0));
    asm_land(g->a, is_null);
}

/* safe_region_leave, and the end of the frames. */
static void return_to_java(Generator *g) {
    Assembler *a = g->a;
    test_global(a, BYTE, &fences_are_remote);
    asm_acquire(a); /* The limit must not be read before this: see remote_fence. */
    asm_jump(a, CC_E, &g->fence.entry);
    asm_immediate(a, DWORD, X_STORE, THREAD_FIELD(state), THREAD_RUNNING);
    asm_bind(a, &g->fence.exit);
    test_poll_request(a);
    asm_acquire(a); /* Of what a pause has written before it lowered the limit. */
    asm_jump(a, CC_E, &g->finish);
    asm_immediate(a, DWORD, X_CMP, THREAD_FIELD(exception), 0);
    asm_jump(a, CC_NE, &g->finish);
    if (g->shape->may_allocate) {
        asm_load_constant(a, SCRATCH, LEAST_NATIVE_ADDRESS);
        asm_op(a, QWORD, X_CMP, RESULT, in_register(SCRATCH));
        asm_jump(a, CC_GE, &g->finish);
    }
    if (g->shape->result_type == 'L') check_reference_result(g);
    if (g->shape->is_jni) close_local_frame(g);
    if (g->shape->result_type == 'L') decode_reference_result(g);
    copy(a, QWORD, THREAD_FIELD(frame), FRAME_FIELD(g, caller));
}

/* slot_from_c */
static void return_result(Generator *g) {
    Assembler *a = g->a;
    Operand bits = in_register(RESULT);
    if (g->shape->result_type == 'L') asm_publish(a);
    switch (g->shape->result_type) {
    case 'Z':
        asm_op(a, DWORD, X_XOR, SCRATCH, in_register(SCRATCH));
        asm_immediate(a, BYTE, X_CMP, bits, 0);
        asm_set(a, CC_NE, SCRATCH);
        break;
    case 'B': asm_op(a, DWORD, X_MOVSX8, SCRATCH, bits); break;
    case 'C': asm_op(a, DWORD, X_MOVZX16, SCRATCH, bits); break;
    case 'S': asm_op(a, DWORD, X_MOVSX16, SCRATCH, bits); break;
    case 'J': asm_load(a, QWORD, SCRATCH, bits); break;
    case 'F':
    case 'D': asm_load(a, g->shape->result_type == 'D' ? QWORD : DWORD, FIRST_FLOAT_REGISTER, bits); break;
    default: asm_load(a, DWORD, SCRATCH, bits); break;
    }
    asm_leave(a);
    asm_return(a);
}

static void emit_slow_transitions(Generator *g) {
    Assembler *a = g->a;
    asm_bind(a, &g->notify.entry);
    call_with_thread(a, safepoint_notify_safe);
    asm_jump(a, CC_ALWAYS, &g->notify.exit);

    asm_bind(a, &g->fence.entry);
    asm_load_constant(a, SCRATCH, THREAD_RUNNING);
    asm_store_fenced(a, THREAD_FIELD(state), SCRATCH);
    asm_jump(a, CC_ALWAYS, &g->fence.exit);

    /* limit_is_near */
    asm_bind(a, &g->limit.entry);
    asm_load_constant(a, SECOND_SCRATCH, (intptr_t)ledger_gauge.line);
    asm_load(a, QWORD, SCRATCH, at(SECOND_SCRATCH, 0));
    asm_op(a, QWORD, X_SUB, SCRATCH,
           at(SECOND_SCRATCH, (int32_t)((intptr_t)ledger_gauge.taken - (intptr_t)ledger_gauge.line)));
    asm_immediate(a, QWORD, X_CMP, in_register(SCRATCH), CALLS_PER_SAMPLE * NATIVE_CALL_BYTES);
    asm_jump(a, CC_GE, &g->limit.exit);

    asm_bind(a, &g->watch.entry);
    asm_load(a, QWORD, C_ARGUMENT(1), in_register(METHOD));
    call_with_thread(a, native_memory_watch);
    asm_op(a, BYTE, X_TEST, C_RESULT, in_register(C_RESULT));
    asm_jump(a, CC_NE, &g->watch.exit);
    asm_load_constant(a, RESULT, 0);

    asm_bind(a, &g->finish);
    asm_load(a, QWORD, C_ARGUMENT(1), in_register(FRAME_POINTER));
    asm_load(a, QWORD, C_ARGUMENT(2), in_register(RESULT));
    call_with_thread(a, finish);
    stub_emit_return(a);
}

/* The thread stays running, and the builtin does its own polling. */
static void call_builtin(Generator *g) {
    Assembler *a = g->a;
    push_frame(g);
    asm_load(a, QWORD, C_ARGUMENT(0), in_register(THREAD_REGISTER));
    asm_load(a, QWORD, C_ARGUMENT(1), in_register(SLOTS));
    asm_call_indirect(a, in_register(FUNCTION));
    asm_load(a, QWORD, RESULT, in_register(C_RESULT));
    copy(a, QWORD, THREAD_FIELD(frame), FRAME_FIELD(g, caller));
    asm_immediate(a, DWORD, X_CMP, THREAD_FIELD(exception), 0);
    asm_jump(a, CC_NE, &g->finish);
    return_result(g);

    asm_bind(a, &g->finish);
    asm_load(a, QWORD, C_ARGUMENT(1), in_register(FRAME_POINTER));
    call_with_thread(a, throw_from_builtin);
    stub_emit_return(a);
}

void stub_generate(Assembler *a, const Method *method) {
    const CallShape *shape = method->shape;
    Generator *g = &(Generator){a, method, shape, .frame_offset = method->argument_slots * (int32_t)sizeof(Slot)};
    decline_rare_calls(g);
    asm_enter(a, (int32_t)align_up(sizeof(StubFrame) + shape->stack_bytes, 16));
    asm_store(a, QWORD, at(STUB_SCRATCH, offsetof(Frame, exit_fp)),
              FRAME_POINTER); /* After a critical call's crash, too. */
    store_arguments(g);
    if (shape->is_builtin) return call_builtin(g);
    if (!shape->is_critical) {
        push_frame(g);
        if (shape->is_jni) open_local_frame(g);
        watch_memory(g);
        enter_safe_region(g);
    }
    call_function(g);
    take_results(g);
    check_float_mode(g);
    if (!shape->is_critical) return_to_java(g);
    return_result(g);

    asm_bind(a, &g->reset_mode.entry);
    call_c(a, reset_float_mode);
    asm_jump(a, CC_ALWAYS, &g->reset_mode.exit);
    if (!shape->is_critical) emit_slow_transitions(g);
}
