/* Keeps the objects of the Vector API from being allocated. The front end has put each result in a VECTOR_BOX.
 *
 * A phi of such objects gets a twin, which is the phi of their vectors. Then nothing that only needs the lanes refers
 * to an object any more: a VECTOR_UNBOX is replaced by the vector, and a frame state gets a removed object that holds
 * it. A use that does need the object gets one of its own, if there is a place for that which runs less often, such as
 * the exit of the loop. The boxes that are left without a use are dead code. */
#include "jit/fold.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "jit/vector/boxes.h"
#include "model/well_known.h"

#include <ctype.h>

#define COLDER 0.75f

typedef struct {
    const VectorBox *box; /* NULL for any other node. */
    Node *vector;
    Node *removed;  /* What stands for it in states; made on demand. */
    bool is_pinned; /* The handler of an OutOfMemoryError needs it, so deoptimization cannot be left to make it. */
} Boxed;

typedef struct {
    Graph *g;
    Boxed *by_id;
    uint32_t id_count;
    State **checkpoints; /* By block number: a state from which the interpreter can reach its start, or NULL. */
    Nodes sunk;          /* The new boxes, each for the start of its block. */
} BoxRemover;

static Boxed *boxed(const BoxRemover *r, Node *value) {
    value = node_origin(value);
    return value->id < r->id_count && r->by_id[value->id].box ? &r->by_id[value->id] : NULL;
}

/* What enters a loop may be unknown, as it is in code for on-stack replacement. It can be checked before the loop. */
static bool may_assume_class(const Node *phi, uint32_t edge) {
    return !edge && block_is_header(phi->block) && !op_has(phi->inputs[0]->op, FLOATS) &&
           loop_may_speculate(phi->block->loop, TRAP_INTRINSIC);
}

static Node *require_of_entry(Graph *g, Node *phi, Test test) {
    Node *guard = node_with_test(g, IR_GUARD, TYPE_REF, test, test.a, NULL);
    guard->stamp = stamp_given(test, test.a, test.a->stamp);
    loop_add_guard(g, phi->block->loop, guard, TRAP_INTRINSIC);
    return guard;
}

/* NULL unless some input is boxed, and all are of its class. */
static const VectorBox *box_for_phi(const BoxRemover *r, const Node *phi) {
    const VectorBox *box = NULL;
    for (uint32_t i = 0; i < phi->input_count && !box; i++)
        if (boxed(r, phi->inputs[i])) box = boxed(r, phi->inputs[i])->box;
    for (uint32_t i = 0; i < phi->input_count && box; i++)
        if (!stamp_is_exactly(phi->inputs[i]->stamp, box->type) && !may_assume_class(phi, i)) return NULL;
    return box;
}

static Node *vector_on_edge(BoxRemover *r, Node *phi, uint32_t edge) {
    const VectorBox *box = boxed(r, phi)->box;
    const Boxed *input = boxed(r, phi->inputs[edge]);
    if (input && input->box == box) return input->vector;
    if (!stamp_is_exactly(phi->inputs[edge]->stamp, box->type)) {
        Node *object = require_of_entry(r->g, phi, (Test){TEST_EQ, true, phi->inputs[edge], constant_null(r->g)});
        phi->inputs[edge] =
            require_of_entry(r->g, phi, (Test){TEST_EXACT, false, object, constant_class(r->g, box->type)});
    }
    Node *unbox = NODE(r->g, IR_VECTOR_UNBOX, shape_type(box->shape), phi->inputs[edge]);
    unbox->box = box;
    block_append(r->g, phi->block->predecessors.items[edge], unbox);
    return unbox;
}

static void add_twin_phis(BoxRemover *r) {
    Nodes phis = {0};
    for (uint32_t found = UINT32_MAX; found != phis.count;) {
        found = phis.count;
        FOR_EACH (block, r->g->flow)
            FOR_EACH (phi, block->phis) {
                const VectorBox *box = phi->type == TYPE_REF && !boxed(r, phi) ? box_for_phi(r, phi) : NULL;
                if (!box) continue;
                Node *twin = node_new(r->g, IR_PHI, shape_type(box->shape), phi->input_count, NULL);
                r->by_id[phi->id] = (Boxed){.box = box, .vector = twin};
                VECTOR_PUSH_IN(r->g->arena, &phis, phi);
            }
    }
    FOR_EACH (phi, phis) {
        Node *twin = boxed(r, phi)->vector;
        for (uint32_t i = 0; i < phi->input_count; i++) twin->inputs[i] = vector_on_edge(r, phi, i);
        block_add_phi(r->g, phi->block, twin);
    }
}

static void pin_for_handlers(BoxRemover *r, const State *state) {
    for (; state; state = state->caller)
        for (uint32_t i = 1; i < state->count; i++)
            if (state_handler_needs(state, state->slots[i]) && boxed(r, state->values[i]))
                boxed(r, state->values[i])->is_pinned = true;
}

static State *checkpoint_after(const Node *node, State *checkpoint) {
    /* The state for a leaf that declines is from before the leaf, which has otherwise done its work by now. */
    if (node->op == IR_GUARD && node_origin(node->inputs[0])->op == IR_CALL_LEAF) return checkpoint;
    if (node->op == IR_POLL || node->op == IR_CHECKPOINT || node->op == IR_GUARD || node->op == IR_VECTOR_BOX)
        return node->state->resumption == RESUME_AT ? node->state : checkpoint;
    return node_is_removable(node) ? checkpoint : NULL;
}

static void find_checkpoints(BoxRemover *r) {
    State **at_end = ARENA_ARRAY(r->g->arena, State *, r->g->blocks.count);
    FOR_EACH (block, r->g->flow) {
        State *checkpoint = block->predecessors.count ? at_end[block->predecessors.items[0]->number] : NULL;
        FOR_EACH (predecessor, block->predecessors)
            if (at_end[predecessor->number] != checkpoint) checkpoint = NULL;
        r->checkpoints[block->number] = checkpoint;
        FOR_EACH (node, block->nodes) checkpoint = checkpoint_after(node, checkpoint);
        at_end[block->number] = checkpoint;
    }
}

/* The object for a use in that block. */
static Node *sink(BoxRemover *r, Node *value, Block *use) {
    const Boxed *original = boxed(r, value);
    if (!original) return value;
    const Block *home = node_origin(value)->block;
    Block *best = NULL;
    for (Block *block = use; block != home; block = block->dominator)
        if (r->checkpoints[block->number] && block->frequency <= (best ? best->frequency : COLDER * home->frequency))
            best = block;
    if (!best || original->is_pinned) return value;
    FOR_EACH (box, r->sunk)
        if (box->block == best && box->inputs[0] == original->vector && box->box == original->box) return box;
    Node *box = NODE(r->g, IR_VECTOR_BOX, TYPE_REF, original->vector);
    box->box = original->box;
    box->stamp = (Stamp){.type = original->box->type, .non_null = true, .exact = true};
    box->state = r->checkpoints[best->number];
    box->on_exception = SAFEPOINT_DEOPTIMIZES;
    box->block = best;
    VECTOR_PUSH_IN(r->g->arena, &r->sunk, box);
    return box;
}

static void rewrite_uses(BoxRemover *r, Node *node) {
    const Boxed *source = node->op == IR_VECTOR_UNBOX ? boxed(r, node->inputs[0]) : NULL;
    if (source && source->box == node->box) node->replacement = source->vector;
    if (node->replacement || node->op == IR_REFINE || boxed(r, node)) return;
    for (uint32_t i = 0; i < node->input_count; i++)
        node->inputs[i] =
            sink(r, node->inputs[i], node->op == IR_PHI ? node->block->predecessors.items[i] : node->block);
}

static void place_sunk_boxes(BoxRemover *r) {
    FOR_EACH (box, r->sunk) {
        Nodes *nodes = &box->block->nodes;
        block_append(r->g, box->block, box);
        for (uint32_t i = nodes->count - 1; i; i--) nodes->items[i] = nodes->items[i - 1];
        nodes->items[0] = box;
    }
}

static Node *removed_with_field(Graph *g, Class *type, int length, Access field, Node *value) {
    Node *node = NODE(g, IR_REMOVED, TYPE_REF, constant_int(g, 0), value);
    node->removed = ARENA_NEW(g->arena, RemovedObject);
    *node->removed = (RemovedObject){.type = type, .length = length};
    VECTOR_PUSH_IN(g->arena, &node->removed->fields, field);
    return node;
}

/* A small letter tells deoptimization that the field is a vector with such lanes, and fills the whole array. */
static Node *describe(void *context, Node *value) {
    const BoxRemover *r = context;
    Boxed *object = value->type == TYPE_REF ? boxed(r, value) : NULL;
    if (!object || object->is_pinned) return value;
    if (object->removed) return object->removed;
    const VectorBox *box = object->box;
    Class *array_class = primitive_array_class(box->is_mask ? 'Z' : box->shape.lane);
    Access lanes = {.offset = array_base(array_class->element_shift), .letter = (char)tolower(box->shape.lane)};
    Node *array = removed_with_field(r->g, array_class, box->shape.lanes, lanes, object->vector);
    Access payload = {.offset = (int32_t)box->payload->offset, .letter = 'L'};
    object->removed = removed_with_field(r->g, box->type, 0, payload, array);
    return object->removed;
}

static void rewrite_state(BoxRemover *r, Node *node) { node->state = state_map(r->g, node->state, describe, r); }

void remove_vector_boxes(Graph *g) {
    if (!g->has_vector_boxes) return;
    BoxRemover r = {.g = g, .by_id = ARENA_ARRAY(g->arena, Boxed, g->node_count), .id_count = g->node_count};
    r.checkpoints = ARENA_ARRAY(g->arena, State *, g->blocks.count);
    FOR_EACH (block, g->flow)
        FOR_EACH (node, block->nodes)
            if (node->op == IR_VECTOR_BOX) r.by_id[node->id] = (Boxed){.box = node->box, .vector = node->inputs[0]};
    add_twin_phis(&r);
    find_checkpoints(&r);
    FOR_EACH (block, g->flow) {
        FOR_EACH (node, block->nodes) pin_for_handlers(&r, node->state);
        pin_for_handlers(&r, block->end->state);
    }
    FOR_EACH (block, g->flow) {
        FOR_EACH (phi, block->phis) rewrite_uses(&r, phi);
        FOR_EACH (node, block->nodes) rewrite_uses(&r, node);
        rewrite_uses(&r, block->end);
    }
    place_sunk_boxes(&r);
    FOR_EACH (block, g->flow) {
        FOR_EACH (node, block->nodes) rewrite_state(&r, node);
        rewrite_state(&r, block->end);
    }
    graph_resolve(g);
    remove_dead_code(g);
}
