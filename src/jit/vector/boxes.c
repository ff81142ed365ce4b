#include "jit/vector/boxes.h"

#include "jit/frontend/builder.h"
#include "model/well_known.h"

Node *mask_of_booleans(VectorBuilder *v, VectorShape s, Node *bytes) {
    VectorShape narrow = shape_with_lane(s, 'B');
    Node *is_false = vector_compare(v, TEST_EQ, narrow, bytes, vector_constant(v, narrow, 0));
    return vector_mask_convert(v, narrow, s.lane, vector_not(v, narrow, is_false));
}

Node *booleans_of_mask(VectorBuilder *v, VectorShape s, Node *mask) {
    return vector_unary(v, LANES_ABS, shape_with_lane(s, 'B'), vector_mask_convert(v, s, 'B', mask));
}

static VectorShape payload_shape(const VectorBox *box) {
    return box->is_mask ? shape_with_lane(box->shape, 'B') : box->shape;
}

static Node *allocate_for(VectorBuilder *v, const Node *box, Node *allocation) {
    allocation->stamp = (Stamp){.type = node_address(allocation->inputs[0]), .non_null = true, .exact = true};
    allocation->state = box->state;
    allocation->on_exception = box->on_exception;
    block_append(v->g, v->block, allocation);
    return allocation;
}

static Node *expand_box(VectorBuilder *v, const Node *node) {
    Graph *g = v->g;
    const VectorBox *box = node->box;
    VectorShape s = payload_shape(box);
    Node *zero = constant_int(g, 0), *value = node_current(node->inputs[0]);
    Node *array_class = constant_class(g, primitive_array_class(box->is_mask ? 'Z' : s.lane));
    Node *array = allocate_for(v, node, NODE(g, IR_NEW_ARRAY, TYPE_REF, array_class, constant_int(g, s.lanes)));
    array->bits = type_shift(s.lane);
    vector_access(v, s, element_access(s.lane), array, zero,
                  box->is_mask ? booleans_of_mask(v, box->shape, value) : value, NULL);
    Node *object = allocate_for(v, node, NODE(g, IR_NEW, TYPE_REF, constant_class(g, box->type)));
    Node *store = NODE(g, IR_STORE, TYPE_VOID, object, zero, array);
    store->access = field_access(box->payload);
    block_append(g, v->block, store);
    return object;
}

static Node *expand_unbox(VectorBuilder *v, const Node *node) {
    const VectorBox *box = node->box;
    VectorShape s = payload_shape(box);
    Node *zero = constant_int(v->g, 0), *array = NODE(v->g, IR_LOAD, TYPE_REF, node->inputs[0], zero);
    array->access = field_access(box->payload);
    block_append(v->g, v->block, array);
    Node *value = vector_access(v, s, element_access(s.lane), array, zero, NULL, NULL);
    return box->is_mask ? mask_of_booleans(v, box->shape, value) : value;
}

void expand_vector_boxes(Graph *g) {
    if (!g->has_vector_boxes) return;
    FOR_EACH (block, g->blocks) {
        VectorBuilder v = {.g = g, .block = block};
        Nodes nodes = block->nodes;
        block->nodes = (Nodes){0};
        FOR_EACH (node, nodes) {
            if (node->op == IR_VECTOR_BOX)
                node->replacement = expand_box(&v, node);
            else if (node->op == IR_VECTOR_UNBOX)
                node->replacement = expand_unbox(&v, node);
            else
                block_append(g, block, node);
        }
    }
    graph_resolve(g);
}
