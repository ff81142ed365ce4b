/* Making single vector nodes, and vectors of constants. */
#include "jit/vector/vector_builder.h"

#include "jit/fold.h"

static bool is_invariant(const VectorBuilder *v, const Node *node) {
    for (uint32_t i = 0; i < node->input_count; i++) {
        const Node *input = node->inputs[i];
        if (input->block && input->block != v->preheader && input->id >= v->first_varying) return false;
    }
    return true;
}

static bool is_equivalent(const Node *a, const Node *b) {
    if (a->op != b->op || a->type != b->type || a->bits != b->bits) return false;
    for (uint32_t i = 0; i < a->input_count; i++)
        if (!node_same_value(a->inputs[i], b->inputs[i])) return false;
    return true;
}

Node *vector_add_node(VectorBuilder *v, Node *node) {
    Node *folded = fold(v->g, node);
    if (folded != node) return folded;
    if (!v->preheader || node->op == IR_DIV || !is_invariant(v, node)) {
        block_append(v->g, v->block, node);
        return node;
    }
    FOR_EACH (earlier, v->hoisted)
        if (is_equivalent(earlier, node)) return earlier;
    VECTOR_PUSH_IN(v->g->arena, &v->hoisted, node);
    block_append(v->g, v->preheader, node);
    return node;
}

static VectorForm form_of(VectorOp op, VectorShape s, int32_t immediate) {
    return (VectorForm){.op = op, .lane = s.lane, .lanes = (uint8_t)s.lanes, .immediate = immediate};
}

bool vector_has(VectorOp op, VectorShape s) { return target_has_vector_form(form_of(op, s, 0)); }

Node *vector_form(VectorBuilder *v, VectorForm form, Type type, Node *a, Node *b, Node *c) {
    Node *node = node_new(v->g, IR_VECTOR, type, (uint32_t)(!!a + !!b + !!c), (Node *[]){a, b, c});
    node->vector = form;
    return vector_add_node(v, node);
}

Node *vector_primitive(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, Node *b) {
    return vector_form(v, form_of(op, s, 0), shape_type(s), a, b, NULL);
}

Node *vector_with_immediate(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, int32_t immediate) {
    return vector_form(v, form_of(op, s, immediate), shape_type(s), a, NULL, NULL);
}

Node *vector_constant(VectorBuilder *v, VectorShape s, int64_t bits) {
    int unused = 64 - lane_bits(s.lane);
    bits = (int64_t)((uint64_t)bits << unused) >> unused;
    if (!bits || bits == -1)
        return vector_with_immediate(v, LANES_FILL, shape_of_register(s, 'I'), NULL, (int32_t)bits);
    Node *scalar = constant(v->g, unused ? TYPE_INT : TYPE_LONG, bits);
    return vector_primitive(v, LANES_BROADCAST, shape_of_register(s, integer_lane(s.lane)), scalar, NULL);
}

Node *vector_broadcast(VectorBuilder *v, VectorShape s, Node *scalar) {
    if (is_constant(scalar) && !scalar->address_kind) return vector_constant(v, s, scalar->bits);
    return vector_primitive(v, LANES_BROADCAST, s, scalar, NULL);
}

Node *vector_iota(VectorBuilder *v, VectorShape s) {
    VectorShape longs = {'J', MAX(s.lanes / 8, 1)};
    Node *octets[MOST_LANES / 8];
    for (int i = 0; i < longs.lanes; i++)
        octets[i] = constant(v->g, TYPE_LONG, 0x0706050403020100 + i * 0x0808080808080808);
    return vector_convert(v, shape_with_lane(s, 'B'), integer_lane(s.lane), vector_of_scalars(v, longs, octets));
}

Node *vector_access(VectorBuilder *v, VectorShape s, Access access, Node *base, Node *index, Node *value, Node *mask) {
    Node *node = node_new(v->g, value ? IR_VECTOR_STORE : IR_VECTOR_LOAD, value ? TYPE_VOID : shape_type(s),
                          (uint32_t)(2 + !!value + !!mask), (Node *[]){base, index, value ? value : mask, mask});
    node->access = access;
    node->access.letter = s.lane;
    node->access.lanes = (uint8_t)s.lanes;
    block_append(v->g, v->block, node);
    return node;
}
