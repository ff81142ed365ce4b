/* Removes phis that have only one value, and joins blocks that always follow each other. */
#include "jit/passes/passes.h"

Node *phi_single_value(Node *phi) {
    Node *single = NULL;
    for (uint32_t i = 0; i < phi->input_count; i++) {
        Node *input = node_current(phi->inputs[i]);
        if (input == single || node_origin(input) == phi) continue;
        if (single && !node_same_value(single, input)) return NULL;
        single = single ? node_origin(input) : input;
    }
    return single;
}

static bool remove_phis(Graph *g) {
    bool has_removed = false;
    FOR_EACH (block, g->flow)
        FOR_EACH (phi, block->phis) {
            if (phi->replacement) continue;
            phi->replacement = phi_single_value(phi);
            has_removed |= phi->replacement != NULL;
        }
    return has_removed;
}

static bool can_absorb_successor(const Graph *g, const Block *block) {
    const Block *next = block->end && block->end->op == IR_GOTO ? block->successors.items[0] : NULL;
    return next && next->predecessors.count == 1 && !(g->is_irreducible && block_poll(next));
}

static void absorb_successor(Graph *g, Block *block) {
    Block *next = block->successors.items[0];
    FOR_EACH (node, next->nodes)
        if (node->op != IR_POLL) block_append(g, block, node); /* Its loop is gone. */
    block_set_end(block, next->end);
    block->successors = next->successors;
    FOR_EACH (successor, block->successors)
        successor->predecessors.items[block_predecessor_index(successor, next)] = block;
    next->end = NULL;
}

void simplify_flow(Graph *g) {
    while (remove_phis(g)) continue;
    graph_resolve(g);
    bool has_joined = false;
    FOR_EACH (block, g->flow)
        for (; can_absorb_successor(g, block); has_joined = true) absorb_successor(g, block);
    if (has_joined) graph_order(g);
}
