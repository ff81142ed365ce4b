/* Constant folding and algebra. A rule makes no new node but constants. */
#include "jit/fold.h"

#include <float.h>
#include <math.h>

static int bits_of(Type type) { return type == TYPE_LONG ? 64 : 32; }

static double float_value(const Node *node) {
    Slot slot = slot_long(node->bits);
    return node->type == TYPE_FLOAT ? slot.f : slot.d;
}

static Node *constant_float(Graph *g, Type type, double value) {
    Slot slot = {0};
    if (type == TYPE_FLOAT)
        slot.f = (float)value;
    else
        slot.d = value;
    return constant(g, type, slot.l);
}

static int64_t evaluate_integers(const Node *node, int64_t a, int64_t b) {
    int width = bits_of(node->type), count = (int)(b & (width - 1));
    uint64_t unsigned_a = width == 32 ? (uint32_t)a : (uint64_t)a;
    switch (node->op) {
    case IR_ADD: return a + b;
    case IR_SUB: return a - b;
    case IR_MUL: return a * b;
    case IR_DIV: return b == -1 ? -a : a / b;
    case IR_REM: return b == -1 ? 0 : a % b;
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_SHL: return (int64_t)(unsigned_a << count);
    case IR_SHR: return a >> count;
    case IR_USHR: return (int64_t)(unsigned_a >> count);
    case IR_ROTATE: return (int64_t)(unsigned_a << count | unsigned_a >> (-count & (width - 1)));
    case IR_MULTIPLY_HIGH: return (int64_t)((__int128)a * b >> 64);
    default: UNREACHABLE();
    }
}

/* A power of two, far from the ends of a float's range. Folding calls no library, as its results may be stored. */
static bool has_exact_inverse(double value) {
    return value > 0x1p-100 && value < 0x1p100 && !((uint64_t)(Slot){.d = value}.l << (64 - (DBL_MANT_DIG - 1)));
}

/* Rounding twice, to a double and then to a float, is exact for these four operations. */
static Node *fold_floats(Graph *g, Node *node, Node *a, Node *b) {
    if (!is_constant(b)) return node;
    double y = float_value(b);
    if (!is_constant(a)) {
        if (node->op == IR_DIV && has_exact_inverse(y)) {
            node->op = IR_MUL;
            node->inputs[1] = constant_float(g, node->type, 1 / y);
        }
        return node;
    }
    double x = float_value(a);
    double result = node->op == IR_ADD ? x + y : node->op == IR_SUB ? x - y : node->op == IR_MUL ? x * y : x / y;
    return isnan(result) ? node : constant_float(g, node->type, result);
}

static Node *rewrite(Graph *g, Node *node, Op op, Node *a, Node *b) {
    node->op = op;
    node->inputs[0] = a;
    node->inputs[1] = b;
    return fold(g, node);
}

static bool has_constant_operand(const Node *node, Op op) { return node->op == op && is_constant(node->inputs[1]); }

Node *without_addend(Node *value, int64_t *addend) {
    *addend = 0;
    for (value = node_origin(value); has_constant_operand(value, IR_ADD); value = node_origin(value->inputs[0]))
        *addend += value->inputs[1]->bits;
    if (is_constant(value)) *addend += value->bits;
    if (value->type == TYPE_INT) *addend = (int32_t)*addend;
    return is_constant(value) ? NULL : value;
}

static bool is_power_of_two(int64_t value) { return value > 0 && !(value & (value - 1)); }
static bool is_natural(const Node *node) { return range_of(node).min >= 0; }

static Node *fold_mask(Graph *g, Node *node, Node *a, int64_t mask) {
    if (!mask) return node->inputs[1];
    if (mask == -1 || (is_power_of_two(mask + 1) && range_is_within(range_of(a), (Range){0, mask}))) return a;
    if (has_constant_operand(a, IR_SHR) && is_power_of_two(mask + 1)) {
        int count = (int)(a->inputs[1]->bits & (bits_of(node->type) - 1));
        if (count + __builtin_popcountll((uint64_t)mask) == bits_of(node->type))
            return rewrite(g, node, IR_USHR, a->inputs[0], a->inputs[1]);
    }
    if (a->op == IR_NARROW && mask > 0 && mask <= (a->bits == 'B' ? UINT8_MAX : UINT16_MAX))
        return rewrite(g, node, IR_AND, a->inputs[0], node->inputs[1]);
    return node;
}

static Node *fold_shift(Graph *g, Node *node, Node *a, int count) {
    if (!count) return a;
    int width = bits_of(node->type);
    if (node->op != IR_ROTATE && has_constant_operand(a, node->op)) {
        int total = count + (int)(a->inputs[1]->bits & (width - 1));
        if (total >= width && node->op != IR_SHR) return constant(g, node->type, 0);
        return rewrite(g, node, node->op, a->inputs[0], constant_int(g, MIN(total, width - 1)));
    }
    if (node->op == IR_USHR && has_constant_operand(a, IR_SHL) && (a->inputs[1]->bits & (width - 1)) == count)
        return rewrite(g, node, IR_AND, a->inputs[0],
                       constant(g, node->type, (int64_t)(UINT64_MAX >> (64 - width + count))));
    return node;
}

static Node *negation_of(Graph *g, Node *node, Node *value) {
    node->op = IR_NEG;
    node->inputs[0] = value;
    node->input_count = 1;
    return fold(g, node);
}

static Node *fold_with_constant(Graph *g, Node *node, Node *a, int64_t value) {
    Type type = node->type;
    if (op_is_plain_operator(node->op) && op_has(node->op, COMMUTES) && has_constant_operand(a, node->op))
        return rewrite(g, node, node->op, a->inputs[0],
                       constant(g, type, evaluate_integers(node, a->inputs[1]->bits, value)));
    switch (node->op) {
    case IR_ADD: return value ? node : a;
    case IR_SUB: return rewrite(g, node, IR_ADD, a, constant(g, type, -value));
    case IR_MUL:
        if (is_power_of_two(value))
            return rewrite(g, node, IR_SHL, a, constant_int(g, __builtin_ctzll((uint64_t)value)));
        if (value == -1) return negation_of(g, node, a);
        return value ? node : node->inputs[1];
    case IR_DIV:
        if (is_power_of_two(value) && is_natural(a))
            return rewrite(g, node, IR_SHR, a, constant_int(g, __builtin_ctzll((uint64_t)value)));
        return value == 1 ? a : node;
    case IR_REM:
        if (is_power_of_two(value) && is_natural(a)) return rewrite(g, node, IR_AND, a, constant(g, type, value - 1));
        return value == 1 || value == -1 ? constant(g, type, 0) : node;
    case IR_AND: return fold_mask(g, node, a, value);
    case IR_OR:
    case IR_XOR: return value ? node : a;
    case IR_SHL:
    case IR_SHR:
    case IR_USHR:
    case IR_ROTATE: return fold_shift(g, node, a, (int)(value & (bits_of(type) - 1)));
    default: return node;
    }
}

static bool is_negation(const Node *node, Node *of) {
    return node->op == IR_NEG && node_same_value(node->inputs[0], of);
}

static Node *fold_rotation(Graph *g, Node *node, const Node *left, const Node *right) {
    if (left->op != IR_SHL || right->op != IR_USHR || !node_same_value(left->inputs[0], right->inputs[0])) return node;
    Node *up = left->inputs[1], *down = right->inputs[1];
    bool is_whole = is_constant(up) && is_constant(down) ? !((up->bits + down->bits) & (bits_of(node->type) - 1))
                                                         : is_negation(down, up) || is_negation(up, down);
    return is_whole ? rewrite(g, node, IR_ROTATE, left->inputs[0], up) : node;
}

/* If `node` is this commutative operation on `one` and something else, that. */
static Node *other_operand(const Node *node, Op op, Node *one) {
    for (int i = 0; node->op == op && i < 2; i++)
        if (node_same_value(node->inputs[i], one)) return node->inputs[!i];
    return NULL;
}

static Node *fold_sum(Graph *g, Node *node, Node *a, Node *b) {
    if (a->op == IR_SUB && node_same_value(a->inputs[1], b)) return a->inputs[0];
    if (b->op == IR_SUB && node_same_value(b->inputs[1], a)) return b->inputs[0];
    return b->op == IR_NEG ? rewrite(g, node, IR_SUB, a, b->inputs[0]) : node;
}

static Node *fold_difference(Graph *g, Node *node, Node *a, Node *b) {
    if (other_operand(a, IR_ADD, b)) return other_operand(a, IR_ADD, b);
    if (other_operand(b, IR_ADD, a)) return negation_of(g, node, other_operand(b, IR_ADD, a));
    if (b->op == IR_SUB && node_same_value(b->inputs[0], a)) return b->inputs[1];
    if (b->op == IR_NEG) return rewrite(g, node, IR_ADD, a, b->inputs[0]);
    int64_t a_addend, b_addend;
    if (without_addend(a, &a_addend) == without_addend(b, &b_addend))
        return constant(g, node->type, a_addend - b_addend);
    return node;
}

static Node *fold_binary(Graph *g, Node *node) {
    Node *a = node->inputs[0], *b = node->inputs[1];
    if (op_has(node->op, COMMUTES) && is_constant(a) && !is_constant(b)) return rewrite(g, node, node->op, b, a);
    if (type_is_float(node->type)) return fold_floats(g, node, a, b);
    if (is_constant(b)) {
        bool divides_by_zero = (node->op == IR_DIV || node->op == IR_REM) && !b->bits; /* In dead code. */
        if (divides_by_zero) return b;
        if (is_constant(a)) return constant(g, node->type, evaluate_integers(node, a->bits, b->bits));
        return fold_with_constant(g, node, a, b->bits);
    }
    if (node_same_value(a, b)) {
        if (node->op == IR_AND || node->op == IR_OR) return a;
        if (node->op == IR_SUB || node->op == IR_XOR) return constant(g, node->type, 0);
    }
    if (node->op == IR_ADD) return fold_sum(g, node, a, b);
    if (node->op == IR_SUB) return fold_difference(g, node, a, b);
    if (node->op == IR_XOR) return other_operand(a, IR_XOR, b) ?: other_operand(b, IR_XOR, a) ?: node;
    if (node->op == IR_OR) return a->op == IR_SHL ? fold_rotation(g, node, a, b) : fold_rotation(g, node, b, a);
    return node;
}

static int64_t saturate(double value, Type type) {
    int64_t max = type == TYPE_INT ? INT32_MAX : INT64_MAX;
    if (isnan(value)) return 0;
    return value >= (double)max ? max : value <= (double)(-max - 1) ? -max - 1 : (int64_t)value;
}

/* The low half of a long, if that needs no new node. */
static Node *low_half(Graph *g, Node *value) {
    if (value->type == TYPE_INT) return value;
    if (is_constant(value)) return constant_int(g, (int32_t)value->bits);
    return value->op == IR_CONVERT && value->inputs[0]->type == TYPE_INT ? value->inputs[0] : NULL;
}

/* In these operations, no high bit of an operand reaches the low half. */
static Node *fold_truncation(Graph *g, Node *node, const Node *wide) {
    bool is_short_shift = has_constant_operand(wide, IR_SHL) && !(wide->inputs[1]->bits & 32);
    bool is_plain = op_is_plain_operator(wide->op) && wide->op != IR_DIV && wide->op != IR_REM && wide->op != IR_NEG;
    Node *a = is_plain || is_short_shift ? low_half(g, wide->inputs[0]) : NULL;
    Node *b = a ? low_half(g, wide->inputs[1]) : NULL;
    if (!b) return node;
    node->inputs = ARENA_ARRAY(g->arena, Node *, 2);
    node->input_count = 2;
    return rewrite(g, node, wide->op, a, b);
}

static Node *fold_conversion(Graph *g, Node *node, Node *a) {
    if (a->type == TYPE_LONG && node->type == TYPE_INT) return low_half(g, a) ?: fold_truncation(g, node, a);
    if (!is_constant(a)) return node;
    if (type_is_float(a->type)) {
        if (!type_is_float(node->type)) return constant(g, node->type, saturate(float_value(a), node->type));
        return isnan(float_value(a)) ? node : constant_float(g, node->type, float_value(a));
    }
    if (node->type == TYPE_FLOAT) return constant_float(g, TYPE_FLOAT, (float)a->bits);
    return node->type == TYPE_DOUBLE ? constant_float(g, TYPE_DOUBLE, (double)a->bits)
                                     : constant(g, node->type, a->bits);
}

static Node *fold_narrowing(Graph *g, Node *node, Node *a) {
    Stamp range = stamp_of_letter((char)node->bits);
    if (a->stamp.min >= range.min && a->stamp.max <= range.max) return a;
    int64_t kept = node->bits == 'B' ? UINT8_MAX : UINT16_MAX;
    if ((has_constant_operand(a, IR_AND) && (a->inputs[1]->bits & kept) == kept) ||
        (a->op == IR_NARROW && (a->bits != 'B' || node->bits == 'B'))) {
        node->inputs[0] = a->inputs[0];
        return fold(g, node);
    }
    if (!is_constant(a)) return node;
    return constant_int(g, node->bits == 'B'   ? (int8_t)a->bits
                           : node->bits == 'C' ? (uint16_t)a->bits
                                               : (int16_t)a->bits);
}

static Node *fold_bit_query(Graph *g, Node *node, const Node *a) {
    if (!is_constant(a)) return node;
    int width = bits_of(a->type);
    uint64_t bits = width == 32 ? (uint32_t)a->bits : (uint64_t)a->bits;
    if (node->op == IR_BIT_COUNT) return constant_int(g, __builtin_popcountll(bits));
    if (!bits) return constant_int(g, width);
    return constant_int(g, node->op == IR_LEADING_ZEROS ? __builtin_clzll(bits) - (64 - width) : __builtin_ctzll(bits));
}

static Node *fold_comparison(Graph *g, Node *node, const Node *a, const Node *b) {
    if (!is_constant(a) || !is_constant(b)) return node;
    if (!type_is_float(a->type)) return constant_int(g, (a->bits > b->bits) - (a->bits < b->bits));
    double x = float_value(a), y = float_value(b);
    return constant_int(g, isunordered(x, y) ? (int32_t)node->bits : (x > y) - (x < y));
}

static Node *fold_selection(Graph *g, Node *node) {
    Test test = node_test(node);
    Outcome outcome = fold_test(g, &test);
    Node *yes = node->inputs[2], *no = node->inputs[3];
    if (outcome != OUTCOME_UNKNOWN) return outcome ? yes : no;
    if (yes == no) return yes;
    node_set_test(node, test);
    if (node->type == TYPE_INT)
        node->stamp =
            stamp_union(TYPE_INT, stamp_given(test, yes, yes->stamp), stamp_given(test_not(test), no, no->stamp));
    return node;
}

void drop_overflow_check(Node *checked) {
    checked->op = (uint8_t)checked->bits;
    checked->bits = 0;
    checked->state = NULL;
}

static Node *simplify(Graph *g, Node *node) {
    Node *a = node->input_count ? node->inputs[0] : NULL;
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_DIV:
    case IR_REM:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHL:
    case IR_SHR:
    case IR_USHR:
    case IR_ROTATE:
    case IR_MULTIPLY_HIGH: return fold_binary(g, node);
    case IR_CHECKED:
        if (!cannot_overflow((Op)node->bits, a, node->inputs[1])) return node;
        drop_overflow_check(node);
        return fold_binary(g, node);
    case IR_NEG:
        if (a->op == IR_NEG) return a->inputs[0];
        return is_constant(a) && !type_is_float(a->type) ? constant(g, a->type, -a->bits) : node;
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS:
    case IR_BIT_COUNT: return fold_bit_query(g, node, a);
    case IR_CONVERT: return fold_conversion(g, node, a);
    case IR_NARROW: return fold_narrowing(g, node, a);
    case IR_REINTERPRET:
        return is_constant(a) ? constant(g, node->type, a->bits) : a->op == IR_REINTERPRET ? a->inputs[0] : node;
    case IR_COMPARE: return fold_comparison(g, node, a, node->inputs[1]);
    case IR_SELECT: return fold_selection(g, node);
    case IR_LENGTH: return node_origin(a)->op == IR_NEW_ARRAY ? node_current(node_origin(a)->inputs[1]) : node;
    case IR_CLASS_OF: return a->stamp.exact ? constant_class(g, a->stamp.type) : node;
    default: return node;
    }
}

Node *fold(Graph *g, Node *node) {
    Node *result = simplify(g, node);
    if (result != node || node->type != TYPE_INT || !op_has(node->op, PURE)) return result;
    node->stamp = stamp_of_arithmetic(node);
    return node->stamp.min == node->stamp.max ? constant_int(g, node->stamp.min) : node;
}
