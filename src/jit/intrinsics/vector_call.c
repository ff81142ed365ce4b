#include "jit/intrinsics/vector_call.h"

#include "model/bindings.h"

#include <string.h>

#define PACKAGE "jdk/incubator/vector/"

Node *vector_argument(const VectorCall *c, char role) {
    const char *found = strchr(c->roles, role);
    return found ? c->call.args[found - c->roles] : NULL;
}

int constant_argument(const VectorCall *c, char role) {
    Node *argument = vector_argument(c, role);
    return argument && is_constant(node_origin(argument)) ? (int)node_origin(argument)->bits : -1;
}

/* The classes have names such as Int256Vector and Int256Vector$Int256Mask. */
const VectorBox *box_argument(VectorCall *c, char class_role, int lanes) {
    const Node *mirror = node_origin(vector_argument(c, class_role));
    Class *type = mirror->op == IR_OBJECT ? mirror->object->mirror_of : NULL;
    if (type && mirror->object->box) return mirror->object->box;
    const Class *holder = vector_payload_holder(type);
    if (!holder || lanes < 1 || !(type->access & ACC_FINAL) || !query_is_boot_class(type) ||
        strncmp(type->name->text, PACKAGE, strlen(PACKAGE)) != 0 || !query_is_initialized(c->b->c, type))
        return NULL;
    const char *name = type->name->text + strlen(PACKAGE);
    VectorShape shape = {*name == 'L' ? 'J' : *name, lanes};
    bool is_mask = strstr(name, "Mask"), is_shuffle = strstr(name, "Shuffle");
    if (is_mask || is_shuffle) shape.lane = integer_lane(shape.lane);
    if (is_shuffle && binding_exists(VectorSupport_shuffleIota))
        shape.lane = 'B'; /* Later they are as wide as the lanes. */
    if (shape_bytes(shape) > target_vector_bytes()) return NULL;
    mention_class(c->b->c, type);
    VectorBox *box = ARENA_NEW(c->b->g->arena, VectorBox);
    *box = (VectorBox){type, binding_look_up(holder, VectorPayload_payload), shape, is_mask};
    mirror->object->box = box;
    c->b->g->has_vector_boxes = true;
    return box;
}

Node *unbox_argument(VectorCall *c, char role, const VectorBox *box) {
    Builder *b = c->b;
    Node *object = vector_argument(c, role);
    if (!box) return NULL;
    const Node *origin = node_origin(object);
    if (origin->op == IR_VECTOR_BOX && origin->box == box) return origin->inputs[0];
    if (!stamp_is_exactly(object->stamp, box->type)) {
        if (has_trapped(b, TRAP_INTRINSIC)) return NULL;
        object = guard(b, (Test){TEST_EQ, true, object, constant_null(b->g)}, object, TRAP_INTRINSIC);
        object = guard(b, (Test){TEST_EXACT, false, object, constant_class(b->g, box->type)}, object, TRAP_INTRINSIC);
        c->v.block = b->block; /* The path may have ended. */
    }
    Node *unbox = NODE(b->g, IR_VECTOR_UNBOX, shape_type(box->shape), object);
    unbox->box = box;
    return add(b, unbox);
}

Node *lane_of_bits(VectorCall *c, Node *bits) {
    char lane = c->shape.lane;
    if (lane_bits(lane) < 64) bits = SCALAR(&c->v, IR_CONVERT, TYPE_INT, bits);
    return lane_is_float(lane) ? SCALAR(&c->v, IR_REINTERPRET, type_of_letter(lane), bits) : bits;
}

bool yield_boxed(VectorCall *c, const VectorBox *box, Node *vector) {
    Builder *b = c->b;
    Node *node = NODE(b->g, IR_VECTOR_BOX, TYPE_REF, vector);
    node->box = box;
    node->stamp = (Stamp){.type = box->type, .non_null = true, .exact = true};
    node->state = checkpoint_here(b);
    node->on_exception = exception_route(b, false);
    return yield(b, c->call, add(b, node));
}

bool yield_scalar(VectorCall *c, Node *value) {
    if (value && type_is_float(value->type))
        value = SCALAR(&c->v, IR_REINTERPRET, value->type == TYPE_FLOAT ? TYPE_INT : TYPE_LONG, value);
    if (value && value->type != c->call.result_type) value = SCALAR(&c->v, IR_CONVERT, c->call.result_type, value);
    return yield(c->b, c->call, value);
}

bool build_vector_call(Builder *b, Call call, const Intrinsic *row) {
    VectorCall c = {b, call, row->roles, .v = {.g = b->g, .block = b->block}};
    c.box = box_argument(&c, 'V', constant_argument(&c, 'n'));
    if (!c.box) return false;
    c.shape = c.box->shape;
    const Node *mask = vector_argument(&c, 'm');
    if (mask && !is_constant(mask)) {
        c.mask = mask->stamp.non_null ? unbox_argument(&c, 'm', box_argument(&c, 'M', c.shape.lanes)) : NULL;
        if (!c.mask) return false;
    }
    return ((VectorIntrinsic *)row->leaf)(&c);
}
