/* Comparisons, and the masks that they yield. */
#include "jit/vector/vector_builder.h"

static bool is_all_set(const Node *a) { return is_vector_op(a, LANES_FILL) && a->vector.immediate; }
static bool is_all_clear(const Node *a) { return is_vector_op(a, LANES_FILL) && !a->vector.immediate; }

/* What it is the complement of, or NULL. */
static Node *complemented(const Node *a) {
    return is_vector_op(a, LANES_XOR) && is_all_set(a->inputs[1]) ? a->inputs[0] : NULL;
}

Node *vector_not(VectorBuilder *v, VectorShape s, Node *a) {
    return complemented(a) ? complemented(a) : vector_binary(v, LANES_XOR, s, a, vector_constant(v, s, -1));
}

Node *vector_compare(VectorBuilder *v, TestKind kind, VectorShape s, Node *a, Node *b) {
    if (kind == TEST_BELOW) {
        Node *sign = vector_constant(v, s, (int64_t)(1ull << (lane_bits(s.lane) - 1)));
        a = vector_binary(v, LANES_XOR, s, a, sign);
        b = vector_binary(v, LANES_XOR, s, b, sign);
    }
    if (kind == TEST_LE && !vector_has(LANES_LE, s)) return vector_not(v, s, vector_compare(v, TEST_LT, s, b, a));
    return vector_primitive(v, kind == TEST_EQ ? LANES_EQ : kind == TEST_LE ? LANES_LE : LANES_LT, s, a, b);
}

Node *vector_blend(VectorBuilder *v, VectorShape s, Node *mask, Node *yes, Node *no) {
    if (complemented(mask)) return vector_blend(v, s, complemented(mask), no, yes);
    if (is_all_set(mask) || yes == no) return yes;
    if (is_all_clear(mask)) return no;
    if (is_all_clear(no)) return vector_binary(v, LANES_AND, s, mask, yes);
    return vector_form(v, (VectorForm){LANES_BLEND, s.lane, 0, (uint8_t)s.lanes, 0}, shape_type(s), mask, yes, no);
}

Node *vector_first_lanes(VectorBuilder *v, VectorShape s, Node *count) {
    s.lane = integer_lane(s.lane);
    if (s.lane == 'J') count = SCALAR(v, IR_CONVERT, TYPE_LONG, count);
    return vector_compare(v, TEST_LT, s, vector_iota(v, s), vector_broadcast(v, s, count));
}

Node *vector_mask_convert(VectorBuilder *v, VectorShape from, char lane, Node *mask) {
    VectorShape to = shape_with_lane(from, integer_lane(lane));
    from.lane = integer_lane(from.lane);
    if (from.lane == to.lane) return mask;
    if (complemented(mask)) return vector_not(v, to, vector_mask_convert(v, from, lane, complemented(mask)));
    return vector_convert(v, from, to.lane, mask);
}

static bool is_comparison_of(VectorShape s, const Node *mask) {
    return (is_vector_op(mask, LANES_EQ) || is_vector_op(mask, LANES_LT) || is_vector_op(mask, LANES_LE)) &&
           type_shift(mask->vector.lane) == type_shift(s.lane);
}

Node *vector_mask_bits(VectorBuilder *v, VectorShape s, Node *mask) {
    Node *all = constant(v->g, TYPE_LONG, bit_for_each_lane(s)), *bits;
    if (is_all_set(mask)) return all;
    if (complemented(mask)) return SCALAR(v, IR_XOR, TYPE_LONG, vector_mask_bits(v, s, complemented(mask)), all);
    VectorForm form = {LANES_MASK_BITS, s.lane, 0, (uint8_t)s.lanes, 0};
    if (is_vector_op(mask, LANES_MASK_OF_BITS) && mask->vector.lanes == s.lanes)
        return SCALAR(v, IR_AND, TYPE_LONG, mask->inputs[0], all);
    if (is_comparison_of(s, mask) && vector_has(LANES_COMPARE_BITS, s)) {
        form = (VectorForm){LANES_COMPARE_BITS, mask->vector.lane, 0, (uint8_t)s.lanes, mask->vector.op};
        bits = vector_form(v, form, TYPE_LONG, mask->inputs[0], mask->inputs[1], NULL);
    } else if (target_has_vector_form(form)) {
        bits = vector_form(v, form, TYPE_LONG, mask, NULL, NULL);
    } else {
        return vector_mask_bits(v, shape_with_lane(s, 'B'), vector_mask_convert(v, s, 'B', mask));
    }
    return shape_bytes(s) < type_bytes(shape_type(s)) ? SCALAR(v, IR_AND, TYPE_LONG, bits, all) : bits;
}

/* Each byte gets the octet that has its bit, and tests that bit. */
Node *vector_mask_of_bits(VectorBuilder *v, VectorShape s, Node *bits) {
    if (vector_has(LANES_MASK_OF_BITS, s)) return vector_primitive(v, LANES_MASK_OF_BITS, s, bits, NULL);
    VectorShape bytes = shape_with_lane(s, 'B'), longs = shape_of_register(bytes, 'J');
    Node *sources = vector_shift(v, LANES_USHR, bytes, vector_iota(v, bytes), constant_int(v->g, 3));
    Node *octets = vector_primitive(v, LANES_SHUFFLE_BYTES, bytes, vector_broadcast(v, longs, bits), sources);
    Node *own_bit = vector_constant(v, longs, (int64_t)0x8040201008040201);
    Node *mask = vector_compare(v, TEST_EQ, bytes, vector_binary(v, LANES_AND, bytes, octets, own_bit), own_bit);
    return vector_mask_convert(v, bytes, s.lane, mask);
}

Node *vector_mask_for_access(VectorBuilder *v, VectorShape s, Node *mask) {
    if (target_masking(s.lane) == MASKING_BY_BITS) return vector_mask_bits(v, s, mask);
    VectorShape whole = shape_of_register(s, s.lane);
    if (whole.lanes == s.lanes) return mask;
    return vector_binary(v, LANES_AND, s, mask, vector_first_lanes(v, whole, constant_int(v->g, s.lanes)));
}
