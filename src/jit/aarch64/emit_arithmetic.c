/* Arithmetic, bit operations and conversions. The processor divides, converts and orders floats just as Java does. */
#include "jit/aarch64/unsigned_loads.h"

static Shift shift_of(Op op) {
    return op == IR_SHL ? SHIFT_SHL : op == IR_SHR ? SHIFT_SAR : op == IR_USHR ? SHIFT_SHR : SHIFT_ROR;
}

static bool is_inversion(const Node *node) { return node->op == IR_XOR && is_constant_equal(node->inputs[1], -1); }

static bool has_immediate(const Node *node) {
    if (type_is_float(node->type) || node->input_count != 2) return false;
    const Node *right = node->inputs[1];
    if (!is_constant(right) || right->address_kind) return false;
    if (op_is_shift(node->op) || node->op == IR_ROTATE || is_inversion(node)) return true;
    return integer_encoding(node->op) && a64_holds_immediate(width_of(node), integer_encoding(node->op), right->bits);
}

static int last_bit(const Node *node) { return width_of(node) == QWORD ? 63 : 31; }
static int shift_count(const Node *shift) { return (int)shift->inputs[1]->bits & last_bit(shift); }
static bool is_fixed_shift(const Node *node) { return op_is_shift(node->op) && has_immediate(node); }
static bool is_sum(const Node *node) { return node->op == IR_ADD || node->op == IR_SUB; }
static bool is_extension(const Node *node) {
    return node->op == IR_CONVERT && node->type == TYPE_LONG && node->inputs[0]->type == TYPE_INT;
}

/* The second operand can be shifted. That of a sum can be a product or an int, and any other can be inverted. */
static bool can_absorb(const Node *node, const Node *input) {
    return is_fixed_shift(input) || (is_sum(node) ? input->op == IR_MUL || is_extension(input) : is_inversion(input));
}

static bool fold_operand(Selector *s, const Node *node) {
    for (int i = 1; i >= !op_has(node->op, COMMUTES); i--) {
        Node *input = node->inputs[i];
        if (!can_absorb(node, input) || !can_fold(s, input)) continue;
        fold_input(s, input);
        need(s, node->inputs[!i], IN_REGISTER);
        if (is_sum(node) && input->op == IR_SHL && shift_count(input) <= LONGEST_EXTENDED_SHIFT &&
            is_extension(input->inputs[0]) && can_fold_through(s, input, input->inputs[0])) {
            input = input->inputs[0];
            fold_input(s, input);
        }
        for (int k = 0; k < (input->op == IR_MUL ? 2 : 1); k++) need(s, input->inputs[k], IN_REGISTER);
        return true;
    }
    return false;
}

/* x >> 8 & 0xff takes some neighbouring bits of x. */
static bool fold_extraction(Selector *s, const Node *node) {
    Node *shift = node->inputs[0];
    uint64_t mask = (uint64_t)node->inputs[1]->bits;
    if (node->op != IR_AND || !is_fixed_shift(shift) || shift->op == IR_SHL || mask & (mask + 1) ||
        shift_count(shift) + __builtin_popcountll(mask) > last_bit(node) + 1 || !can_fold(s, shift))
        return false;
    fold_input(s, shift);
    need(s, shift->inputs[0], IN_REGISTER);
    return true;
}

static bool divides_by_constant(const Node *node) {
    if ((node->op != IR_DIV && node->op != IR_REM) || type_is_float(node->type)) return false;
    return is_constant(node->inputs[1]) && (node->inputs[1]->bits < -1 || node->inputs[1]->bits > 1);
}

void select_arithmetic(Selector *s, Node *node) {
    need_result(s, node->op == IR_CHECKED ? RESULT_APART : RESULT_LAST);
    if (has_immediate(node) && (fold_unsigned_load(s, node) || fold_extraction(s, node))) return;
    if (has_immediate(node) || divides_by_constant(node)) return need(s, node->inputs[0], IN_REGISTER);
    if (!type_is_float(node->type) && integer_encoding(node->op) && fold_operand(s, node)) return;
    for (uint32_t i = 0; i < node->input_count; i++) need(s, node->inputs[i], IN_REGISTER);
}

/* X0 if the node has no such input, as the assembler wants it. */
static Register operand(const Emitter *e, const Node *node, uint32_t index) {
    return index < node->input_count ? register_of(e, node->inputs[index]) : X0;
}

static void emit_int(Emitter *e, const Node *node, uint32_t opcode) {
    a64_int(e->a, width_of(node->inputs[0]), opcode, result_of(e), operand(e, node, 0), operand(e, node, 1));
}

static void emit_float(Emitter *e, const Node *node, uint32_t opcode) {
    a64_float(e->a, width_of(node->inputs[0]), opcode, result_of(e), operand(e, node, 0), operand(e, node, 1));
}

static void emit_with_immediate(Emitter *e, const Node *node) {
    const Node *inner = node->inputs[0];
    int64_t value = node->inputs[1]->bits;
    if (is_inversion(node))
        a64_int(e->a, width_of(node), A_ORR | A_INVERTS, result_of(e), ZERO_REGISTER, operand(e, node, 0));
    else if (!is_folded(e, inner))
        a64_immediate(e->a, width_of(node), integer_encoding(node->op), result_of(e), operand(e, node, 0), value);
    else if (inner->op == IR_LOAD)
        emit_unsigned_load(e, inner);
    else
        a64_extract(e->a, width_of(node), result_of(e), operand(e, inner, 0), shift_count(inner),
                    __builtin_popcountll((uint64_t)value));
}

static void emit_binary(Emitter *e, const Node *node) {
    if (has_immediate(node)) return emit_with_immediate(e, node);
    uint32_t opcode = a64_opcode_of(integer_encoding(node->op)), side = !is_folded(e, node->inputs[0]);
    const Node *inner = node->inputs[side];
    if (!is_folded(e, inner)) return emit_int(e, node, opcode);
    Register other = operand(e, node, !side);
    if (inner->op == IR_MUL)
        return a64_int(e->a, width_of(node), (node->op == IR_ADD ? A_MADD : A_MSUB) | with_addend(other), result_of(e),
                       operand(e, inner, 0), operand(e, inner, 1));
    int count = op_is_shift(inner->op) ? shift_count(inner) : 0;
    if (is_folded(e, inner->inputs[0])) inner = inner->inputs[0];
    opcode |= is_extension(inner)   ? with_extension(!inner->bits, count)
              : is_inversion(inner) ? A_INVERTS
                                    : with_shift(shift_of(inner->op), count);
    a64_int(e->a, width_of(node), opcode, result_of(e), other, operand(e, inner, 0));
}

/* The processor rotates only to the right. */
static void emit_shift(Emitter *e, const Node *node) {
    Shift shift = shift_of(node->op);
    Width width = width_of(node);
    Register value = operand(e, node, 0), by = operand(e, node, 1);
    if (has_immediate(node)) {
        int count = (int)node->inputs[1]->bits;
        return a64_shift(e->a, width, shift, result_of(e), value, shift == SHIFT_ROR ? -count : count);
    }
    if (shift == SHIFT_ROR) a64_int(e->a, DWORD, A_SUB, SCRATCH, ZERO_REGISTER, by);
    a64_int(e->a, width, A_SHIFT | shift << 10, result_of(e), value, shift == SHIFT_ROR ? SCRATCH : by);
}

/* The node's `bits` say that the dividend is not negative. */
static void emit_constant_division(Emitter *e, const Node *node) {
    Assembler *a = e->a;
    Width width = width_of(node);
    int64_t divisor = node->inputs[1]->bits;
    Reciprocal reciprocal = reciprocal_of(width, divisor);
    Register dividend = operand(e, node, 0), quotient = node->op == IR_DIV ? result_of(e) : SCRATCH;
    asm_load_bits(a, width, SCRATCH, reciprocal.multiplier);
    if (width == QWORD) {
        a64_int(a, QWORD, A_SMULH, SCRATCH, SCRATCH, dividend);
        a64_int(a, QWORD, A_ADD, SCRATCH, SCRATCH, dividend);
    } else {
        if (!node->bits) asm_op(a, QWORD, X_MOVSXD, SECOND_SCRATCH, in_register(dividend));
        a64_int(a, QWORD, A_MADD | with_addend(ZERO_REGISTER), SCRATCH, SCRATCH,
                node->bits ? dividend : SECOND_SCRATCH);
    }
    asm_load_shifted(a, SHIFT_SAR, node->bits ? quotient : SCRATCH, SCRATCH,
                     reciprocal.log + (width == QWORD ? -1 : 31));
    if (!node->bits) a64_int(a, width, A_SUB | with_shift(SHIFT_SAR, last_bit(node)), quotient, SCRATCH, dividend);
    if (node->op == IR_REM) {
        asm_load_bits(a, width, SECOND_SCRATCH, divisor);
        a64_int(a, width, (divisor < 0 ? A_MADD : A_MSUB) | with_addend(dividend), result_of(e), quotient,
                SECOND_SCRATCH);
    } else if (divisor < 0) {
        a64_int(a, width, A_SUB, quotient, ZERO_REGISTER, quotient);
    }
}

static void emit_remainder(Emitter *e, const Node *node) {
    Register dividend = operand(e, node, 0), divisor = operand(e, node, 1);
    a64_int(e->a, width_of(node), A_SDIV, SCRATCH, dividend, divisor);
    a64_int(e->a, width_of(node), A_MSUB | with_addend(dividend), result_of(e), SCRATCH, divisor);
}

/* A product fits if its high half only repeats the sign of its low half. */
static void emit_checked(Emitter *e, const Node *node) {
    if (node->bits != IR_MUL) {
        emit_int(e, node, node->bits == IR_ADD ? A_ADDS : A_SUBS);
        return asm_jump(e->a, CC_O, trap_label(e, node));
    }
    Width width = width_of(node);
    emit_int(e, node, A_MADD | with_addend(ZERO_REGISTER));
    a64_int(e->a, QWORD, width == QWORD ? A_SMULH : A_SMADDL | with_addend(ZERO_REGISTER), SCRATCH, operand(e, node, 0),
            operand(e, node, 1));
    if (width == DWORD) asm_shift(e->a, QWORD, SHIFT_SHR, SCRATCH, 32);
    a64_int(e->a, width, A_SUBS | with_shift(SHIFT_SAR, last_bit(node)), ZERO_REGISTER, SCRATCH, result_of(e));
    asm_jump(e->a, CC_NE, trap_label(e, node));
}

static void emit_conversion(Emitter *e, const Node *node) {
    const Node *input = node->inputs[0];
    Register value = operand(e, node, 0);
    if (type_is_float(input->type) && type_is_float(node->type))
        emit_float(e, node, node->type == TYPE_FLOAT ? A_TO_FLOAT : A_TO_DOUBLE);
    else if (type_is_float(input->type))
        emit_float(e, node, A_FCVTZS | wide_if(width_of(node)));
    else if (type_is_float(node->type))
        a64_float(e->a, width_of(node), A_SCVTF | wide_if(width_of(input)), result_of(e), value, X0);
    else if (node->type == TYPE_INT && !has_clear_upper_half(input))
        asm_op(e->a, DWORD, X_LOAD, result_of(e), in_register(value));
    else if (node->type == TYPE_INT || node->bits) /* An int with `bits` is not negative. */
        asm_load(e->a, DWORD, result_of(e), in_register(value));
    else
        asm_op(e->a, QWORD, X_MOVSXD, result_of(e), in_register(value));
}

/* After unordered floats CC_L holds, and CC_S does not. */
static void emit_comparison(Emitter *e, const Node *node) {
    Type type = node->inputs[0]->type;
    Encoding compare = type == TYPE_DOUBLE ? X_UCOMISD : type == TYPE_FLOAT ? X_UCOMISS : X_CMP;
    ConditionCode is_less = type_is_float(type) && node->bits > 0 ? CC_S : CC_L;
    asm_op(e->a, width_of(node->inputs[0]), compare, operand(e, node, 0), in_register(operand(e, node, 1)));
    asm_set(e->a, CC_NE, result_of(e));
    a64_int(e->a, DWORD, A_CSINV | with_condition(is_less ^ 1), result_of(e), result_of(e), ZERO_REGISTER);
}

static void emit_bit_count(Emitter *e, const Node *node) {
    asm_load(e->a, width_of(node->inputs[0]), FLOAT_SCRATCH, in_register(operand(e, node, 0)));
    a64_float(e->a, DWORD, A_CNT, FLOAT_SCRATCH, FLOAT_SCRATCH, X0);
    a64_float(e->a, DWORD, A_ADDV, FLOAT_SCRATCH, FLOAT_SCRATCH, X0);
    asm_load(e->a, DWORD, result_of(e), in_register(FLOAT_SCRATCH));
}

bool can_choose(UNUSED Type type) { return true; }

/* Each of these makes its constant from the zero register. 0 for other values. */
static uint32_t choice_of_constant(const Node *value) {
    if (!is_constant(value) || type_is_float(value->type)) return 0;
    return value->bits == 0 ? A_CSEL : value->bits == 1 ? A_CSINC : value->bits == -1 ? A_CSINV : 0;
}

static Register register_for(Emitter *e, Node *value, Register scratch) {
    if (register_of(e, value) != NO_REGISTER) return register_of(e, value);
    if (choice_of_constant(value) == A_CSEL) return ZERO_REGISTER;
    load_value(e, scratch, value);
    return scratch;
}

void emit_choice(Emitter *e, const Node *select, ConditionCode holds) {
    bool swaps = choice_of_constant(select->inputs[2]) > choice_of_constant(select->inputs[3]);
    bool is_float = type_is_float(select->type);
    Node *first = select->inputs[2 + swaps], *second = select->inputs[3 - swaps];
    uint32_t condition = with_condition(holds ^ swaps), special = choice_of_constant(second);
    Register n = register_for(e, first, is_float ? FLOAT_SCRATCH : SCRATCH);
    Register m = special ? ZERO_REGISTER : register_for(e, second, is_float ? FLOAT_TEMPORARY : SECOND_SCRATCH);
    if (is_float) return a64_float(e->a, width_of(select), A_FCSEL | condition, result_of(e), n, m);
    a64_int(e->a, width_of(select), (special ? special : A_CSEL) | condition, result_of(e), n, m);
}

/* 0 unless the node is one instruction on floats. */
static uint32_t float_opcode(const Emitter *e, const Node *node) {
    switch (node->op) {
    case IR_ADD: return A_FADD;
    case IR_SUB: return A_FSUB;
    case IR_MUL: return A_FMUL;
    case IR_DIV: return A_FDIV;
    case IR_NEG: return A_FNEG;
    case IR_ABS: return A_FABS;
    case IR_MIN: return A_FMIN;
    case IR_MAX: return A_FMAX;
    case IR_SQRT: return A_FSQRT;
    case IR_FMA: return A_FMADD | with_addend(operand(e, node, 2));
    case IR_ROUND: return node->bits == ROUND_NEAREST ? A_FRINTN : node->bits == ROUND_DOWN ? A_FRINTM : A_FRINTP;
    default: return 0;
    }
}

void emit_arithmetic(Emitter *e, Node *node) {
    if (type_is_float(node->type) && float_opcode(e, node)) return emit_float(e, node, float_opcode(e, node));
    if (integer_encoding(node->op)) return emit_binary(e, node);
    if (divides_by_constant(node)) return emit_constant_division(e, node);
    Assembler *a = e->a;
    Register result = result_of(e), value = operand(e, node, 0);
    Width width = width_of(node->inputs[0]);
    switch (node->op) {
    case IR_MUL: return emit_int(e, node, A_MADD | with_addend(ZERO_REGISTER));
    case IR_MULTIPLY_HIGH: return emit_int(e, node, A_SMULH);
    case IR_DIV: return emit_int(e, node, A_SDIV);
    case IR_REM: return emit_remainder(e, node);
    case IR_NEG: return a64_int(a, width, A_SUB, result, ZERO_REGISTER, value);
    case IR_SHL:
    case IR_SHR:
    case IR_USHR:
    case IR_ROTATE: return emit_shift(e, node);
    case IR_LEADING_ZEROS: return emit_int(e, node, A_CLZ);
    case IR_TRAILING_ZEROS: emit_int(e, node, A_RBIT); return a64_int(a, width, A_CLZ, result, result, X0);
    case IR_BIT_COUNT: return emit_bit_count(e, node);
    case IR_REVERSE_BYTES: return emit_int(e, node, width == QWORD ? A_REV64 : A_REV);
    case IR_CHECKED: return emit_checked(e, node);
    case IR_TO_HALF:
        a64_float(a, DWORD, A_TO_HALF, FLOAT_SCRATCH, value, X0);
        return asm_load(a, DWORD, result, in_register(FLOAT_SCRATCH));
    case IR_FROM_HALF:
        asm_load(a, DWORD, result, in_register(value));
        return a64_float(a, DWORD, A_FROM_HALF, result, result, X0);
    case IR_CONVERT: return emit_conversion(e, node);
    case IR_NARROW:
        return asm_op(a, DWORD,
                      node->bits == 'B'   ? X_MOVSX8
                      : node->bits == 'C' ? X_MOVZX16
                                          : X_MOVSX16,
                      result, in_register(value));
    case IR_REINTERPRET: return asm_load(a, width, result, in_register(value));
    case IR_COMPARE: return emit_comparison(e, node);
    default: UNREACHABLE();
    }
}
