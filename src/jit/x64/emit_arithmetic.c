/* Arithmetic, bit operations and conversions. */
#include "arch/cpu.h"
#include "jit/x64/emitter.h"

enum { X_SHIFT_BY_REGISTER = 0x0f38f7, X_FMADD231 = 0x660f38b9 };

static int bits_of(const Node *node) { return node->type == TYPE_LONG ? 64 : 32; }

static void emit_with_immediate(Emitter *e, Node *node, Encoding encoding) {
    Width width = width_of(node);
    int32_t value = (int32_t)node->inputs[1]->bits;
    Operand a = use_anywhere(e, node->inputs[0]);
    Register result = define(e, node);
    if (node->op == IR_MUL && !a.is_memory && (value == 3 || value == 5 || value == 9))
        return asm_op(e->a, width, X_LEA, result, at_indexed(a.base, a.base, __builtin_ctz((unsigned)value - 1), 0));
    if (node->op == IR_MUL) return asm_multiply_immediate(e->a, width, result, a, value);
    if (node->op == IR_ADD && !a.is_memory && a.base != result)
        return asm_op(e->a, width, X_LEA, result, at(a.base, value));
    if (node->op == IR_AND && (value == UINT8_MAX || value == UINT16_MAX))
        return asm_op(e->a, DWORD, value == UINT8_MAX ? X_MOVZX8 : X_MOVZX16, result, a);
    asm_load(e->a, width, result, a);
    asm_immediate(e->a, width, encoding, in_register(result), value);
}

static void apply(Emitter *e, const Node *node, Encoding encoding, Register r, Operand operand) {
    if (type_is_float(node->type))
        asm_scalar(e->a, node->type == TYPE_DOUBLE, DWORD, encoding, r, operand);
    else
        asm_op(e->a, width_of(node), encoding, r, operand);
}

static void emit_binary(Emitter *e, Node *node, Encoding encoding) {
    Node *left = node->inputs[0], *right = node->inputs[1];
    Width width = width_of(node);
    bool is_float = type_is_float(node->type);
    if (is_immediate(right)) return emit_with_immediate(e, node, encoding);
    if (node->op == IR_AND && is_constant_equal(right, UINT32_MAX)) {
        Operand a = use_anywhere(e, left);
        return asm_op(e->a, DWORD, X_LOAD, define(e, node), a);
    }
    Operand a = is_float ? in_register(use(e, left)) : use_anywhere(e, left), b = use_anywhere(e, right);
    Register result = define(e, node);
    if (is_float && cpu.avx2)
        return asm_vex(e->a, (node->type == TYPE_DOUBLE ? PREFIX_F2 : PREFIX_F3) | encoding, false, false, result,
                       a.base, b);
    if (!operand_is(b, result) || operand_is(a, result)) {
        if (!is_float && node->op == IR_ADD && !a.is_memory && !b.is_memory && a.base != result)
            return asm_op(e->a, width, X_LEA, result, at_indexed(a.base, b.base, 0, 0));
        asm_load(e->a, width, result, a);
        return apply(e, node, encoding, result, b);
    }
    if (op_has(node->op, COMMUTES) && !is_float) return apply(e, node, encoding, result, a);
    Register scratch = is_float ? FLOAT_SCRATCH : RAX;
    asm_load(e->a, width, scratch, a);
    apply(e, node, encoding, scratch, b);
    asm_load(e->a, width, result, in_register(scratch));
}

/* Where an operand is once rdx has been saved in r11. */
static Operand apart_from_rdx(Operand operand) { return operand_is(operand, RDX) ? in_register(R11) : operand; }

/* Leaves the quotient in rax, by the multiplication of Granlund and Montgomery. Keeps the dividend. */
static void divide_by_constant(Emitter *e, const Node *node, Register dividend, int64_t divisor) {
    Assembler *a = e->a;
    Width width = width_of(node);
    uint64_t size = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
    int bits = bits_of(node), log = size == 1 ? 1 : 64 - __builtin_clzll(size - 1);
    int64_t multiplier = (int64_t)(((unsigned __int128)1 << (bits - 1 + log)) / size + 1);
    if (width == DWORD) {
        asm_op(a, QWORD, X_MOVSXD, RAX, in_register(dividend));
        asm_load_constant(a, R11, multiplier);
        asm_op(a, QWORD, X_IMUL, RAX, in_register(R11));
        asm_shift(a, QWORD, SHIFT_SAR, RAX, 31 + log);
    } else {
        asm_load(a, QWORD, R11, in_register(RDX));
        asm_load_constant(a, RAX, multiplier);
        asm_unary(a, QWORD, UNARY_IMUL, in_register(dividend));
        asm_load(a, QWORD, RAX, in_register(RDX));
        asm_load(a, QWORD, RDX, in_register(R11));
        asm_op(a, QWORD, X_ADD, RAX, in_register(dividend));
        if (log > 1) asm_shift(a, QWORD, SHIFT_SAR, RAX, log - 1);
    }
    if (!node->bits) {
        asm_load(a, width, R11, in_register(dividend));
        asm_shift(a, width, SHIFT_SAR, R11, bits - 1);
        asm_op(a, width, X_SUB, RAX, in_register(R11));
    }
    if (divisor < 0) asm_unary(a, width, UNARY_NEG, in_register(RAX));
}

static void emit_constant_division(Emitter *e, Node *node) {
    Width width = width_of(node);
    int64_t divisor = node->inputs[1]->bits;
    Register dividend = use(e, node->inputs[0]), result = define(e, node);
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

/* The processor faults on the one quotient that overflows. */
static void emit_division(Emitter *e, Node *node) {
    if (is_constant(node->inputs[1]) && node->inputs[1]->bits) return emit_constant_division(e, node);
    Assembler *a = e->a;
    Width width = width_of(node);
    Operand divisor = apart_from_rdx(use_anywhere(e, node->inputs[1]));
    Register result = define(e, node);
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
    Operand right = use_anywhere(e, node->inputs[1]);
    Register result = define(e, node);
    load_value(e, RAX, node->inputs[0]);
    asm_load(e->a, QWORD, R11, in_register(RDX));
    asm_unary(e->a, QWORD, UNARY_IMUL, right);
    asm_load(e->a, QWORD, result, in_register(RDX));
    if (result != RDX) asm_load(e->a, QWORD, RDX, in_register(R11));
}

static void emit_shift(Emitter *e, Node *node, Shift shift, int prefix) {
    Width width = width_of(node);
    Node *count = node->inputs[1];
    Operand value = use_anywhere(e, node->inputs[0]);
    Register by = is_constant(count) ? NO_REGISTER : use(e, count), result = define(e, node);
    if (is_constant(count)) {
        asm_load(e->a, width, result, value);
        return asm_shift(e->a, width, shift, result, (int)count->bits & (bits_of(node) - 1));
    }
    if (cpu.bmi2 && prefix)
        return asm_vex(e->a, prefix | X_SHIFT_BY_REGISTER, width == QWORD, false, result, by, value);
    asm_load(e->a, width, RAX, value);
    asm_load(e->a, QWORD, R11, in_register(RCX));
    asm_load(e->a, DWORD, RCX, in_register(by));
    asm_shift_by_cl(e->a, width, shift, RAX);
    asm_load(e->a, QWORD, RCX, in_register(R11));
    asm_load(e->a, width, result, in_register(RAX));
}

static Register copy_of_input(Emitter *e, Node *node) {
    Register result = define(e, node);
    load_value(e, result, node->inputs[0]);
    return result;
}

/* Flips or clears the sign. */
static void emit_sign_change(Emitter *e, Node *node) {
    Register result = copy_of_input(e, node);
    uint64_t sign = (uint64_t)1 << (node->type == TYPE_DOUBLE ? 63 : 31);
    asm_load_constant(e->a, RAX, (int64_t)(node->op == IR_NEG ? sign : sign - 1));
    asm_load(e->a, QWORD, FLOAT_SCRATCH, in_register(RAX));
    asm_op(e->a, DWORD, node->op == IR_NEG ? X_XORPS : X_ANDPS, result, in_register(FLOAT_SCRATCH));
}

static void emit_zero_count(Emitter *e, Node *node) {
    bool is_leading = node->op == IR_LEADING_ZEROS;
    int bits = bits_of(node->inputs[0]);
    Width width = width_of(node->inputs[0]);
    Operand value = use_anywhere(e, node->inputs[0]);
    Register result = define(e, node);
    if (is_leading ? cpu.lzcnt : cpu.bmi1) return asm_op(e->a, width, is_leading ? X_LZCNT : X_TZCNT, result, value);
    asm_load_constant(e->a, RAX, is_leading ? 2 * bits - 1 : bits);
    asm_op(e->a, width, is_leading ? X_BSR : X_BSF, result, value);
    asm_op(e->a, DWORD, X_CMOV | CC_E, result, in_register(RAX));
    if (is_leading) asm_immediate(e->a, DWORD, X_XOR, in_register(result), bits - 1);
}

/* The processor gives the smallest integer for NaN and for what is out of range. */
static void emit_saturation(Emitter *e, SlowPath *path) {
    const Node *node = path->node;
    asm_op(e->a, DWORD, X_XORPS, FLOAT_SCRATCH, in_register(FLOAT_SCRATCH));
    asm_op(e->a, DWORD, node->inputs[0]->type == TYPE_DOUBLE ? X_UCOMISD : X_UCOMISS, path->first,
           in_register(FLOAT_SCRATCH));
    uint32_t is_number = asm_skip(e->a, CC_NP);
    asm_load_constant(e->a, path->result, 0);
    asm_land(e->a, is_number);
    asm_jump(e->a, CC_BE, &path->exit);
    asm_unary(e->a, width_of(node), UNARY_NOT, in_register(path->result));
    asm_jump(e->a, CC_ALWAYS, &path->exit);
}

static void emit_conversion(Emitter *e, Node *node) {
    Node *input = node->inputs[0];
    bool from_float = type_is_float(input->type), to_float = type_is_float(node->type);
    Operand value = from_float ? in_register(use(e, input)) : use_anywhere(e, input);
    Register result = define(e, node);
    if (!from_float && !to_float) {
        if (node->type == TYPE_INT) return asm_op(e->a, DWORD, X_LOAD, result, value);
        return node->bits ? asm_load(e->a, DWORD, result, value) : asm_op(e->a, QWORD, X_MOVSXD, result, value);
    }
    if (to_float) {
        /* The instruction keeps the rest of its register, and would wait for that. */
        if (!operand_is(value, result)) asm_op(e->a, DWORD, X_XORPS, result, in_register(result));
        if (from_float) return asm_scalar(e->a, input->type == TYPE_DOUBLE, DWORD, X_CONVERT, result, value);
        return asm_scalar(e->a, node->type == TYPE_DOUBLE, width_of(input), X_FROM_INT, result, value);
    }
    SlowPath *path = slow_path(e, node, emit_saturation);
    path->first = value.base;
    path->result = result;
    asm_scalar(e->a, input->type == TYPE_DOUBLE, width_of(node), X_TO_INT, result, value);
    asm_immediate(e->a, width_of(node), X_CMP, in_register(result), 1);
    asm_jump(e->a, CC_O, path->entry);
    asm_bind(e->a, &path->exit);
}

static void emit_comparison(Emitter *e, Node *node) {
    Type type = node->inputs[0]->type;
    Register left = use(e, node->inputs[0]), right = use(e, node->inputs[1]), result = define(e, node);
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
    Operand value = use_anywhere(e, node->inputs[0]);
    asm_op(e->a, width, encoding, define(e, node), value);
}

/* The first operand that is NaN. */
static void choose_nan(Emitter *e, SlowPath *path) {
    Width width = width_of(path->node);
    asm_load(e->a, width, FLOAT_SCRATCH, in_register(path->first));
    asm_op(e->a, DWORD, width == QWORD ? X_UCOMISD : X_UCOMISS, path->first, in_register(path->first));
    uint32_t is_first = asm_skip(e->a, CC_P);
    asm_load(e->a, width, FLOAT_SCRATCH, in_register(path->second));
    asm_land(e->a, is_first);
    asm_load(e->a, width, path->result, in_register(FLOAT_SCRATCH));
    asm_jump(e->a, CC_ALWAYS, &path->exit);
}

/* For two zeros the instruction yields its second operand, so it is used both ways round and the signs are merged. */
static void emit_float_extreme(Emitter *e, Node *node) {
    Register a = use(e, node->inputs[0]), b = use(e, node->inputs[1]), result = define(e, node);
    Width width = width_of(node);
    Encoding choose = node->op == IR_MIN ? X_FMIN : X_FMAX;
    SlowPath *path = slow_path(e, node, choose_nan);
    path->first = a;
    path->second = b;
    path->result = result;
    asm_op(e->a, DWORD, width == QWORD ? X_UCOMISD : X_UCOMISS, a, in_register(b));
    asm_jump(e->a, CC_P, path->entry);
    Register own = result == b ? b : a, other = result == b ? a : b;
    asm_load(e->a, width, FLOAT_SCRATCH, in_register(other));
    apply(e, node, choose, FLOAT_SCRATCH, in_register(own));
    asm_load(e->a, width, result, in_register(own));
    apply(e, node, choose, result, in_register(other));
    asm_op(e->a, DWORD, node->op == IR_MIN ? X_ORPS : X_ANDPS, result, in_register(FLOAT_SCRATCH));
    asm_bind(e->a, &path->exit);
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
    case IR_FMA: {
        Register left = use(e, node->inputs[0]), right = use(e, node->inputs[1]);
        r = define_apart(e, node);
        load_value(e, r, node->inputs[2]);
        return asm_vex(e->a, (Encoding)X_FMADD231, node->type == TYPE_DOUBLE, false, r, left, in_register(right));
    }
    case IR_ROUND:
        r = copy_of_input(e, node);
        asm_op(e->a, DWORD, X_ROUNDSD, r, in_register(r));
        return asm_byte(e->a, (int)node->bits);
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS: return emit_zero_count(e, node);
    case IR_BIT_COUNT: return emit_unary(e, node, width_of(node->inputs[0]), X_POPCNT);
    case IR_REVERSE_BYTES: return asm_byte_swap(e->a, width_of(node), copy_of_input(e, node));
    case IR_CONVERT: return emit_conversion(e, node);
    case IR_NARROW:
        return emit_unary(e, node, DWORD, node->bits == 'B' ? X_MOVSX8 : node->bits == 'C' ? X_MOVZX16 : X_MOVSX16);
    case IR_REINTERPRET: return (void)copy_of_input(e, node);
    case IR_COMPARE: return emit_comparison(e, node);
    default: UNREACHABLE();
    }
}
