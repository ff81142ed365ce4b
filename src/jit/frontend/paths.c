/* Forking, joining and ending the path that the builder is on. */
#include "jit/frontend/builder.h"

#include <string.h>

static void lose_path(Builder *b) {
    b->is_dead = true;
    b->block = b->nowhere;
    b->nowhere->nodes.count = 0;
}

void end_path(Builder *b, Node *end) {
    block_set_end(b->block, end);
    lose_path(b);
}

static Node *blame(Builder *b, Node *node, TrapReason reason, State *state) {
    node->reason = reason;
    node->state = state;
    node->place = place_of(b, b->scope);
    return node;
}

void trap_with(Builder *b, TrapReason reason, State *state) {
    end_path(b, blame(b, node_new(b->g, IR_TRAP, TYPE_VOID, 0, NULL), reason, state));
}

void trap(Builder *b, TrapReason reason) { trap_with(b, reason, checkpoint(b)); }

static Node *replace_in_frame(Builder *b, const Node *value, Node *refined) {
    Scope *s = b->scope;
    for (int i = s->max_locals + MAX(s->depth, s->depth_before); !s->is_forked && i--;)
        if (s->slots[i] == value) s->slots[i] = refined;
    return refined;
}

Node *guard(Builder *b, Test test, Node *value, TrapReason reason) {
    Test asked = test;
    Outcome outcome = fold_test(b->g, &test);
    if (outcome == OUTCOME_FALSE) trap(b, reason);
    if (outcome != OUTCOME_UNKNOWN) return value;
    if (value && op_has(value->op, FLOATS) && value->type == TYPE_REF) {
        guard(b, test, NULL, reason);
        return value;
    }
    Node *node = node_with_test(b->g, IR_GUARD, value ? value->type : TYPE_VOID, test, value, NULL);
    block_append(b->g, b->block, blame(b, node, reason, checkpoint(b)));
    if (!value) return NULL;
    node->stamp = stamp_given(test, value, stamp_given(asked, value, value->stamp));
    return is_constant(value) ? node : replace_in_frame(b, value, node);
}

Node *refine(Builder *b, Test test, Node *value) {
    if (op_has(value->op, FLOATS) || b->is_dead) return value;
    Stamp stamp = stamp_given(test, value, value->stamp);
    if (stamp_equal(stamp, value->stamp)) return value;
    Node *node = NODE(b->g, IR_REFINE, value->type, value);
    node->stamp = stamp;
    block_append(b->g, b->block, node);
    return replace_in_frame(b, value, node);
}

Edge leave(Builder *b, Node *value) {
    Edge edge = {.block = b->is_dead ? NULL : b->block, .checkpoint = b->checkpoint, .value = value};
    lose_path(b);
    return edge;
}

void leave_to(Builder *b, Edges *edges, Node *value) {
    if (!b->is_dead) VECTOR_PUSH_IN(b->g->arena, edges, leave(b, value));
}

void resume(Builder *b, Edge edge) {
    if (!edge.block) return lose_path(b);
    Scope *s = b->scope;
    b->is_dead = false;
    b->block = edge.block;
    b->checkpoint = edge.checkpoint;
    if (!edge.slots) return;
    memcpy(s->slots, edge.slots, (size_t)(s->max_locals + edge.depth) * sizeof(Node *));
    s->depth = s->depth_before = edge.depth;
}

Edge fork_path(Builder *b, Test test, float probability) {
    Outcome outcome = b->is_dead ? OUTCOME_TRUE : fold_test(b->g, &test);
    if (outcome == OUTCOME_TRUE) return (Edge){0};
    if (outcome == OUTCOME_FALSE) return leave(b, NULL);
    Block *from = b->block, *no = block_new(b->g, from->frequency * (1 - probability));
    b->block = block_new(b->g, from->frequency * probability);
    block_set_end(from, node_with_test(b->g, IR_IF, TYPE_VOID, test, NULL, NULL));
    from->end->place = place_of(b, b->scope);
    block_link(b->g, from, b->block);
    block_link(b->g, from, no);
    return (Edge){.block = no, .checkpoint = b->checkpoint};
}

#define VALUE_SLOT (-1)

static Node *value_on(const Edge *edge, int slot) { return slot == VALUE_SLOT ? edge->value : edge->slots[slot]; }

static bool refines(const Node *value, const Node *ancestor) {
    while (value && value != ancestor) value = node_refined(value);
    return value != NULL;
}

static Node *join_values(Builder *b, const Edges *edges, int slot) {
    Node *first = value_on(&edges->items[0], slot), *common = first;
    bool are_identical = true;
    for (uint32_t i = 1; first && i < edges->count; i++) {
        const Node *value = value_on(&edges->items[i], slot);
        if (!value || value->type != first->type) return NULL;
        are_identical &= value == first;
        while (common && !refines(value, common)) common = node_refined(common);
    }
    if (are_identical) return first;
    Node *phi = node_new(b->g, IR_PHI, first->type, edges->count, NULL);
    for (uint32_t i = 0; i < edges->count; i++) phi->inputs[i] = value_on(&edges->items[i], slot);
    if (phi->type == TYPE_INT || phi->type == TYPE_REF) phi->stamp = stamp_of_phi(phi);
    if (!common) {
        block_add_phi(b->g, b->block, phi);
        return phi;
    }
    if (op_has(common->op, FLOATS) || stamp_equal(phi->stamp, common->stamp)) return common;
    /* Each path has learnt something about the same value. */
    phi->op = IR_REFINE;
    phi->input_count = 1;
    phi->inputs[0] = common;
    block_append(b->g, b->block, phi);
    return phi;
}

Node *join(Builder *b, const Edges *edges) {
    resume(b, edges->count ? edges->items[0] : (Edge){0});
    if (edges->count < 2) return edges->count ? edges->items[0].value : NULL;
    b->block = block_new(b->g, 0);
    FOR_EACH (edge, *edges) {
        block_goto(b->g, edge.block, b->block);
        b->block->frequency += edge.block->frequency;
        if (edge.checkpoint != b->checkpoint) b->checkpoint = NULL;
    }
    Scope *s = b->scope;
    for (int slot = 0; edges->items[0].slots && slot < s->max_locals + s->depth; slot++)
        s->slots[slot] = join_values(b, edges, slot);
    return join_values(b, edges, VALUE_SLOT);
}
