/* Checks the invariants that ir.h states, on an ordered and resolved graph. */
#include "jit/ir.h"

typedef struct {
    Graph *g;
    bool *defined; /* By id: it is in a block, and has been passed. */
    const Block *block;
    const char *fault;
} Verifier;

static void require(Verifier *v, bool condition, const char *rule) {
    if (!condition && !v->fault) v->fault = arena_format(v->g->arena, "in b%u, %s", v->block->number, rule);
}

static void check_use(void *context, Node **use) {
    Verifier *v = context;
    const Node *value = *use;
    require(v, !value->replacement, "a replaced node is used");
    require(v, value->type != TYPE_VOID, "a node without a value is used");
    if (!op_has(value->op, FLOATS))
        require(v, v->defined[value->id] && block_dominates(value->block, v->block), "a use precedes its definition");
}

static void check_node(Verifier *v, Node *node) {
    require(v, node->block == v->block, "a node has the wrong block");
    require(v, op_has(node->op, ENDS) == (node == v->block->end), "an end is out of place");
    require(v, node->op != IR_PHI && !op_has(node->op, FLOATS), "a phi or a constant is among the nodes");
    require(v, node->op != IR_POLL || node == block_poll(v->block), "a poll is not first");
    bool needs_state = op_has(node->op, COLLECTS) || node->op == IR_GUARD || node->op == IR_TRAP || node->checks_null;
    require(v, node->state || !needs_state, "a state is missing");
    for (uint32_t i = 0; i < node->input_count; i++) {
        check_use(v, &node->inputs[i]);
        require(v, node->inputs[i]->op != IR_REMOVED, "a removed object is an input");
    }
    require(v, node->op != IR_SELECT || !type_is_vector(node->type), "a vector is selected");
    if (op_is_plain_operator(node->op))
        for (uint32_t i = 0; i < node->input_count; i++)
            require(v, node->inputs[i]->type == node->type, "an operand has the wrong type");
    v->g->visit++;
    state_visit(v->g, node->state, check_use, v);
    v->defined[node->id] = true;
}

static void check_edge(Verifier *v, const Block *to) {
    uint32_t index = 0;
    while (index < to->predecessors.count && to->predecessors.items[index] != v->block) index++;
    require(v, index < to->predecessors.count, "an edge is known at one end only");
    require(v, v->block->successors.count == 1 || to->predecessors.count == 1, "an edge is critical");
    FOR_EACH (phi, to->phis) {
        require(v, phi->input_count == to->predecessors.count, "a successor's phi has the wrong number of inputs");
        if (v->fault) return;
        check_use(v, &phi->inputs[index]);
        require(v, phi->inputs[index]->type == phi->type, "a phi's input has the wrong type");
    }
}

const char *graph_verify(Graph *g) {
    Verifier v = {.g = g, .defined = ARENA_ARRAY(g->arena, bool, g->node_count)};
    FOR_EACH (block, g->blocks) {
        v.block = block;
        FOR_EACH (phi, block->phis) v.defined[phi->id] = true;
        FOR_EACH (node, block->nodes) check_node(&v, node);
        check_node(&v, block->end);
        FOR_EACH (successor, block->successors) check_edge(&v, successor);
    }
    return v.fault;
}
