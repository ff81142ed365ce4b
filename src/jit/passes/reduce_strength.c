/* Cheaper forms of division by a constant. Unlike the rules of fold.c, these make new nodes, or depend on the tests
 * that lead to the division.
 *
 *   x % 8 == 0                    becomes  (x & 7) == 0
 *   x / 8, where that has held,   becomes  x >> 3
 *   x % 10, beside x / 10,        becomes  x - x / 10 * 10
 *   x / 10, where x > 0 has held, needs no correction for its sign. */
#include "jit/passes/facts.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define FARTHEST_TEST 4 /* In blocks. */

typedef struct {
    Graph *g;
    Facts facts;
    Block *block;
    Nodes quotients;
    bool has_changed;
} Reducer;

static bool divides_by_constant(const Node *node) {
    return (node->op == IR_DIV || node->op == IR_REM) && !type_is_float(node->type) && is_constant(node->inputs[1]) &&
           node->inputs[1]->bits > 1;
}
static bool divides_by_power_of_two(const Node *node) {
    return divides_by_constant(node) && __builtin_popcountll((uint64_t)node->inputs[1]->bits) == 1;
}

static Node *add(Reducer *r, Op op, Node *a, Node *b) {
    r->has_changed = true;
    return block_add_folded(r->g, r->block, NODE(r->g, op, a->type, a, b));
}

static void reduce_test(Reducer *r, Node *node) {
    if (!node_has_test(node) || node->test != TEST_EQ || !is_constant_equal(node->inputs[1], 0)) return;
    const Node *rest = node_current(node->inputs[0]);
    if (rest->op == IR_REM && divides_by_power_of_two(rest))
        node->inputs[0] = add(r, IR_AND, rest->inputs[0], constant(r->g, rest->type, rest->inputs[1]->bits - 1));
}

static bool leaves_no_remainder(const Node *quotient) {
    const Block *block = quotient->block;
    for (int i = 0; i < FARTHEST_TEST && block->dominator; i++, block = block->dominator) {
        Test test;
        if (!block_entry_test(block, &test) || test.kind != TEST_EQ || test.negated || !is_constant_equal(test.b, 0))
            continue;
        if (test.a->op == IR_AND && node_same_value(test.a->inputs[0], quotient->inputs[0]) &&
            is_constant_equal(test.a->inputs[1], quotient->inputs[1]->bits - 1))
            return true;
    }
    return false;
}

static bool has_quotient_nearby(const Reducer *r, const Node *rest) {
    FOR_EACH (quotient, r->quotients)
        if (node_same_value(quotient->inputs[0], rest->inputs[0]) &&
            quotient->inputs[1]->bits == rest->inputs[1]->bits &&
            (block_dominates(quotient->block, rest->block) || block_dominates(rest->block, quotient->block)))
            return true;
    return false;
}

static Node *refined(Reducer *r, Node *value, Stamp stamp) {
    if (value->type != TYPE_INT) return value;
    Node *refinement = NODE(r->g, IR_REFINE, TYPE_INT, value);
    refinement->stamp = stamp;
    block_append(r->g, r->block, refinement);
    r->has_changed = true;
    return refinement;
}

static void reduce_division(Reducer *r, Node *node) {
    Node *divisor = node->inputs[1];
    Stamp known = facts_stamp(&r->facts, node->inputs[0]);
    if (node->type == TYPE_INT && known.min >= 0 && node->inputs[0]->stamp.min < 0)
        node->inputs[0] = refined(r, node->inputs[0], known);
    Node *dividend = node->inputs[0];
    if (divides_by_power_of_two(node)) {
        if (node->op == IR_DIV && leaves_no_remainder(node))
            node->replacement = add(r, IR_SHR, dividend, constant_int(r->g, __builtin_ctzll((uint64_t)divisor->bits)));
    } else if (node->op == IR_REM && has_quotient_nearby(r, node)) {
        Node *rest = add(r, IR_SUB, dividend, add(r, IR_MUL, add(r, IR_DIV, dividend, divisor), divisor));
        node->replacement = refined(r, rest, node->type == TYPE_INT ? stamp_of_arithmetic(node) : node->stamp);
    }
}

static void reduce_in(Reducer *r, Block *block) {
    Nodes nodes = block->nodes;
    r->block = block;
    block->nodes = (Nodes){0};
    facts_enter(&r->facts, block);
    FOR_EACH (node, nodes) {
        reduce_test(r, node);
        if (divides_by_constant(node)) reduce_division(r, node);
        if (node->op == IR_GUARD) facts_add(&r->facts, node_test(node), node);
        block_append(r->g, block, node);
    }
    reduce_test(r, block->end);
}

void reduce_strength(Graph *g) {
    Reducer r = {.g = g};
    bool has_division = false;
    FOR_EACH (block, g->blocks)
        FOR_EACH (node, block->nodes) {
            if (block->is_cold || !divides_by_constant(node)) continue;
            has_division = true;
            if (node->op == IR_DIV) VECTOR_PUSH_IN(g->arena, &r.quotients, node);
        }
    if (!has_division) return;
    r.facts = facts_new(g);
    Blocks walk = dominator_walk(g);
    FOR_EACH (block, walk) reduce_in(&r, block);
    if (!r.has_changed) return;
    graph_resolve(g);
    number_values(g);
}
