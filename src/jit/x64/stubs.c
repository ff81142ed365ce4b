#include "jit/x64/stubs.h"
#include "heap/regions.h"

#include "arch/calls.h"
#include "jit/history.h"
#include "jit/x64/convention.h"
#include "model/code_cache.h"

#include <ucontext.h>

Stubs stubs;

static const void *finish(Assembler *a) {
    uint8_t *start = code_cache_allocate(NULL, a->size);
    if (!start) fatal("the code cache has no room for its stubs");
    assembler_copy_to(a, start);
    a->size = a->relocations.count = 0;
    return start;
}

/* Changes rdi, and so comes after the registers are saved. */
static void call_vm(Assembler *a, const void *function) {
    asm_load(a, QWORD, RDI, THREAD_FIELD(frame));
    asm_store(a, QWORD, at(RDI, offsetof(Frame, exit_fp)), RBP);
    asm_load(a, QWORD, RDI, in_register(THREAD_REGISTER));
    asm_load_constant(a, RAX, (intptr_t)function);
    asm_call_indirect(a, in_register(RAX));
}

void stub_emit_return(Assembler *a) {
    asm_load(a, QWORD, RBP, in_register(RAX));
    asm_load(a, QWORD, RAX, in_register(RDX));
    asm_load(a, QWORD, XMM0, in_register(RDX));
    asm_leave(a);
    asm_return(a);
}

static void call_and_continue(Assembler *a, const void *function) {
    asm_load(a, QWORD, RSI, in_register(RBP));
    call_vm(a, function);
    stub_emit_return(a);
}

static Operand saved(Register r) { return at(RBP, (int32_t)(sizeof(uint64_t) * (size_t)r - sizeof(SavedRegisters))); }

static void save_registers(Assembler *a) {
    asm_enter(a, sizeof(SavedRegisters));
    FOR_EACH_REGISTER (r, ALLOCATABLE | 1u << RAX) asm_store(a, QWORD, saved(r), r);
}

static const void *runtime_stub(Assembler *a, RuntimeFunction *function, const StubTargets *targets) {
    save_registers(a);
    asm_load(a, DWORD, RSI, in_register(RAX));
    asm_load(a, DWORD, RDX, in_register(R11));
    call_vm(a, function);
    asm_op(a, DWORD, X_LOAD, RAX, in_register(RAX)); /* Clears the upper half. */
    asm_load(a, QWORD, R11, in_register(RBP));
    asm_immediate(a, DWORD, X_CMP, THREAD_FIELD(exception), 0);
    uint32_t is_well = asm_skip(a, CC_E);
    asm_load(a, QWORD, RSI, in_register(RBP));
    call_vm(a, targets->unwind);
    asm_load(a, QWORD, R11, in_register(RAX));
    asm_land(a, is_well);
    /* Even with an exception, as the caller may be deoptimized and its state refer to them. */
    FOR_EACH_REGISTER (r, ALLOCATABLE) asm_load(a, QWORD, r, saved(r));
    asm_load(a, QWORD, RBP, in_register(R11));
    asm_leave(a);
    asm_return(a);
    return finish(a);
}

static const void *interpreter_stub(Assembler *a, const StubTargets *targets) {
    asm_enter(a, sizeof(ArgumentRegisters));
    for (int i = 0; i < INT_ARGUMENT_REGISTERS + FLOAT_ARGUMENT_REGISTERS; i++)
        asm_store(a, QWORD, at(RSP, 8 * i),
                  i < INT_ARGUMENT_REGISTERS ? int_argument_registers[i] : XMM0 + i - INT_ARGUMENT_REGISTERS);
    asm_load(a, QWORD, RDX, in_register(RAX));
    call_and_continue(a, targets->enter_interpreter);
    return finish(a);
}

static const void *subtype_stub(Assembler *a) {
    asm_push(a, in_register(RCX));
    asm_op(a, DWORD, X_MOVZX8, RCX, at(R11, offsetof(Class, depth)));
    asm_immediate(a, DWORD, X_CMP, in_register(RCX), DISPLAY_DEPTH);
    uint32_t is_secondary = asm_skip(a, CC_AE);
    asm_op(a, DWORD, X_CMP, R11, at_indexed(RAX, RCX, 2, offsetof(Class, display)));
    asm_pop(a, RCX);
    asm_return(a);

    asm_land(a, is_secondary);
    asm_load(a, DWORD, RCX, at(R11, offsetof(Class, hash)));
    asm_op(a, DWORD, X_AND, RCX, at(RAX, offsetof(Class, secondary_mask)));
    asm_load(a, QWORD, RAX, at(RAX, offsetof(Class, secondaries)));
    asm_op(a, QWORD, X_LEA, RAX, at_indexed(RAX, RCX, 3, -(int32_t)sizeof(Secondary)));
    asm_pop(a, RCX);
    Label next = {0};
    asm_bind(a, &next);
    asm_immediate(a, QWORD, X_ADD, in_register(RAX), sizeof(Secondary));
    asm_op(a, DWORD, X_CMP, R11, at(RAX, 0));
    uint32_t found = asm_skip(a, CC_E);
    asm_immediate(a, DWORD, X_CMP, at(RAX, 0), 0);
    asm_jump(a, CC_NE, &next);
    asm_op(a, DWORD, X_TEST, R11, in_register(R11));
    asm_land(a, found);
    asm_return(a);
    return finish(a);
}

/* rax is the card's number if the table is near, and else its address. */
static const void *card_stub(Assembler *a) {
    asm_push(a, in_register(RCX));
    asm_shift(a, DWORD, SHIFT_SHR, R11, REGION_REF_SHIFT);
    asm_load_constant(a, RCX, (intptr_t)region_traits);
    asm_immediate(a, BYTE, X_TEST, at_indexed(RCX, R11, 0, 0), REGION_YOUNG | REGION_TRACKED);
    asm_pop(a, RCX);
    uint32_t matters = asm_skip(a, CC_NE);
    asm_return(a);
    asm_land(a, matters);
    asm_load_constant(a, R11, (intptr_t)card_table);
    if (!card_table_is_near()) asm_op(a, QWORD, X_SUB, RAX, in_register(R11));
    asm_immediate(a, BYTE, X_STORE, at_indexed(R11, RAX, 0, 0), CARD_DIRTY);
    asm_shift(a, DWORD, SHIFT_SHR, RAX, REGION_REF_SHIFT - CARD_REF_SHIFT);
    asm_load_constant(a, R11, (intptr_t)has_dirty_cards);
    asm_immediate(a, BYTE, X_CMP, at_indexed(R11, RAX, 0, 0), 0);
    uint32_t is_noted = asm_skip(a, CC_NE);
    asm_immediate(a, BYTE, X_STORE, at_indexed(R11, RAX, 0, 0), true);
    asm_land(a, is_noted);
    asm_return(a);
    return finish(a);
}

/* Threads may race, and then lose a count. */
static const void *receiver_stub(Assembler *a) {
    for (int i = 0; i < PROFILED_RECEIVERS; i++) {
        Operand type = at(R11, (int32_t)offsetof(ReceiverCounts, rows[i].type));
        asm_op(a, DWORD, X_CMP, RAX, type);
        uint32_t matches = asm_skip(a, CC_E);
        asm_immediate(a, DWORD, X_CMP, type, 0);
        uint32_t is_taken = asm_skip(a, CC_NE);
        asm_store(a, DWORD, type, RAX);
        asm_land(a, matches);
        asm_immediate(a, DWORD, X_ADD, at(R11, (int32_t)offsetof(ReceiverCounts, rows[i].count)), 1);
        asm_return(a);
        asm_land(a, is_taken);
    }
    asm_immediate(a, DWORD, X_ADD, at(R11, offsetof(ReceiverCounts, others)), 1);
    asm_return(a);
    return finish(a);
}

static const void *hash_code_stub(Assembler *a) {
    emit_decode(a, R11, int_argument_registers[0], NULL_FAULTS);
    asm_load(a, DWORD, R11, at(R11, offsetof(Object, hash)));
    asm_op(a, DWORD, X_TEST, R11, in_register(R11));
    asm_jump_to(a, CC_E, arch_interpreter_stub);
    asm_load(a, DWORD, RAX, in_register(R11));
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
    asm_push(a, at(RBP, -(int32_t)sizeof(void *)));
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
}

const uint8_t *context_pc(const void *context) {
    return (const uint8_t *)((const ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

/* Compiled code keeps nothing below its stack pointer, and the kernel keeps the signal's frame clear of that word. */
void context_call(void *context, const void *target, const void *return_address) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    registers[REG_RSP] -= (greg_t)sizeof(void *);
    *(const void **)registers[REG_RSP] = return_address;
    registers[REG_RIP] = (greg_t)target;
}
