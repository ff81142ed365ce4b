/* Arithmetic, bit operations and conversions. */
#include "jit/backend/instructions.h"
#include "jit/queries/machine.h"

enum {
    X_SHIFT_BY_REGISTER = 0x0f38f7,
    X_FMADD213 = 0x660f38a9,
    X_FMADD231 = 0x660f38b9,
    X_RORX = PREFIX_F2 | 0x0f3af0
};

static int bits_of(const Node *node) { return node->type == TYPE_LONG ? 64 : 32; }

static void emit_with_immediate(Emitter *e, Node *node, Encoding encoding) {
    Width width = width_of(node);
    int32_t value = (int32_t)node->inputs[1]->bits;
    Operand a = operand_of(e, node->inputs[0]);
    Register result = result_of(e);
    if (node->op == IR_MUL && !a.is_memory && (value == 3 || value == 5 || value == 9))
        return asm_op(e->a, width, X_LEA, result, at_indexed(a.base, a.base, __builtin_ctz((unsigned)value - 1), 0));
    if (node->op == IR_MUL) return asm_multiply_immediate(e->a, width, result, a, value);
    if (node->op == IR_ADD && !a.is_memory && a.base != result)
        return asm_op(e->a, width, X_LEA, result, at(a.base, value));
    if (node->op == IR_AND && (value == UINT8_MAX || value == UINT16_MAX))
        return asm_op(e->a, DWORD, value == UINT8_MAX ? X_MOVZX8 : X_MOVZX16, result, a);
    asm_load(e->a, width, result, a);
    if (node->op == IR_XOR && value == -1) return asm_unary(e->a, width, UNARY_NOT, in_register(result));
    asm_immediate(e->a, width, encoding, in_register(result), value);
}

static void apply(Emitter *e, const Node *node, Encoding encoding, Register r, Operand operand) {
    if (type_is_float(node->type))
        asm_scalar(e->a, node->type == TYPE_DOUBLE, DWORD, encoding, r, operand);
    else
        asm_op(e->a, width_of(node), encoding, r, operand);
}

static bool is_zero_extension(const Node *node) {
    return node->op == IR_AND && is_constant_equal(node->inputs[1], UINT32_MAX);
}

static bool is_scaling(const Node *node) {
    return node->op == IR_SHL && is_constant(node->inputs[1]) && node->inputs[1]->bits >= 1 &&
           node->inputs[1]->bits <= 3;
}

/* x + (y << 2) is an address. */
static bool fold_scaling(Selector *s, const Node *sum) {
    for (int i = 0; i < 2; i++) {
        if (!is_scaling(sum->inputs[i]) || !can_fold(s, sum->inputs[i])) continue;
        fold_input(s, sum->inputs[i]);
        need(s, sum->inputs[i]->inputs[0], IN_REGISTER);
        need(s, sum->inputs[!i], IN_REGISTER);
        return true;
    }
    return false;
}

static void select_binary(Selector *s, const Node *node) {
    Node *left = node->inputs[0], *right = node->inputs[1];
    bool is_float = type_is_float(node->type);
    if (is_immediate(right) || is_zero_extension(node)) return need(s, left, IN_REGISTER_OR_SLOT);
    if (node->op == IR_ADD && fold_scaling(s, node)) return;
    if (fold_load(s, right)) return need(s, left, is_float ? IN_REGISTER : ANYWHERE);
    if (!is_float && op_has(node->op, COMMUTES) && fold_load(s, left)) return;
    need(s, left, is_float ? IN_REGISTER : ANYWHERE);
    select_operand(s, right);
}

static void emit_binary(Emitter *e, Node *node, Encoding encoding) {
    Node *left = node->inputs[0], *right = node->inputs[1];
    Width width = width_of(node);
    Register result = result_of(e);
    bool is_float = type_is_float(node->type), commutes = !is_float && op_has(node->op, COMMUTES);
    if (is_immediate(right)) return emit_with_immediate(e, node, encoding);
    if (is_zero_extension(node)) return asm_op(e->a, DWORD, X_LOAD, result, location_of(e, left));
    if (is_float && CPU_HAS(avx2))
        return asm_vex(e->a, (node->type == TYPE_DOUBLE ? PREFIX_F2 : PREFIX_F3) | encoding, false, false, result,
                       register_of(e, left), operand_of(e, right));
    if (commutes && !is_folded(e, right) &&
        (is_folded(e, left) || (register_of(e, right) == result && !is_immediate(left)))) {
        left = node->inputs[1];
        right = node->inputs[0];
    }
    Register a = register_of(e, left), b = register_of(e, right);
    if (is_scaling(right) && is_folded(e, right))
        return asm_op(e->a, width, X_LEA, result,
                      at_indexed(a, register_of(e, right->inputs[0]), (int)right->inputs[1]->bits, 0));
    if (!is_float && node->op == IR_ADD && a != NO_REGISTER && b != NO_REGISTER && a != result)
        return asm_op(e->a, width, X_LEA, result, at_indexed(a, b, 0, 0));
    Register work = a == result || !operand_reads(e, right, result) ? result : is_float ? FLOAT_SCRATCH : RAX;
    load_value(e, work, left);
    apply(e, node, encoding, work, operand_of(e, right));
    asm_load(e->a, width, result, in_register(work));
}

/* Where an operand is once rdx has been saved in r11. */
static Operand apart_from_rdx(Operand operand) { return operand_is(operand, RDX) ? in_register(R11) : operand; }

/* Leaves the quotient in rax. Keeps the dividend. */
static void divide_by_constant(Emitter *e, const Node *node, Register dividend, int64_t divisor) {
    Assembler *a = e->a;
    Width width = width_of(node);
    Reciprocal reciprocal = reciprocal_of(width, divisor);
    if (width == DWORD) {
        asm_op(a, QWORD, X_MOVSXD, RAX, in_register(dividend));
        asm_load_constant(a, R11, reciprocal.multiplier);
        asm_op(a, QWORD, X_IMUL, RAX, in_register(R11));
        asm_shift(a, QWORD, SHIFT_SAR, RAX, 31 + reciprocal.log);
    } else {
        asm_load(a, QWORD, R11, in_register(RDX));
        asm_load_constant(a, RAX, reciprocal.multiplier);
        asm_unary(a, QWORD, UNARY_IMUL, in_register(dividend));
        asm_load(a, QWORD, RAX, in_register(RDX));
        asm_load(a, QWORD, RDX, in_register(R11));
        asm_op(a, QWORD, X_ADD, RAX, in_register(dividend));
        if (reciprocal.log > 1) asm_shift(a, QWORD, SHIFT_SAR, RAX, reciprocal.log - 1);
    }
    if (!node->bits) {
        asm_load(a, width, R11, in_register(dividend));
        asm_shift(a, width, SHIFT_SAR, R11, bits_of(node) - 1);
        asm_op(a, width, X_SUB, RAX, in_register(R11));
    }
    if (divisor < 0) asm_unary(a, width, UNARY_NEG, in_register(RAX));
}

static void emit_constant_division(Emitter *e, Node *node) {
    Width width = width_of(node);
    int64_t divisor = node->inputs[1]->bits;
    Register dividend = register_of(e, node->inputs[0]), result = result_of(e);
    if (divisor == 1 || divisor == -1) {
        asm_load(e->a, width, RAX, in_register(dividend));
        if (divisor < 0) asm_unary(e->a, width, UNARY_NEG, in_register(RAX));
    } else {
        divide_by_constant(e, node, dividend, divisor);
    }
    if (node->op == IR_DIV) return asm_load(e->a, width, result, in_register(RAX));
    if (fits_int32(divisor)) {
        asm_multiply_immediate(e->a, width, RAX, in_register(RAX), (int32_t)divisor);
    } else {
        asm_load_constant(e->a, R11, divisor);
        asm_op(e->a, width, X_IMUL, RAX, in_register(R11));
    }
    asm_load(e->a, width, result, in_register(dividend));
    asm_op(e->a, width, X_SUB, result, in_register(RAX));
}

static bool divides_by_constant(const Node *node) { return is_constant(node->inputs[1]) && node->inputs[1]->bits; }

/* The processor faults on the one quotient that overflows. */
static void emit_division(Emitter *e, Node *node) {
    if (divides_by_constant(node)) return emit_constant_division(e, node);
    Assembler *a = e->a;
    Width width = width_of(node);
    Operand divisor = apart_from_rdx(location_of(e, node->inputs[1]));
    Register result = result_of(e);
    load_value(e, RAX, node->inputs[0]);
    asm_load(a, QWORD, R11, in_register(RDX));
    asm_immediate(a, width, X_CMP, divisor, -1);
    uint32_t is_ordinary = asm_skip(a, CC_NE);
    asm_unary(a, width, UNARY_NEG, in_register(RAX));
    asm_op(a, DWORD, X_XOR, RDX, in_register(RDX));
    uint32_t is_done = asm_skip(a, CC_ALWAYS);
    asm_land(a, is_ordinary);
    asm_sign_extend_rax(a, width);
    asm_unary(a, width, UNARY_IDIV, divisor);
    asm_land(a, is_done);
    if (node->op == IR_REM) asm_load(a, width, RAX, in_register(RDX));
    asm_load(a, QWORD, RDX, in_register(R11));
    asm_load(a, width, result, in_register(RAX));
}

static void emit_multiply_high(Emitter *e, Node *node) {
    Operand right = location_of(e, node->inputs[1]);
    Register result = result_of(e);
    load_value(e, RAX, node->inputs[0]);
    asm_load(e->a, QWORD, R11, in_register(RDX));
    asm_unary(e->a, QWORD, UNARY_IMUL, right);
    asm_load(e->a, QWORD, result, in_register(RDX));
    if (result != RDX) asm_load(e->a, QWORD, RDX, in_register(R11));
}

static void emit_shift(Emitter *e, Node *node, Shift shift, int prefix) {
    Width width = width_of(node);
    Node *count = node->inputs[1];
    Operand value = location_of(e, node->inputs[0]);
    Register by = register_of(e, count), result = result_of(e);
    if (is_constant(count) && shift == SHIFT_ROL && CPU_HAS(bmi2)) {
        asm_vex(e->a, (Encoding)X_RORX, width == QWORD, false, result, NO_REGISTER, value);
        return asm_byte(e->a, -(int)count->bits & (bits_of(node) - 1));
    }
    if (is_constant(count)) {
        asm_load(e->a, width, result, value);
        return asm_shift(e->a, width, shift, result, (int)count->bits & (bits_of(node) - 1));
    }
    if (CPU_HAS(bmi2) && prefix)
        return asm_vex(e->a, prefix | X_SHIFT_BY_REGISTER, width == QWORD, false, result, by, value);
    asm_load(e->a, width, RAX, value);
    asm_load(e->a, QWORD, R11, in_register(RCX));
    asm_load(e->a, DWORD, RCX, in_register(by));
    asm_shift_by_cl(e->a, width, shift, RAX);
    asm_load(e->a, QWORD, RCX, in_register(R11));
    asm_load(e->a, width, result, in_register(RAX));
}

static Register copy_of_input(Emitter *e, Node *node) {
    Register result = result_of(e);
    load_value(e, result, node->inputs[0]);
    return result;
}

/* Flips or clears the sign. */
static void emit_sign_change(Emitter *e, Node *node) {
    Register result = copy_of_input(e, node);
    uint64_t sign = (uint64_t)1 << (node->type == TYPE_DOUBLE ? 63 : 31);
    uint64_t mask[2] = {node->op == IR_NEG ? sign : sign - 1};
    asm_op(e->a, DWORD, node->op == IR_NEG ? X_XORPS : X_ANDPS, result, asm_literal(e->a, mask, sizeof mask));
}

static void emit_zero_count(Emitter *e, Node *node) {
    bool is_leading = node->op == IR_LEADING_ZEROS;
    int bits = bits_of(node->inputs[0]);
    Width width = width_of(node->inputs[0]);
    Operand value = location_of(e, node->inputs[0]);
    Register result = result_of(e);
    if (is_leading ? CPU_HAS(lzcnt) : CPU_HAS(bmi1))
        return asm_op(e->a, width, is_leading ? X_LZCNT : X_TZCNT, result, value);
    asm_load_constant(e->a, RAX, is_leading ? 2 * bits - 1 : bits);
    asm_op(e->a, width, is_leading ? X_BSR : X_BSF, result, value);
    asm_op(e->a, DWORD, X_CMOV | CC_E, result, in_register(RAX));
    if (is_leading) asm_immediate(e->a, DWORD, X_XOR, in_register(result), bits - 1);
}

/* The processor gives the smallest integer for NaN and for what is out of range. */
static void emit_saturation(Emitter *e, SlowPath *path) {
    const Node *node = path->node;
    asm_op(e->a, DWORD, X_XORPS, FLOAT_SCRATCH, in_register(FLOAT_SCRATCH));
    asm_op(e->a, DWORD, node->inputs[0]->type == TYPE_DOUBLE ? X_UCOMISD : X_UCOMISS,
           register_of(e, path->node->inputs[0]), in_register(FLOAT_SCRATCH));
    uint32_t is_number = asm_skip(e->a, CC_NP);
    asm_load_constant(e->a, result_of(e), 0);
    asm_land(e->a, is_number);
    asm_jump(e->a, CC_BE, &path->exit);
    asm_unary(e->a, width_of(node), UNARY_NOT, in_register(result_of(e)));
    asm_jump(e->a, CC_ALWAYS, &path->exit);
}

static void emit_conversion(Emitter *e, Node *node) {
    Node *input = node->inputs[0];
    bool from_float = type_is_float(input->type), to_float = type_is_float(node->type);
    Operand value = location_of(e, input);
    Register result = result_of(e);
    if (!from_float && !to_float) {
        if (node->type == TYPE_INT && !has_clear_upper_half(input)) return asm_op(e->a, DWORD, X_LOAD, result, value);
        if (node->type == TYPE_INT) return asm_load(e->a, DWORD, result, value);
        return node->bits ? asm_load(e->a, DWORD, result, value) : asm_op(e->a, QWORD, X_MOVSXD, result, value);
    }
    if (to_float) {
        /* The instruction keeps the rest of its register, and would wait for that. */
        if (!operand_is(value, result)) asm_op(e->a, DWORD, X_XORPS, result, in_register(result));
        if (from_float) return asm_scalar(e->a, input->type == TYPE_DOUBLE, DWORD, X_CONVERT, result, value);
        return asm_scalar(e->a, node->type == TYPE_DOUBLE, width_of(input), X_FROM_INT, result, value);
    }
    SlowPath *path = slow_path(e, node, emit_saturation);
    asm_scalar(e->a, input->type == TYPE_DOUBLE, width_of(node), X_TO_INT, result, value);
    asm_immediate(e->a, width_of(node), X_CMP, in_register(result), 1);
    asm_jump(e->a, CC_O, path->entry);
    asm_bind(e->a, &path->exit);
}

static void emit_comparison(Emitter *e, Node *node) {
    Type type = node->inputs[0]->type;
    Register left = register_of(e, node->inputs[0]), right = register_of(e, node->inputs[1]), result = result_of(e);
    /* Unordered operands compare as below, so those of fcmpg are swapped and its result negated. */
    bool is_float = type_is_float(type), is_swapped = is_float && node->bits > 0;
    if (is_float)
        asm_op(e->a, DWORD, type == TYPE_DOUBLE ? X_UCOMISD : X_UCOMISS, is_swapped ? right : left,
               in_register(is_swapped ? left : right));
    else
        asm_op(e->a, QWORD, X_CMP, left, in_register(right));
    asm_set(e->a, is_float ? CC_A : CC_G, is_swapped ? R11 : RAX);
    asm_set(e->a, is_float ? CC_B : CC_L, is_swapped ? RAX : R11);
    asm_op(e->a, BYTE, X_SUB, RAX, in_register(R11));
    asm_op(e->a, DWORD, X_MOVSX8, result, in_register(RAX));
}

static void emit_unary(Emitter *e, Node *node, Width width, Encoding encoding) {
    Operand value = location_of(e, node->inputs[0]);
    asm_op(e->a, width, encoding, result_of(e), value);
}

#define X_RANGE 0x660f3a51 /* A minimum or a maximum that orders the two zeros. */
#define RANGE_KEEPS_SIGN 4

/* The first operand that is NaN. */
static void choose_nan(Emitter *e, SlowPath *path) {
    Width width = width_of(path->node);
    asm_load(e->a, width, FLOAT_SCRATCH, in_register(register_of(e, path->node->inputs[0])));
    asm_op(e->a, DWORD, width == QWORD ? X_UCOMISD : X_UCOMISS, register_of(e, path->node->inputs[0]),
           in_register(register_of(e, path->node->inputs[0])));
    uint32_t is_first = asm_skip(e->a, CC_P);
    asm_load(e->a, width, FLOAT_SCRATCH, in_register(register_of(e, path->node->inputs[1])));
    asm_land(e->a, is_first);
    asm_load(e->a, width, result_of(e), in_register(FLOAT_SCRATCH));
    asm_jump(e->a, CC_ALWAYS, &path->exit);
}

/* For two zeros the instruction yields its second operand, so it is used both ways round and the signs are merged. */
static void emit_float_extreme(Emitter *e, Node *node) {
    Register a = register_of(e, node->inputs[0]), b = register_of(e, node->inputs[1]), result = result_of(e);
    Width width = width_of(node);
    Encoding choose = node->op == IR_MIN ? X_FMIN : X_FMAX;
    SlowPath *path = slow_path(e, node, choose_nan);
    asm_op(e->a, DWORD, width == QWORD ? X_UCOMISD : X_UCOMISS, a, in_register(b));
    asm_jump(e->a, CC_P, path->entry);
    if (CPU_HAS(avx512_vbmi2)) {
        asm_evex(e->a, (Encoding)X_RANGE, width == QWORD, 16, EVEX_UNMASKED, result, a, in_register(b));
        asm_byte(e->a, RANGE_KEEPS_SIGN | (node->op == IR_MAX));
        return asm_bind(e->a, &path->exit);
    }
    Register own = result == b ? b : a, other = result == b ? a : b;
    asm_load(e->a, width, FLOAT_SCRATCH, in_register(other));
    apply(e, node, choose, FLOAT_SCRATCH, in_register(own));
    asm_load(e->a, width, result, in_register(own));
    apply(e, node, choose, result, in_register(other));
    asm_op(e->a, DWORD, node->op == IR_MIN ? X_ORPS : X_ANDPS, result, in_register(FLOAT_SCRATCH));
    asm_bind(e->a, &path->exit);
}

static void emit_fused_multiply_add(Emitter *e, Node *node) {
    Register r = result_of(e), left = register_of(e, node->inputs[0]), right = register_of(e, node->inputs[1]);
    bool is_double = node->type == TYPE_DOUBLE;
    if (r == left || r == right)
        return asm_vex(e->a, (Encoding)X_FMADD213, is_double, false, r, r == left ? right : left,
                       operand_of(e, node->inputs[2]));
    load_value(e, r, node->inputs[2]);
    asm_vex(e->a, (Encoding)X_FMADD231, is_double, false, r, left, in_register(right));
}

#define X_BITS_BY_MASK 0x0f38f5 /* pext and pdep, by the prefix. */
#define X_TO_HALF 0x660f3a1d
#define X_FROM_HALF 0x660f3813

static void emit_bits_by_mask(Emitter *e, Node *node, int prefix) {
    asm_vex(e->a, prefix | X_BITS_BY_MASK, node->type == TYPE_LONG, false, result_of(e),
            register_of(e, node->inputs[0]), location_of(e, node->inputs[1]));
}

static void emit_to_half(Emitter *e, Node *node) {
    asm_vex(e->a, (Encoding)X_TO_HALF, false, false, register_of(e, node->inputs[0]), NO_REGISTER,
            in_register(FLOAT_SCRATCH));
    asm_byte(e->a, ROUND_NEAREST);
    asm_load(e->a, DWORD, RAX, in_register(FLOAT_SCRATCH));
    asm_op(e->a, DWORD, X_MOVZX16, result_of(e), in_register(RAX));
}

static void emit_from_half(Emitter *e, Node *node) {
    Register result = copy_of_input(e, node);
    asm_vex(e->a, (Encoding)X_FROM_HALF, false, false, result, NO_REGISTER, in_register(result));
}

static void emit_checked(Emitter *e, Node *node) {
    Encoding encoding = node->bits == IR_MUL ? X_IMUL : integer_encoding((Op)node->bits);
    asm_op(e->a, width_of(node), encoding, copy_of_input(e, node), location_of(e, node->inputs[1]));
    asm_jump(e->a, CC_O, trap_label(e, node));
}

bool can_choose(Type type) { return !type_is_float(type); }

void emit_choice(Emitter *e, const Node *select, ConditionCode holds) {
    Node *yes = select->inputs[2], *no = select->inputs[3];
    Register result = result_of(e);
    if (is_constant(yes) && is_constant(no) && (yes->bits ^ no->bits) == 1 && (yes->bits | no->bits) == 1) {
        asm_set(e->a, holds ^ (ConditionCode)no->bits, SCRATCH);
        return asm_op(e->a, DWORD, X_MOVZX8, result, in_register(SCRATCH));
    }
    bool has_yes = register_of(e, yes) == result;
    Node *other = has_yes ? no : yes;
    bool needs_loading = is_rematerialized(other) && register_of(e, other) == NO_REGISTER;
    if (!has_yes) load_value(e, result, no);
    if (needs_loading) load_value(e, SCRATCH, other);
    asm_op(e->a, width_of(select), X_CMOV | (holds ^ has_yes), result,
           needs_loading ? in_register(SCRATCH) : location_of(e, other));
}

void select_arithmetic(Selector *s, Node *node) {
    Node *const *inputs = node->inputs;
    need_result(s, node->op == IR_CHECKED ? RESULT_APART : RESULT_LAST);
    if (type_is_float(node->type) ? node->op != IR_NEG && op_is_plain_operator(node->op)
                                  : node->op == IR_MUL || integer_encoding(node->op))
        return select_binary(s, node);
    switch (node->op) {
    case IR_DIV:
    case IR_REM:
        return divides_by_constant(node) ? need(s, inputs[0], IN_REGISTER) : need(s, inputs[1], IN_REGISTER_OR_SLOT);
    case IR_SHL:
    case IR_SHR:
    case IR_USHR:
    case IR_ROTATE:
        need(s, inputs[0], IN_REGISTER_OR_SLOT);
        if (!is_constant(inputs[1])) need(s, inputs[1], IN_REGISTER);
        return;
    case IR_CHECKED: return need(s, inputs[1], IN_REGISTER_OR_SLOT);
    case IR_COMPRESS_BITS:
    case IR_EXPAND_BITS: need(s, inputs[0], IN_REGISTER); return need(s, inputs[1], IN_REGISTER_OR_SLOT);
    case IR_TO_HALF: return need(s, inputs[0], IN_REGISTER);
    case IR_MULTIPLY_HIGH: return need(s, inputs[1], IN_REGISTER_OR_SLOT);
    case IR_FMA:
    case IR_MIN:
    case IR_MAX:
    case IR_COMPARE: need(s, inputs[0], IN_REGISTER); return need(s, inputs[1], IN_REGISTER);
    case IR_CONVERT: return need(s, inputs[0], type_is_float(inputs[0]->type) ? IN_REGISTER : IN_REGISTER_OR_SLOT);
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS:
    case IR_BIT_COUNT:
    case IR_NARROW: return need(s, inputs[0], IN_REGISTER_OR_SLOT);
    case IR_REINTERPRET:
    case IR_REVERSE_BYTES: return (void)fold_load(s, inputs[0]);
    default: return; /* It starts with copy_of_input. */
    }
}

void emit_arithmetic(Emitter *e, Node *node) {
    bool is_float = type_is_float(node->type);
    Register r;
    switch (node->op) {
    case IR_ADD: return emit_binary(e, node, is_float ? X_FADD : X_ADD);
    case IR_SUB: return emit_binary(e, node, is_float ? X_FSUB : X_SUB);
    case IR_MUL: return emit_binary(e, node, is_float ? X_FMUL : X_IMUL);
    case IR_DIV:
    case IR_REM: return is_float ? emit_binary(e, node, X_FDIV) : emit_division(e, node);
    case IR_NEG:
        return is_float ? emit_sign_change(e, node)
                        : asm_unary(e->a, width_of(node), UNARY_NEG, in_register(copy_of_input(e, node)));
    case IR_AND: return emit_binary(e, node, X_AND);
    case IR_OR: return emit_binary(e, node, X_OR);
    case IR_XOR: return emit_binary(e, node, X_XOR);
    case IR_SHL: return emit_shift(e, node, SHIFT_SHL, PREFIX_66);
    case IR_SHR: return emit_shift(e, node, SHIFT_SAR, PREFIX_F3);
    case IR_USHR: return emit_shift(e, node, SHIFT_SHR, PREFIX_F2);
    case IR_ROTATE: return emit_shift(e, node, SHIFT_ROL, 0);
    case IR_MULTIPLY_HIGH: return emit_multiply_high(e, node);
    case IR_ABS: return emit_sign_change(e, node);
    case IR_SQRT: r = copy_of_input(e, node); return apply(e, node, X_SQRT, r, in_register(r));
    case IR_MIN:
    case IR_MAX: return emit_float_extreme(e, node);
    case IR_FMA: return emit_fused_multiply_add(e, node);
    case IR_ROUND:
        r = copy_of_input(e, node);
        asm_op(e->a, DWORD, X_ROUNDSD, r, in_register(r));
        return asm_byte(e->a, (int)node->bits);
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS: return emit_zero_count(e, node);
    case IR_BIT_COUNT: return emit_unary(e, node, width_of(node->inputs[0]), X_POPCNT);
    case IR_COMPRESS_BITS: return emit_bits_by_mask(e, node, PREFIX_F3);
    case IR_EXPAND_BITS: return emit_bits_by_mask(e, node, PREFIX_F2);
    case IR_CHECKED: return emit_checked(e, node);
    case IR_TO_HALF: return emit_to_half(e, node);
    case IR_FROM_HALF: return emit_from_half(e, node);
    case IR_REVERSE_BYTES: return asm_byte_swap(e->a, width_of(node), copy_of_input(e, node));
    case IR_CONVERT: return emit_conversion(e, node);
    case IR_NARROW:
        return emit_unary(e, node, DWORD, node->bits == 'B' ? X_MOVSX8 : node->bits == 'C' ? X_MOVZX16 : X_MOVSX16);
    case IR_REINTERPRET: return (void)copy_of_input(e, node);
    case IR_COMPARE: return emit_comparison(e, node);
    default: UNREACHABLE();
    }
}
