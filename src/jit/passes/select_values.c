/* Turns a branch that only chooses between cheap values into a conditional move, if the processor would often guess
 * it wrong. */
#include "jit/fold.h"
#include "jit/passes/passes.h"

#define LEAST_PROBABILITY 0.15f
#define MOST_NODES 2 /* On each side. */
#define MOST_PHIS 2

static bool is_cheap_side(const Block *side) {
    if (side->end->op != IR_GOTO || side->nodes.count > MOST_NODES) return false;
    FOR_EACH (node, side->nodes) {
        bool is_simple = op_is_plain_operator(node->op) || op_is_shift(node->op) || node->op == IR_ROTATE;
        if (!is_simple || node->op == IR_DIV || node->op == IR_REM || type_is_float(node->type)) return false;
    }
    return true;
}

static bool has_cheap_phis(const Block *merge) {
    FOR_EACH (phi, merge->phis)
        if (type_is_float(phi->type) || type_is_vector(phi->type)) return false;
    return merge->phis.count <= MOST_PHIS;
}

static bool convert(Graph *g, Block *block) {
    Node *branch = block->end;
    if (branch->op != IR_IF || branch->test > TEST_BELOW) return false;
    Block *yes = block->successors.items[0], *no = block->successors.items[1];
    if (!is_cheap_side(yes) || !is_cheap_side(no)) return false;
    Block *merge = yes->successors.items[0];
    if (merge != no->successors.items[0] || merge->predecessors.count != 2 || block_poll(merge) ||
        !has_cheap_phis(merge))
        return false;
    if (merge->phis.count && MIN(yes->frequency, no->frequency) < LEAST_PROBABILITY * block->frequency) return false;

    FOR_EACH (side, block->successors) {
        FOR_EACH (node, side->nodes) {
            node->stamp = stamp_from_inputs(node);
            block_append(g, block, node);
        }
        side->nodes.count = 0;
    }
    uint32_t from_yes = block_predecessor_index(merge, yes);
    FOR_EACH (phi, merge->phis) {
        Node *select =
            node_with_test(g, IR_SELECT, phi->type, node_test(branch), phi->inputs[from_yes], phi->inputs[!from_yes]);
        select->stamp = phi->stamp;
        phi->replacement = select;
        block_append(g, block, select);
    }
    block_keep_successor(g, block, 0);
    return true;
}

void select_values(Graph *g) {
    bool has_converted = false;
    FOR_EACH (block, g->flow) has_converted |= convert(g, block);
    if (!has_converted) return;
    graph_order(g);
    simplify_flow(g);
}
