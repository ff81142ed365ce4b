/* Turns a branch that only chooses between cheap values into a conditional move, if the processor would often guess
 * it wrong. */
#include "jit/fold.h"
#include "jit/passes/passes.h"

#define LEAST_PROBABILITY 0.15f
#define MOST_COST 6 /* In operations and conditional moves. */
#define NEARLY_EVEN 0.3f
#define MOST_COST_IF_EVEN 8

static bool is_number(Type type) { return type == TYPE_INT || type == TYPE_LONG; }

static bool is_cheap(const Node *node) {
    if (node->op == IR_DIV || node->op == IR_REM || !is_number(node->type)) return false;
    bool is_cast = node->op == IR_NARROW || (node->op == IR_CONVERT && is_number(node->inputs[0]->type));
    return op_is_plain_operator(node->op) || op_is_shift(node->op) || node->op == IR_ROTATE || is_cast;
}

static bool add_cost(const Block *side, int *cost) {
    FOR_EACH (node, side->nodes) {
        if (node->op == IR_REFINE) continue;
        bool is_choice = node->op == IR_SELECT && node->test <= TEST_BELOW && is_number(node->type);
        if (!is_choice && !is_cheap(node)) return false;
        *cost += is_choice ? 2 : 1;
    }
    return side->end->op == IR_GOTO;
}

/* Returns, by id, the phis whose values become the keys of switches, as the next state of a state machine does. The
 * processor guesses a switch by the branches before it. A conditional move would hide such a branch, and leave the
 * wrong guess to the switch, where it is found out later. */
static const bool *find_switch_keys(Graph *g) {
    bool *is_key = ARENA_ARRAY(g->arena, bool, g->node_count);
    VECTOR(Node *) pending = {0};
    FOR_EACH (block, g->flow)
        if (block->end->op == IR_SWITCH) VECTOR_PUSH_IN(g->arena, &pending, block->end->inputs[0]);
    while (pending.count) {
        const Node *node = node_current(pending.items[--pending.count]);
        if (node->op != IR_PHI || is_key[node->id]) continue;
        is_key[node->id] = true;
        for (uint32_t i = 0; i < node->input_count; i++) VECTOR_PUSH_IN(g->arena, &pending, node->inputs[i]);
    }
    return is_key;
}

static bool is_worth_converting(const Block *block, const bool *is_switch_key) {
    const Block *yes = block->successors.items[0], *no = block->successors.items[1];
    int cost = 0;
    if (!add_cost(yes, &cost) || !add_cost(no, &cost)) return false;
    const Block *merge = yes->successors.items[0];
    if (merge != no->successors.items[0]) return false;
    uint32_t from_yes = block_predecessor_index(merge, yes), from_no = block_predecessor_index(merge, no);
    FOR_EACH (phi, merge->phis) {
        if (phi->inputs[from_yes] == phi->inputs[from_no]) continue;
        if (is_switch_key[phi->id]) return false;
        if (!is_number(phi->type) && phi->type != TYPE_REF) return false;
        cost++;
    }
    float rarer = MIN(yes->frequency, no->frequency);
    if (rarer >= NEARLY_EVEN * block->frequency) return cost <= MOST_COST_IF_EVEN;
    return cost <= (rarer >= LEAST_PROBABILITY * block->frequency ? MOST_COST : 0);
}

/* What the branch had shown no longer holds. */
static void move_nodes(Graph *g, Block *side, Block *block) {
    FOR_EACH (node, side->nodes) {
        node_resolve_inputs(node);
        if (node->op == IR_REFINE) {
            node->replacement = node->inputs[0];
            continue;
        }
        node->stamp = stamp_from_inputs(node);
        block_append(g, block, node);
    }
    side->nodes.count = 0;
}

/* The sides may meet other paths where they merge, as they do at the end of a loop's body. */
static bool convert(Graph *g, Block *block, const bool *is_switch_key) {
    Node *branch = block->end;
    if (branch->op != IR_IF || branch->test > TEST_BELOW || !is_worth_converting(block, is_switch_key)) return false;
    Block *yes = block->successors.items[0], *no = block->successors.items[1], *merge = yes->successors.items[0];
    move_nodes(g, yes, block);
    move_nodes(g, no, block);
    uint32_t from_yes = block_predecessor_index(merge, yes), from_no = block_predecessor_index(merge, no);
    FOR_EACH (phi, merge->phis) {
        Node *if_true = node_current(phi->inputs[from_yes]), *if_false = node_current(phi->inputs[from_no]);
        if (if_true == if_false) continue;
        Node *select = node_with_test(g, IR_SELECT, phi->type, node_test(branch), if_true, if_false);
        select->stamp = phi->stamp;
        phi->inputs[from_yes] = select;
        block_append(g, block, select);
    }
    block_keep_successor(g, block, 0);
    return true;
}

/* A second round takes the outer branch of `a && b`. */
void select_values(Graph *g) {
    for (int round = 0; round < 2; round++) {
        const bool *is_switch_key = find_switch_keys(g);
        bool has_converted = false;
        FOR_EACH (block, g->flow) has_converted |= convert(g, block, is_switch_key);
        if (!has_converted) return;
        graph_order(g);
        simplify_flow(g);
    }
}
