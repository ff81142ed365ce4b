/* Vector loops, in AVX2. Like a call, one has every register to itself: step i is in ymm i. */
#include "jit/vector_loop.h"
#include "jit/x64/emitter.h"

#include <stdlib.h>

#define VECTOR_BYTES 32
#define COUNTER RCX
#define LAST_START RDX /* The highest counter from which a whole vector fits. */
#define ACCUMULATOR (XMM0 + MOST_VECTOR_STEPS)

enum {
    V_LOAD = PREFIX_F3 | 0x0f6f,
    V_STORE = PREFIX_F3 | 0x0f7f,
    V_EXTRACT_HALF = PREFIX_66 | 0x0f3a39,
    V_SHUFFLE = PREFIX_66 | 0x0f70,
    V_XOR = PREFIX_66 | 0x0fef,
};

static const Register stream_registers[MOST_VECTOR_STREAMS] = {RSI, RDI, R8, R9};

static void vex(Emitter *e, int encoding, Register r, Register source, Operand operand) {
    asm_vex(e->a, (Encoding)encoding, false, true, r, source, operand);
}

static int encoding_of(VectorStep step, int shift) {
    static const int adds[] = {0xfc, 0xfd, 0xfe, 0xd4}, subtractions[] = {0xf8, 0xf9, 0xfa, 0xfb};
    if (type_is_float(step.type)) {
        int encoding = step.op == IR_ADD   ? X_FADD
                       : step.op == IR_SUB ? X_FSUB
                       : step.op == IR_MUL ? X_FMUL
                       : step.op == IR_DIV ? X_FDIV
                                           : X_SQRT;
        return step.type == TYPE_DOUBLE ? PREFIX_66 | encoding : encoding;
    }
    switch (step.op) {
    case IR_ADD: return PREFIX_66 | 0x0f00 | adds[shift];
    case IR_SUB: return PREFIX_66 | 0x0f00 | subtractions[shift];
    case IR_MUL: return PREFIX_66 | (shift == 1 ? 0x0fd5 : 0x0f3840);
    case IR_AND: return PREFIX_66 | 0x0fdb;
    case IR_OR: return PREFIX_66 | 0x0feb;
    case IR_XOR: return V_XOR;
    case IR_SELECT: return PREFIX_66 | (step.immediate ? 0x0f383d : 0x0f3839);
    case IR_NARROW: return PREFIX_66 | 0x0feb; /* A copy: the value or itself. */
    default: return PREFIX_66 | (shift == 2 ? 0x0f72 : 0x0f73);
    }
}

static void emit_operation(Emitter *e, Register r, VectorStep step, int shift) {
    int encoding = encoding_of(step, shift);
    if (!op_is_shift(step.op))
        return vex(e, encoding, r, step.op == IR_SQRT ? NO_REGISTER : XMM0 + step.a, in_register(XMM0 + step.b));
    vex(e, encoding,
        step.op == IR_SHL   ? 6
        : step.op == IR_SHR ? 4
                            : 2,
        r, in_register(XMM0 + step.a)); /* The number extends the opcode. */
    asm_byte(e->a, step.immediate);
}

static Operand element(const VectorLoop *plan, VectorStep step) {
    return at_indexed(stream_registers[step.a], COUNTER, plan->shift, step.immediate);
}

static void broadcast(Emitter *e, Register r, int shift) {
    vex(e, PREFIX_66 | 0x0f3800 | (shift < 2 ? 0x78 + shift : 0x56 + shift), r, NO_REGISTER, in_register(r));
}

/* Puts the bits of each scalar in the low lane of its vector, and the other inputs in their registers. */
static void place_inputs(Emitter *e, const Node *node) {
    static const Register offset_registers[MOST_VECTOR_STREAMS] = {RBX, R10, R12, R13};
    const VectorLoop *plan = node->vector_loop;
    add_move(e, in_register(COUNTER), node->inputs[VECTOR_START]);
    add_move(e, in_register(LAST_START), node->inputs[VECTOR_LIMIT]);
    add_move(e, in_register(R14), node->inputs[VECTOR_INITIAL_VALUE]);
    for (uint32_t i = 0; i < plan->stream_count; i++) {
        add_move(e, in_register(stream_registers[i]), node->inputs[plan->streams[i].array]);
        add_move(e, in_register(offset_registers[i]), node->inputs[plan->streams[i].offset]);
    }
    for (uint32_t i = 0; i < plan->step_count; i++)
        if (plan->steps[i].kind == VECTOR_BROADCAST) add_move(e, in_register(XMM0 + i), node->inputs[plan->steps[i].a]);
    emit_moves(e);
    for (uint32_t i = 0; i < plan->stream_count; i++) {
        asm_op(e->a, QWORD, X_MOVSXD, RAX, in_register(offset_registers[i]));
        asm_shift(e->a, QWORD, SHIFT_SHL, stream_registers[i], REF_SHIFT);
        asm_op(e->a, QWORD, X_LEA, stream_registers[i], at_indexed(stream_registers[i], RAX, plan->shift, 0));
    }
    asm_op(e->a, QWORD, X_MOVSXD, COUNTER, in_register(COUNTER));
    asm_op(e->a, QWORD, X_MOVSXD, LAST_START, in_register(LAST_START));
    asm_immediate(e->a, QWORD, X_SUB, in_register(LAST_START), VECTOR_BYTES >> plan->shift);
}

static bool is_access(VectorStep step) { return step.kind == VECTOR_LOAD || step.kind == VECTOR_STORE; }

/* Two accesses keep their order if they are to the same place, or a whole vector apart. */
static void leave_if_overlapping(Emitter *e, const VectorLoop *plan, VectorStep first, VectorStep second, Label *done) {
    if (!is_access(first) || !is_access(second) || (first.kind == VECTOR_LOAD && second.kind == VECTOR_LOAD)) return;
    int32_t distance = first.immediate - second.immediate;
    if (plan->streams[first.a].alias != plan->streams[second.a].alias) return;
    if (first.a == second.a && (!distance || abs(distance) >= VECTOR_BYTES)) return;
    asm_op(e->a, QWORD, X_LEA, RAX, at(stream_registers[first.a], distance));
    asm_op(e->a, QWORD, X_SUB, RAX, in_register(stream_registers[second.a]));
    uint32_t is_same = asm_skip(e->a, CC_E);
    asm_immediate(e->a, QWORD, X_ADD, in_register(RAX), VECTOR_BYTES - 1);
    asm_immediate(e->a, QWORD, X_CMP, in_register(RAX), 2 * VECTOR_BYTES - 1);
    asm_jump(e->a, CC_B, done);
    asm_land(e->a, is_same);
}

/* The initial value may be in every lane, unless counting it twice would show. */
static void start_reduction(Emitter *e, VectorStep step, int shift) {
    asm_vex(e->a, X_MOVD_TO_XMM, shift == 3, false, ACCUMULATOR, NO_REGISTER, in_register(R14));
    if (step.op != IR_ADD && step.op != IR_XOR) broadcast(e, ACCUMULATOR, shift);
}

static void finish_reduction(Emitter *e, VectorStep step, int shift) {
    static const int swaps[] = {0x4e, 0xb1}; /* Of the 64-bit halves; of the 32-bit halves of each. */
    vex(e, V_EXTRACT_HALF, ACCUMULATOR, NO_REGISTER, in_register(FLOAT_SCRATCH));
    asm_byte(e->a, 1);
    vex(e, encoding_of(step, shift), ACCUMULATOR, ACCUMULATOR, in_register(FLOAT_SCRATCH));
    for (int i = 0; i < 4 - shift; i++) {
        vex(e, V_SHUFFLE, FLOAT_SCRATCH, NO_REGISTER, in_register(ACCUMULATOR));
        asm_byte(e->a, swaps[i]);
        vex(e, encoding_of(step, shift), ACCUMULATOR, ACCUMULATOR, in_register(FLOAT_SCRATCH));
    }
    asm_vex(e->a, X_MOVD_FROM_XMM, shift == 3, false, ACCUMULATOR, NO_REGISTER, in_register(R14));
}

static void emit_turns(Emitter *e, const VectorLoop *plan) {
    Label again = {0}, done = {0};
    asm_align(e->a, 16);
    asm_bind(e->a, &again);
    for (uint32_t i = 0; i < plan->step_count; i++) {
        VectorStep step = plan->steps[i];
        if (step.kind == VECTOR_LOAD) vex(e, V_LOAD, XMM0 + i, NO_REGISTER, element(plan, step));
        if (step.kind == VECTOR_STORE) vex(e, V_STORE, XMM0 + step.b, NO_REGISTER, element(plan, step));
        if (step.kind == VECTOR_OPERATION) emit_operation(e, XMM0 + i, step, plan->shift);
        if (step.kind == VECTOR_REDUCTION)
            vex(e, encoding_of(step, plan->shift), ACCUMULATOR, ACCUMULATOR, in_register(XMM0 + step.a));
    }
    asm_immediate(e->a, QWORD, X_ADD, in_register(COUNTER), VECTOR_BYTES >> plan->shift);
    asm_op(e->a, QWORD, X_CMP, RSP, THREAD_FIELD(poll_limit));
    asm_jump(e->a, CC_B, &done);
    asm_op(e->a, QWORD, X_CMP, COUNTER, in_register(LAST_START));
    asm_jump(e->a, CC_LE, &again);
    asm_bind(e->a, &done);
}

/* It leaves a reduction's value in r11, for the IR_VECTOR_RESULT that comes next. */
void emit_vector_loop(Emitter *e, Node *node) {
    const VectorLoop *plan = node->vector_loop;
    const VectorStep *steps = plan->steps, *end = steps + plan->step_count;
    Label done = {0};
    place_inputs(e, node);
    asm_op(e->a, QWORD, X_CMP, COUNTER, in_register(LAST_START));
    asm_jump(e->a, CC_G, &done);
    for (const VectorStep *first = steps; first < end; first++)
        for (const VectorStep *second = first + 1; second < end; second++)
            leave_if_overlapping(e, plan, *first, *second, &done);
    for (const VectorStep *step = steps; step < end; step++) {
        if (step->kind == VECTOR_BROADCAST) broadcast(e, XMM0 + (step - steps), plan->shift);
        if (step->kind == VECTOR_REDUCTION) start_reduction(e, *step, plan->shift);
    }
    emit_turns(e, plan);
    for (const VectorStep *step = steps; step < end; step++)
        if (step->kind == VECTOR_REDUCTION) finish_reduction(e, *step, plan->shift);
    asm_clear_upper_halves(e->a);
    asm_bind(e->a, &done);
    asm_load(e->a, QWORD, R11, in_register(R14));
    asm_op(e->a, DWORD, X_LOAD, result_of(e), in_register(COUNTER));
}
