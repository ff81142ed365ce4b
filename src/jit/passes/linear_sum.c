#include "jit/passes/linear_sum.h"

#include "jit/fold.h"
#include "jit/passes/loops.h"

#define DEEPEST_OPERATION 8

static bool add_term(LinearSum *sum, Node *value, int64_t factor) {
    uint32_t i = 0;
    while (i < sum->count && sum->terms[i].value != value) i++;
    if (i == MOST_TERMS) return false;
    if (i == sum->count) sum->count++;
    sum->terms[i].value = value;
    sum->terms[i].factor += factor;
    return true;
}

/* An int operation is part of a sum of longs only if it cannot wrap. */
static bool is_exact(const LinearSum *sum, const Node *value) {
    return value->type == sum->type || cannot_overflow(value->op, value->inputs[0], value->inputs[1]);
}

static bool add_value(LinearSum *sum, Node *value, int64_t factor, int depth) {
    value = node_origin(value);
    if (is_constant(value)) {
        sum->constant += factor * value->bits;
        return true;
    }
    if (value->op == IR_CONVERT && value->type == TYPE_LONG && value->inputs[0]->type == TYPE_INT)
        return add_value(sum, value->inputs[0], factor, depth);
    bool scales = (value->op == IR_SHL || value->op == IR_MUL) && is_constant(value->inputs[1]);
    if (depth == DEEPEST_OPERATION || !(scales || value->op == IR_ADD || value->op == IR_SUB) || !is_exact(sum, value))
        return add_term(sum, value, factor);
    Node *a = value->inputs[0], *b = value->inputs[1];
    if (value->op == IR_MUL) return add_value(sum, a, factor * b->bits, depth + 1);
    if (value->op == IR_SHL)
        return add_value(sum, a, (int64_t)((uint64_t)factor << (b->bits & (value->type == TYPE_INT ? 31 : 63))),
                         depth + 1);
    return add_value(sum, a, factor, depth + 1) && add_value(sum, b, value->op == IR_ADD ? factor : -factor, depth + 1);
}

LinearSum linear_sum(Node *value) {
    LinearSum sum = {.type = value->type};
    if (add_value(&sum, value, 1, 0)) return sum;
    return (LinearSum){.type = value->type, .count = 1, .terms = {{node_origin(value), 1}}};
}

bool sums_have_same_terms(const LinearSum *a, const LinearSum *b) {
    uint32_t shared = 0;
    for (uint32_t i = 0; i < a->count; i++)
        for (uint32_t j = 0; j < b->count; j++)
            shared += a->terms[i].value == b->terms[j].value && a->terms[i].factor == b->terms[j].factor;
    return a->type == b->type && a->count == b->count && shared == a->count;
}

bool sum_step(const LinearSum *sum, const Loop *loop, int64_t *step) {
    *step = 0;
    for (uint32_t i = 0; i < sum->count; i++) {
        Node *value = sum->terms[i].value;
        if (loop_is_invariant(loop, value)) continue;
        if (value->op != IR_PHI || value->block != loop->header || !phi_step(value)) return false;
        *step += sum->terms[i].factor * phi_step(value);
    }
    return sum->type == TYPE_INT;
}

Node *sum_on_entry(Graph *g, const LinearSum *sum, const Loop *loop) {
    Block *preheader = loop_preheader(loop);
    Node *total = constant_int(g, (int32_t)sum->constant);
    for (uint32_t i = 0; i < sum->count; i++) {
        Node *value = sum->terms[i].value, *factor = constant_int(g, (int32_t)sum->terms[i].factor);
        if (!loop_is_invariant(loop, value)) value = value->inputs[0];
        value = block_add_folded(g, preheader, NODE(g, IR_MUL, TYPE_INT, value, factor));
        total = block_add_folded(g, preheader, NODE(g, IR_ADD, TYPE_INT, value, total));
    }
    return total;
}
