#include "jit/backend/stubs.h"
#include "heap/regions.h"

#include "arch/calls.h"
#include "heap/store_alarm.h"
#include "jit/backend/convention.h"
#include "jit/history.h"
#include "model/code_cache.h"
#include "thread/safepoint.h"

#define BORROWED C_ARGUMENT(3) /* A stub without a frame pushes it first. */

Stubs stubs;

static const void *finish(Assembler *a) {
    uint8_t *start = code_cache_allocate(NULL, a->size);
    if (!start) fatal("the code cache has no room for its stubs");
    assembler_copy_to(a, start);
    a->size = a->relocations.count = 0;
    return start;
}

/* Changes the first argument, and so comes after the registers are saved. */
static void call_vm(Assembler *a, const void *function) {
    asm_load(a, QWORD, C_ARGUMENT(0), THREAD_FIELD(frame));
    asm_store(a, QWORD, at(C_ARGUMENT(0), offsetof(Frame, exit_fp)), FRAME_POINTER);
    asm_load(a, QWORD, C_ARGUMENT(0), in_register(THREAD_REGISTER));
    asm_load_constant(a, SCRATCH, (intptr_t)function);
    asm_call_pushing(a, SCRATCH);
}

void stub_emit_return(Assembler *a) {
    asm_publish(a);
    asm_load(a, QWORD, FRAME_POINTER, in_register(C_RESULT));
    asm_load(a, QWORD, SCRATCH, in_register(SECOND_C_RESULT));
    asm_load(a, QWORD, FIRST_FLOAT_REGISTER, in_register(SECOND_C_RESULT));
    asm_leave(a);
    asm_return(a);
}

static void call_and_continue(Assembler *a, const void *function) {
    asm_load(a, QWORD, C_ARGUMENT(1), in_register(FRAME_POINTER));
    call_vm(a, function);
    stub_emit_return(a);
}

static Operand saved(Register r) {
    return at(FRAME_POINTER, (int32_t)(sizeof(uint64_t) * (size_t)r - sizeof(SavedRegisters)));
}

static void save_registers(Assembler *a) {
    asm_enter(a, sizeof(SavedRegisters));
    FOR_EACH_REGISTER (r, ALLOCATABLE | 1u << SCRATCH) asm_store(a, QWORD, saved(r), r);
}

static const void *runtime_stub(Assembler *a, RuntimeFunction *function, const StubTargets *targets) {
    save_registers(a);
    asm_load(a, DWORD, C_ARGUMENT(1), in_register(SCRATCH));
    asm_load(a, DWORD, C_ARGUMENT(2), in_register(SECOND_SCRATCH));
    call_vm(a, function);
    asm_publish(a);
    asm_op(a, DWORD, X_LOAD, SCRATCH, in_register(C_RESULT)); /* Clears the upper half. */
    asm_load(a, QWORD, SECOND_SCRATCH, in_register(FRAME_POINTER));
    asm_immediate(a, DWORD, X_CMP, THREAD_FIELD(exception), 0);
    uint32_t is_well = asm_skip(a, CC_E);
    asm_load(a, QWORD, C_ARGUMENT(1), in_register(FRAME_POINTER));
    call_vm(a, targets->unwind);
    asm_load(a, QWORD, SECOND_SCRATCH, in_register(C_RESULT));
    asm_land(a, is_well);
    /* Even with an exception, as the caller may be deoptimized and its state refer to them. */
    FOR_EACH_REGISTER (r, ALLOCATABLE) asm_load(a, QWORD, r, saved(r));
    asm_load(a, QWORD, FRAME_POINTER, in_register(SECOND_SCRATCH));
    asm_leave(a);
    asm_return(a);
    return finish(a);
}

static const void *interpreter_stub(Assembler *a, const StubTargets *targets) {
    asm_enter(a, sizeof(ArgumentRegisters));
    for (int i = 0; i < INT_ARGUMENT_REGISTERS + FLOAT_ARGUMENT_REGISTERS; i++)
        asm_store(a, QWORD, at(STACK_POINTER, 8 * i),
                  i < INT_ARGUMENT_REGISTERS ? int_argument_registers[i]
                                             : FIRST_FLOAT_REGISTER + i - INT_ARGUMENT_REGISTERS);
    asm_load(a, QWORD, C_ARGUMENT(2), in_register(SCRATCH));
    call_and_continue(a, targets->enter_interpreter);
    return finish(a);
}

static const void *subtype_stub(Assembler *a) {
    asm_push(a, in_register(BORROWED));
    asm_op(a, DWORD, X_MOVZX8, BORROWED, at(SECOND_SCRATCH, offsetof(Class, depth)));
    asm_immediate(a, DWORD, X_CMP, in_register(BORROWED), DISPLAY_DEPTH);
    uint32_t is_secondary = asm_skip(a, CC_AE);
    asm_op(a, DWORD, X_CMP, SECOND_SCRATCH, at_indexed(SCRATCH, BORROWED, 2, offsetof(Class, display)));
    asm_pop(a, BORROWED);
    asm_return(a);

    asm_land(a, is_secondary);
    asm_load(a, DWORD, BORROWED, at(SECOND_SCRATCH, offsetof(Class, hash)));
    asm_op(a, DWORD, X_AND, BORROWED, at(SCRATCH, offsetof(Class, secondary_mask)));
    asm_load(a, QWORD, SCRATCH, at(SCRATCH, offsetof(Class, secondaries)));
    asm_op(a, QWORD, X_LEA, SCRATCH, at_indexed(SCRATCH, BORROWED, 3, -(int32_t)sizeof(Secondary)));
    asm_pop(a, BORROWED);
    Label next = {0};
    asm_bind(a, &next);
    asm_immediate(a, QWORD, X_ADD, in_register(SCRATCH), sizeof(Secondary));
    asm_op(a, DWORD, X_CMP, SECOND_SCRATCH, at(SCRATCH, 0));
    uint32_t found = asm_skip(a, CC_E);
    asm_immediate(a, DWORD, X_CMP, at(SCRATCH, 0), 0);
    asm_jump(a, CC_NE, &next);
    asm_op(a, DWORD, X_TEST, SECOND_SCRATCH, in_register(SECOND_SCRATCH));
    asm_land(a, found);
    asm_return(a);
    return finish(a);
}

/* SCRATCH is the card's region. The stub cannot call C, so it has the thread report the count at its next poll. */
static void count_card_if_old(Assembler *a) {
    asm_load_constant(a, SECOND_SCRATCH, (intptr_t)region_traits);
    asm_immediate(a, BYTE, X_TEST, at_indexed(SECOND_SCRATCH, SCRATCH, 0, 0), REGION_OLD);
    uint32_t is_young = asm_skip(a, CC_E);
    asm_immediate(a, DWORD, X_ADD, THREAD_FIELD(unreported_cards), 1);
    asm_immediate(a, DWORD, X_CMP, THREAD_FIELD(unreported_cards), CARDS_PER_REPORT);
    uint32_t are_few = asm_skip(a, CC_B);
    asm_immediate(a, QWORD, X_STORE, THREAD_FIELD(poll_limit), (int32_t)POLL_REQUESTED);
    asm_land(a, are_few);
    asm_land(a, is_young);
}

/* SCRATCH is the card's number if the table is near, and else its address. */
static const void *card_stub(Assembler *a) {
    asm_push(a, in_register(BORROWED));
    asm_shift(a, DWORD, SHIFT_SHR, SECOND_SCRATCH, REGION_REF_SHIFT);
    asm_load_constant(a, BORROWED, (intptr_t)region_traits);
    asm_immediate(a, BYTE, X_TEST, at_indexed(BORROWED, SECOND_SCRATCH, 0, 0), REGION_YOUNG | REGION_TRACKED);
    asm_pop(a, BORROWED);
    uint32_t matters = asm_skip(a, CC_NE);
    asm_return(a);
    asm_land(a, matters);
    asm_load_constant(a, SECOND_SCRATCH, (intptr_t)card_table);
    if (!card_table_is_near()) asm_op(a, QWORD, X_SUB, SCRATCH, in_register(SECOND_SCRATCH));
    asm_immediate(a, BYTE, X_STORE, at_indexed(SECOND_SCRATCH, SCRATCH, 0, 0), CARD_DIRTY);
    asm_shift(a, DWORD, SHIFT_SHR, SCRATCH, REGION_REF_SHIFT - CARD_REF_SHIFT);
    asm_load_constant(a, SECOND_SCRATCH, (intptr_t)has_dirty_cards);
    asm_immediate(a, BYTE, X_CMP, at_indexed(SECOND_SCRATCH, SCRATCH, 0, 0), 0);
    uint32_t is_noted = asm_skip(a, CC_NE);
    asm_immediate(a, BYTE, X_STORE, at_indexed(SECOND_SCRATCH, SCRATCH, 0, 0), true);
    asm_land(a, is_noted);
    count_card_if_old(a);
    asm_return(a);
    return finish(a);
}

/* Threads may race, and then lose a count. */
static const void *receiver_stub(Assembler *a) {
    for (int i = 0; i < PROFILED_RECEIVERS; i++) {
        Operand type = at(SECOND_SCRATCH, (int32_t)offsetof(ReceiverCounts, rows[i].type));
        asm_op(a, DWORD, X_CMP, SCRATCH, type);
        uint32_t matches = asm_skip(a, CC_E);
        asm_immediate(a, DWORD, X_CMP, type, 0);
        uint32_t is_taken = asm_skip(a, CC_NE);
        asm_store(a, DWORD, type, SCRATCH);
        asm_land(a, matches);
        asm_immediate(a, DWORD, X_ADD, at(SECOND_SCRATCH, (int32_t)offsetof(ReceiverCounts, rows[i].count)), 1);
        asm_return(a);
        asm_land(a, is_taken);
    }
    asm_immediate(a, DWORD, X_ADD, at(SECOND_SCRATCH, offsetof(ReceiverCounts, others)), 1);
    asm_return(a);
    return finish(a);
}

static const void *hash_code_stub(Assembler *a) {
    emit_decode(a, SECOND_SCRATCH, int_argument_registers[0], NULL_FAULTS);
    asm_load(a, DWORD, SECOND_SCRATCH, at(SECOND_SCRATCH, offsetof(Object, hash)));
    asm_op(a, DWORD, X_TEST, SECOND_SCRATCH, in_register(SECOND_SCRATCH));
    asm_jump_to(a, CC_E, arch_interpreter_stub);
    asm_load(a, DWORD, SCRATCH, in_register(SECOND_SCRATCH));
    asm_return(a);
    return finish(a);
}

void stubs_generate(const StubTargets *targets) {
    SCRATCH_ARENA(arena);
    Assembler *a = &(Assembler){.arena = &arena};
    arch_interpreter_stub = interpreter_stub(a, targets);

    save_registers(a);
    call_and_continue(a, targets->deoptimize);
    stubs.trap = finish(a);

    /* As if the frame had called the trap stub from where its callee was to return. */
    asm_set_return_address(a, at(FRAME_POINTER, -(int32_t)sizeof(void *)));
    asm_jump_to(a, CC_ALWAYS, stubs.trap);
    code_lazy_deoptimization_pc = finish(a);

    asm_enter(a, 0);
    call_and_continue(a, targets->unwind);
    stubs.unwind = finish(a);

    for (int call = 0; call < RUNTIME_CALL_COUNT; call++)
        stubs.runtime[call] =
            runtime_stub(a, call == RUNTIME_LOOP_IS_HOT ? targets->loop_is_hot : runtime_functions[call], targets);
    stubs.is_subtype = subtype_stub(a);
    stubs.dirty_card = card_stub(a);
    stubs.count_receiver = receiver_stub(a);
    stubs.hash_code = hash_code_stub(a);

    asm_jump_indirect(a, at(METHOD_REGISTER, offsetof(Method, entry)));
    stubs.forward = finish(a);
}
