/* Arithmetic lane by lane, and reductions. */
#include "jit/vector/vector_builder.h"

#include <math.h>

static int64_t sign_bit(char lane) { return (int64_t)(UINT64_MAX << (lane_bits(lane) - 1)); }
static char doubled_lane(char lane) { return "SIJ"[type_shift(lane)]; }

static Node *with_constant(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, int64_t bits) {
    return vector_binary(v, op, s, a, vector_constant(v, s, bits));
}

static Node *shifted(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, int count) {
    return vector_shift(v, op, s, a, constant_int(v->g, count));
}

static Node *is_negative(VectorBuilder *v, VectorShape s, Node *a) {
    return vector_compare(v, TEST_LT, s, a, vector_constant(v, s, 0));
}

static Node *count_bits(VectorBuilder *v, VectorShape s, Node *a) {
    a = vector_binary(v, LANES_SUB, s, a,
                      with_constant(v, LANES_AND, s, shifted(v, LANES_USHR, s, a, 1), 0x5555555555555555));
    Node *upper_pairs = with_constant(v, LANES_AND, s, shifted(v, LANES_USHR, s, a, 2), 0x3333333333333333);
    a = vector_binary(v, LANES_ADD, s, with_constant(v, LANES_AND, s, a, 0x3333333333333333), upper_pairs);
    a = with_constant(v, LANES_AND, s, vector_binary(v, LANES_ADD, s, a, shifted(v, LANES_USHR, s, a, 4)),
                      0x0f0f0f0f0f0f0f0f);
    for (int bits = 8; bits < lane_bits(s.lane); bits *= 2)
        a = vector_binary(v, LANES_ADD, s, a, shifted(v, LANES_USHR, s, a, bits));
    return with_constant(v, LANES_AND, s, a, 0x7f);
}

static Node *reverse_bytes(VectorBuilder *v, VectorShape s, Node *a) {
    if (s.lane == 'B') return a;
    VectorShape bytes = shape_of_register(s, 'B');
    Node *sources = with_constant(v, LANES_XOR, bytes, vector_iota(v, bytes), lane_bits(s.lane) / 8 - 1);
    return vector_primitive(v, LANES_SHUFFLE_BYTES, bytes, a, sources);
}

static Node *reverse_bits(VectorBuilder *v, VectorShape s, Node *a) {
    static const int64_t lower_parts[] = {0x5555, 0x3333, 0x0f0f};
    VectorShape shorts = shape_of_register(s, 'S');
    for (int i = 0; i < 3; i++) {
        Node *up = shifted(v, LANES_SHL, shorts, with_constant(v, LANES_AND, shorts, a, lower_parts[i]), 1 << i);
        Node *down = with_constant(v, LANES_AND, shorts, shifted(v, LANES_USHR, shorts, a, 1 << i), lower_parts[i]);
        a = vector_binary(v, LANES_OR, shorts, up, down);
    }
    return reverse_bytes(v, s, a);
}

Node *vector_unary(VectorBuilder *v, VectorOp op, VectorShape s, Node *a) {
    if (vector_has(op, s)) return vector_primitive(v, op, s, a, NULL);
    switch (op) {
    case LANES_NEG:
        if (lane_is_float(s.lane)) return with_constant(v, LANES_XOR, s, a, sign_bit(s.lane));
        return vector_binary(v, LANES_SUB, s, vector_constant(v, s, 0), a);
    case LANES_ABS:
        if (lane_is_float(s.lane)) return with_constant(v, LANES_AND, s, a, ~sign_bit(s.lane));
        return vector_blend(v, s, is_negative(v, s, a), vector_unary(v, LANES_NEG, s, a), a);
    case LANES_BIT_COUNT: return count_bits(v, s, a);
    case LANES_LEADING_ZEROS:
        for (int bits = 1; bits < lane_bits(s.lane); bits *= 2)
            a = vector_binary(v, LANES_OR, s, a, shifted(v, LANES_USHR, s, a, bits));
        return vector_unary(v, LANES_BIT_COUNT, s, vector_not(v, s, a));
    case LANES_TRAILING_ZEROS: {
        Node *less_one = with_constant(v, LANES_ADD, s, a, -1);
        return vector_unary(v, LANES_BIT_COUNT, s, vector_binary(v, LANES_AND, s, less_one, vector_not(v, s, a)));
    }
    case LANES_REVERSE_BYTES: return reverse_bytes(v, s, a);
    case LANES_REVERSE_BITS: return reverse_bits(v, s, a);
    default: UNREACHABLE();
    }
}

/* A multiplication or a shift of narrow lanes, done on the even and on the odd ones within lanes twice as wide. */
static Node *in_pairs(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, Node *b) {
    VectorShape pairs = shape_of_register(s, doubled_lane(s.lane));
    int bits = lane_bits(s.lane);
    int64_t even_part = (1 << bits) - 1;
    Node *even_a = op == LANES_USHR ? with_constant(v, LANES_AND, pairs, a, even_part) : a;
    Node *even_b = op == LANES_MUL ? b : with_constant(v, LANES_AND, pairs, b, even_part);
    Node *even = with_constant(v, LANES_AND, pairs, vector_binary(v, op, pairs, even_a, even_b), even_part);
    Node *odd_a = with_constant(v, LANES_AND, pairs, a, ~even_part);
    Node *odd = vector_binary(v, op, pairs, odd_a, shifted(v, LANES_USHR, pairs, b, bits));
    if (op == LANES_USHR) odd = with_constant(v, LANES_AND, pairs, odd, ~even_part);
    return vector_binary(v, LANES_OR, pairs, even, odd);
}

static Node *multiply_longs(VectorBuilder *v, VectorShape s, Node *a, Node *b) {
    Node *left = vector_primitive(v, LANES_MUL_HALVES, s, shifted(v, LANES_USHR, s, a, 32), b);
    Node *right = vector_primitive(v, LANES_MUL_HALVES, s, a, shifted(v, LANES_USHR, s, b, 32));
    Node *middle = shifted(v, LANES_SHL, s, vector_binary(v, LANES_ADD, s, left, right), 32);
    return vector_binary(v, LANES_ADD, s, vector_primitive(v, LANES_MUL_HALVES, s, a, b), middle);
}

/* Its value, or NaN if it is not a constant. */
static double float_constant(VectorShape s, const Node *a) {
    if (is_vector_op(a, LANES_FILL)) return a->vector.immediate ? NAN : 0;
    if (!is_vector_op(a, LANES_BROADCAST) || !is_constant(a->inputs[0]) || a->vector.lane != integer_lane(s.lane))
        return NAN;
    Slot slot = slot_long(a->inputs[0]->bits);
    return s.lane == 'F' ? slot.f : slot.d;
}

/* The plain choice yields its second operand if either is NaN or both are zeros. */
static Node *float_extreme(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, Node *b) {
    if (!isnan(float_constant(s, a)) && isnan(float_constant(s, b))) return float_extreme(v, op, s, b, a);
    VectorOp choose = op == LANES_MIN ? LANES_LESSER : LANES_GREATER;
    double bound = float_constant(s, b);
    Node *result = vector_primitive(v, choose, s, b, a);
    if (!isnan(bound) && bound != 0) return result;
    result = vector_binary(v, op == LANES_MIN ? LANES_OR : LANES_AND, s, result, vector_primitive(v, choose, s, a, b));
    if (isnan(bound)) result = vector_blend(v, s, vector_compare(v, TEST_EQ, s, b, b), result, b);
    return vector_blend(v, s, vector_compare(v, TEST_EQ, s, a, a), result, a);
}

static Node *saturate(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, Node *b) {
    Node *wrapped = vector_binary(v, op, s, a, b);
    Node *sign_changed = vector_binary(v, LANES_XOR, s, a, wrapped);
    Node *could_overflow = vector_binary(v, LANES_XOR, s, b, op == LANES_ADD ? wrapped : a);
    Node *overflows = is_negative(v, s, vector_binary(v, LANES_AND, s, sign_changed, could_overflow));
    return vector_blend(v, s, overflows, with_constant(v, LANES_XOR, s, is_negative(v, s, a), ~sign_bit(s.lane)),
                        wrapped);
}

Node *vector_binary(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, Node *b) {
    if (vector_has(op, s)) return vector_primitive(v, op, s, a, b);
    switch (op) {
    case LANES_MUL: return s.lane == 'J' ? multiply_longs(v, s, a, b) : in_pairs(v, op, s, a, b);
    case LANES_DIV: return vector_lane_by_lane(v, IR_DIV, s, s.lane, a, b);
    case LANES_MIN:
    case LANES_MAX:
        if (lane_is_float(s.lane)) return float_extreme(v, op, s, a, b);
        return vector_blend(v, s, vector_compare(v, TEST_LT, s, a, b), op == LANES_MIN ? a : b,
                            op == LANES_MIN ? b : a);
    case LANES_UNSIGNED_MIN: return vector_blend(v, s, vector_compare(v, TEST_BELOW, s, a, b), a, b);
    case LANES_UNSIGNED_MAX: return vector_blend(v, s, vector_compare(v, TEST_BELOW, s, a, b), b, a);
    case LANES_SATURATING_ADD: return saturate(v, LANES_ADD, s, a, b);
    case LANES_SATURATING_SUB: return saturate(v, LANES_SUB, s, a, b);
    case LANES_UNSIGNED_SATURATING_ADD:
        return vector_binary(v, LANES_ADD, s, a, vector_binary(v, LANES_UNSIGNED_MIN, s, b, vector_not(v, s, a)));
    case LANES_UNSIGNED_SATURATING_SUB:
        return vector_binary(v, LANES_SUB, s, vector_binary(v, LANES_UNSIGNED_MAX, s, a, b), b);
    case LANES_SHL:
    case LANES_USHR: return in_pairs(v, op, s, a, b);
    case LANES_SHR: {
        Node *signs = is_negative(v, s, a);
        Node *magnitude = vector_binary(v, LANES_USHR, s, vector_binary(v, LANES_XOR, s, a, signs), b);
        return vector_binary(v, LANES_XOR, s, magnitude, signs);
    }
    case LANES_ROTATE: {
        Node *rest = with_constant(v, LANES_AND, s, vector_unary(v, LANES_NEG, s, b), lane_bits(s.lane) - 1);
        Node *up = vector_binary(v, LANES_SHL, s, a, b);
        return vector_binary(v, LANES_OR, s, up, vector_binary(v, LANES_USHR, s, a, rest));
    }
    default: UNREACHABLE();
    }
}

Node *vector_fma(VectorBuilder *v, VectorShape s, Node *a, Node *b, Node *addend) {
    return vector_form(v, (VectorForm){LANES_FMA, s.lane, 0, (uint8_t)s.lanes, 0}, shape_type(s), a, b, addend);
}

static Node *shift_by_constant(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, int count) {
    int bits = lane_bits(s.lane);
    if (!count) return a;
    if (op == LANES_ROTATE) {
        if (vector_has(op, s)) return with_constant(v, op, s, a, count);
        Node *up = shifted(v, LANES_SHL, s, a, count);
        return vector_binary(v, LANES_OR, s, up, shifted(v, LANES_USHR, s, a, bits - count));
    }
    VectorOp by = op == LANES_SHL ? LANES_SHL_BY : op == LANES_SHR ? LANES_SHR_BY : LANES_USHR_BY;
    if (vector_has(by, s)) return vector_with_immediate(v, by, s, a, count);
    if (op == LANES_SHR) { /* Extends the sign from where the shift has left it. */
        int64_t sign = (int64_t)1 << (bits - 1 - count);
        return with_constant(v, LANES_SUB, s, with_constant(v, LANES_XOR, s, shifted(v, LANES_USHR, s, a, count), sign),
                             sign);
    }
    Node *as_shorts = shifted(v, op, shape_of_register(s, 'S'), a, count);
    return with_constant(v, LANES_AND, s, as_shorts, op == LANES_SHL ? 0xff << count : 0xff >> count);
}

Node *vector_shift(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, Node *count) {
    count = SCALAR(v, IR_AND, TYPE_INT, count, constant_int(v->g, lane_bits(s.lane) - 1));
    if (is_constant(count)) return shift_by_constant(v, op, s, a, (int)count->bits);
    if (s.lane == 'J') count = SCALAR(v, IR_CONVERT, TYPE_LONG, count);
    return vector_binary(v, op, s, a, vector_broadcast(v, s, count));
}

static int64_t float_bits(char lane, double value) {
    return lane == 'F' ? (Slot){.f = (float)value}.i : (Slot){.d = value}.l;
}

int64_t vector_identity(VectorOp op, char lane) {
    bool is_float = lane_is_float(lane);
    switch (op) {
    case LANES_MUL: return is_float ? float_bits(lane, 1) : 1;
    case LANES_MIN: return is_float ? float_bits(lane, INFINITY) : ~sign_bit(lane);
    case LANES_MAX: return is_float ? float_bits(lane, -INFINITY) : sign_bit(lane);
    case LANES_AND: return -1;
    default: return 0;
    }
}

Node *vector_reduce(VectorBuilder *v, VectorOp op, VectorShape s, Node *a) {
    while (s.lanes > 1) {
        Node *upper = vector_upper_half(v, s, a);
        s.lanes /= 2;
        a = vector_binary(v, op, s, vector_resize(v, s, a), upper);
    }
    return vector_lane(v, s, a, 0);
}
