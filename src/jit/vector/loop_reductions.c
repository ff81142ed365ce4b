/* A reduction is a variable into which each turn puts something by one associative operation, and on which nothing else
 * depends. Each lane can then keep a value of its own until the end. */
#include "jit/vector/loop_plan.h"

#define COSTLY_OPERATIONS 6

bool find_choice(Node *node, Choice *choice) {
    if (node->op == IR_SELECT) {
        *choice = (Choice){node_test(node), node->inputs[2], node->inputs[3]};
        return true;
    }
    const Block *fork = node->op == IR_PHI && node->input_count == 2 ? node->block->dominator : NULL;
    if (!fork || fork->end->op != IR_IF) return false;
    Block *const *sides = fork->successors.items, *const *ends = node->block->predecessors.items;
    for (int i = 0; i < 2; i++) {
        *choice = (Choice){node_test(fork->end), node->inputs[i], node->inputs[!i]};
        if (block_dominates(sides[0], ends[i]) && block_dominates(sides[1], ends[!i])) return true;
    }
    return false;
}

bool is_extreme(Choice choice, VectorOp *op) {
    Test test = choice.test;
    bool takes_first = node_same_value(choice.yes, test.a) && node_same_value(choice.no, test.b);
    bool takes_second = node_same_value(choice.yes, test.b) && node_same_value(choice.no, test.a);
    *op = takes_first != test.negated ? LANES_MIN : LANES_MAX;
    return test.kind == TEST_LT && !type_is_float(test.a->type) && (takes_first || takes_second);
}

#define UNDECIDED LANES_OP_COUNT

static bool is_part_of(LoopPlan *plan, Reduction *reduction, Node *value);

/* Whether exactly one of the two carries the reduction so far, and the operation is the reduction's. */
static bool continues(LoopPlan *plan, Reduction *reduction, VectorOp op, Node *a, Node *b) {
    if (reduction->op != UNDECIDED && reduction->op != op) return false;
    reduction->op = op;
    bool is_first = variation_of(plan, a) == ACCUMULATED;
    return variation_of(plan, is_first ? b : a) != ACCUMULATED && is_part_of(plan, reduction, is_first ? a : b);
}

static bool is_new_part_of(LoopPlan *plan, Reduction *reduction, Node *node) {
    Node *const *in = node->inputs;
    Choice choice;
    VectorOp op;
    if (node->op == IR_LOAD || (node->op == IR_PHI && node->block == plan->loop->header))
        return node == reduction->variable.start;
    if (node->op == IR_MIN || node->op == IR_MAX)
        return continues(plan, reduction, node->op == IR_MIN ? LANES_MIN : LANES_MAX, in[0], in[1]);
    if (find_choice(node, &choice) && is_extreme(choice, &op))
        return lane_bits(reduction->lane) >= 32 && continues(plan, reduction, op, choice.yes, choice.no);
    if (node->op == IR_SELECT || node->op == IR_PHI) {
        for (uint32_t i = node->op == IR_SELECT ? 2 : 0; i < node->input_count; i++)
            if (!is_part_of(plan, reduction, in[i])) return false;
        return true;
    }
    if (type_is_float(node->type)) return false; /* Sums and products of floats depend on their order. */
    switch (node->op) {
    case IR_ADD: return continues(plan, reduction, LANES_ADD, in[0], in[1]);
    case IR_SUB: return variation_of(plan, in[0]) == ACCUMULATED && continues(plan, reduction, LANES_ADD, in[0], in[1]);
    case IR_MUL: return continues(plan, reduction, LANES_MUL, in[0], in[1]);
    case IR_AND: return continues(plan, reduction, LANES_AND, in[0], in[1]);
    case IR_OR: return continues(plan, reduction, LANES_OR, in[0], in[1]);
    case IR_XOR: return continues(plan, reduction, LANES_XOR, in[0], in[1]);
    default: return false;
    }
}

static bool is_part_of(LoopPlan *plan, Reduction *reduction, Node *value) {
    if (variation_of(plan, value) != ACCUMULATED) return false;
    NodePlan *own = plan_of(plan, value);
    if (!own->reduces && is_new_part_of(plan, reduction, node_origin(value))) own->reduces = reduction->variable.start;
    return own->reduces == reduction->variable.start;
}

/* Whether the turns do so much that the wait for a chain of additions is not what limits them. */
static bool is_costly(const LoopPlan *plan) {
    int operations = 0;
    FOR_EACH (block, plan->blocks)
        FOR_EACH (node, block->nodes) {
            if (!op_has(node->op, PURE) || variation_of(plan, node) != VARYING) continue;
            operations += node->op == IR_DIV || node->op == IR_SQRT ? COSTLY_OPERATIONS : 1;
        }
    return operations >= COSTLY_OPERATIONS;
}

static bool find_term(const LoopPlan *plan, Reduction *reduction, const Node *next) {
    if (next->op != IR_ADD && next->op != IR_MUL) return false;
    bool is_first = node_same_value(next->inputs[0], reduction->variable.start);
    reduction->op = next->op == IR_ADD ? LANES_ADD : LANES_MUL;
    reduction->term = next->inputs[is_first];
    return node_same_value(next->inputs[!is_first], reduction->variable.start) &&
           variation_of(plan, reduction->term) != ACCUMULATED && is_costly(plan);
}

static bool plan_reduction(LoopPlan *plan, Variable variable) {
    Node *next = node_origin(variable.next);
    Reduction reduction = {variable, UNDECIDED, "VIJFD"[next->type], NULL};
    if (next->op == IR_NARROW) {
        reduction.lane = integer_lane((char)next->bits);
        next = next->inputs[0];
    }
    bool is_associative = is_part_of(plan, &reduction, next) && reduction.op != UNDECIDED;
    if (!is_associative && !(type_is_float(next->type) && find_term(plan, &reduction, next))) return false;
    VECTOR_PUSH_IN(plan->g->arena, &plan->reductions, reduction);
    return true;
}

bool plan_reductions(LoopPlan *plan) {
    FOR_EACH (variable, plan->variables)
        if (variation_of(plan, variable.start) == ACCUMULATED && !plan_reduction(plan, variable)) return false;
    return true;
}
