/* What takes values from one lane to another: conversions, permutations, and the way to and from scalars. */
#include "jit/vector/vector_builder.h"

static VectorShape half_of(VectorShape s) { return (VectorShape){s.lane, s.lanes / 2}; }

Node *vector_resize(VectorBuilder *v, VectorShape to, Node *a) {
    return a->type == shape_type(to) ? a : vector_primitive(v, LANES_RESIZE, shape_of_register(to, 'B'), a, NULL);
}

Node *vector_upper_half(VectorBuilder *v, VectorShape s, Node *a) {
    if (shape_bytes(s) > 16) return vector_primitive(v, LANES_UPPER_HALF, half_of(s), a, NULL);
    return vector_with_immediate(v, LANES_SKIP_BYTES, s, a, shape_bytes(s) / 2);
}

Node *vector_lane(VectorBuilder *v, VectorShape s, Node *a, int index) {
    for (; shape_bytes(s) > 16; index %= s.lanes) {
        a = index < s.lanes / 2 ? vector_resize(v, half_of(s), a) : vector_upper_half(v, s, a);
        s = half_of(s);
    }
    if (index) a = vector_with_immediate(v, LANES_SKIP_BYTES, s, a, index << type_shift(s.lane));
    Node *value =
        vector_form(v, (VectorForm){LANES_FIRST_LANE, s.lane, 0, 1, 0}, type_of_letter(s.lane), a, NULL, NULL);
    if (lane_bits(s.lane) >= 32) return value;
    value = NODE(v->g, IR_NARROW, TYPE_INT, value);
    value->bits = s.lane;
    return vector_add_node(v, value);
}

Node *vector_of_scalars(VectorBuilder *v, VectorShape s, Node *const *scalars) {
    if (shape_bytes(s) > 16) {
        Node *lower = vector_of_scalars(v, half_of(s), scalars);
        return vector_primitive(v, LANES_JOIN, s, lower, vector_of_scalars(v, half_of(s), scalars + s.lanes / 2));
    }
    Node *result = vector_broadcast(v, s, scalars[0]);
    char lane = integer_lane(s.lane);
    for (int i = 1; i < s.lanes; i++) {
        Node *bits = lane == s.lane ? scalars[i] : SCALAR(v, IR_REINTERPRET, type_of_letter(lane), scalars[i]);
        result =
            vector_form(v, (VectorForm){LANES_INSERT, lane, 0, (uint8_t)s.lanes, i}, result->type, result, bits, NULL);
    }
    return result;
}

Node *vector_lane_by_lane(VectorBuilder *v, Op op, VectorShape from, char lane, Node *a, Node *b) {
    Node *results[MOST_LANES];
    v->is_lane_by_lane = true;
    for (int i = 0; i < from.lanes; i++) {
        Node *operands[] = {vector_lane(v, from, a, i), b ? vector_lane(v, from, b, i) : NULL};
        results[i] = vector_add_node(v, node_new(v->g, op, type_of_letter(lane), b ? 2 : 1, operands));
    }
    return vector_of_scalars(v, shape_with_lane(from, lane), results);
}

/* NULL if the processor lacks it. */
static Node *convert_at_once(VectorBuilder *v, VectorOp op, VectorShape from, char lane, Node *a) {
    VectorForm form = {op, lane, from.lane, (uint8_t)from.lanes, 0};
    return target_has_vector_form(form) ? vector_form(v, form, shape_type(shape_with_lane(from, lane)), a, NULL, NULL)
                                        : NULL;
}

Node *vector_zero_extend(VectorBuilder *v, VectorShape from, char lane, Node *a) {
    return lane == from.lane ? a : convert_at_once(v, LANES_ZERO_EXTEND, from, lane, a);
}

static Node *halve_lanes(VectorBuilder *v, VectorShape from, char lane, Node *a) {
    VectorShape to = shape_with_lane(from, lane);
    if (lane != 'I') a = vector_binary(v, LANES_AND, from, a, vector_constant(v, from, (1 << lane_bits(lane)) - 1));
    Node *upper = shape_bytes(from) > 16 ? vector_upper_half(v, from, a) : a;
    return vector_primitive(v, LANES_PACK, to, vector_resize(v, to, a), upper);
}

/* The processor yields the least integer for what is too great, and for NaN. */
static Node *saturate_truncation(VectorBuilder *v, VectorShape from, char lane, Node *a, Node *truncated) {
    VectorShape to = shape_with_lane(from, lane);
    double bound = lane == 'I' ? 0x1p31 : 0x1p63;
    Node *bounds = vector_constant(v, from, from.lane == 'F' ? (Slot){.f = (float)bound}.i : (Slot){.d = bound}.l);
    Node *is_too_great = vector_mask_convert(v, from, lane, vector_compare(v, TEST_LE, from, bounds, a));
    Node *is_number = vector_mask_convert(v, from, lane, vector_compare(v, TEST_EQ, from, a, a));
    return vector_binary(v, LANES_AND, to, vector_binary(v, LANES_XOR, to, truncated, is_too_great), is_number);
}

Node *vector_convert(VectorBuilder *v, VectorShape from, char lane, Node *a) {
    if (from.lane == lane) return a;
    bool changes_kind = lane_is_float(from.lane) != lane_is_float(lane);
    if (changes_kind && (lane_bits(from.lane) < 32 || lane_bits(lane) < 32))
        return vector_convert(v, shape_with_lane(from, 'I'), lane, vector_convert(v, from, 'I', a));
    Node *result = convert_at_once(v, LANES_CONVERT, from, lane, a);
    bool needs_saturation = changes_kind && !lane_is_float(lane) && !target_saturates_floats();
    if (result) return needs_saturation ? saturate_truncation(v, from, lane, a, result) : result;
    if (changes_kind) return vector_lane_by_lane(v, IR_CONVERT, from, lane, a, NULL);
    char half = "BSI"[type_shift(from.lane) - 1];
    return vector_convert(v, shape_with_lane(from, half), lane, halve_lanes(v, from, half, a));
}

static Node *shuffle_half(VectorBuilder *v, VectorShape s, Node *a, int half, Node *indices) {
    return vector_primitive(v, LANES_SHUFFLE_BYTES, s, vector_with_immediate(v, LANES_REPEAT_HALF, s, a, half),
                            indices);
}

Node *vector_permute(VectorBuilder *v, VectorShape s, Node *a, Node *indices) {
    if (s.lane == 'B' && s.lanes <= 16) return vector_primitive(v, LANES_SHUFFLE_BYTES, s, a, indices);
    if (vector_has(LANES_PERMUTE, s)) return vector_primitive(v, LANES_PERMUTE, s, a, indices);
    VectorShape bytes = shape_of_register(s, 'B');
    if (s.lane == 'B') {
        Node *is_lower = vector_compare(v, TEST_LT, s, indices, vector_constant(v, s, 16));
        Node *lower = shuffle_half(v, s, a, 0, indices);
        return vector_blend(v, s, is_lower, lower, shuffle_half(v, s, a, 1, indices));
    }
    /* Each byte's source is the first byte of its lane's source, plus its own place in the lane. */
    int shift = type_shift(s.lane);
    Node *iota = vector_iota(v, bytes);
    Node *places = vector_binary(v, LANES_AND, bytes, iota, vector_constant(v, bytes, (1 << shift) - 1));
    Node *starts =
        vector_shift(v, LANES_SHL, shape_with_lane(s, integer_lane(s.lane)), indices, constant_int(v->g, shift));
    starts = vector_primitive(v, LANES_SHUFFLE_BYTES, bytes, starts, vector_binary(v, LANES_SUB, bytes, iota, places));
    return vector_permute(v, bytes, a, vector_binary(v, LANES_ADD, bytes, starts, places));
}
