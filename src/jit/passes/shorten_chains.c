/* In an unrolled sum or polynomial hash, each turn waits for the one before. This takes the phi out of that chain:
 *
 *   ((h * 31 + a) * 31 + b) * 31 + c    becomes    h * 29791 + ((a * 31 + b) * 31 + c)
 *
 * The part in brackets can then be computed while the round before is still under way. */
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "jit/uses.h"

#define LEAST_LINKS 3

static bool is_scaling(const Node *node) {
    return (node->op == IR_MUL || node->op == IR_SHL) && is_constant(node->inputs[1]);
}

/* The operations from the phi to its next value, each of which is the only user of the one before. Empty if they are
 * not all additions and scalings, or all the same bitwise operation. */
static Nodes find_chain(Graph *g, const Uses *uses, Node *phi) {
    Nodes chain = {0};
    for (Node *value = phi; value != phi->inputs[1];) {
        UseList list = uses_of(uses, value);
        if (list.count != 1 || list.items[0].input == USE_IN_STATE) return (Nodes){0};
        value = list.items[0].user;
        if (value->block != phi->block) return (Nodes){0};
        Op op = is_scaling(value) ? IR_ADD : value->op;
        Op first = !chain.count ? op : is_scaling(chain.items[0]) ? IR_ADD : chain.items[0]->op;
        if (op != first || (op != IR_ADD && op != IR_XOR && op != IR_OR && op != IR_AND)) return (Nodes){0};
        VECTOR_PUSH_IN(g->arena, &chain, value);
    }
    return chain;
}

static void shorten(Graph *g, Block *block, Node *phi, Nodes chain) {
    Node *previous = phi, *scaled = constant(g, phi->type, 1), *rest = NULL;
    Op op = IR_ADD;
    FOR_EACH (link, chain) {
        Node *operand = link->inputs[link->inputs[0] == previous];
        previous = link;
        if (is_scaling(link))
            scaled = block_add_folded(g, block, NODE(g, link->op, phi->type, scaled, operand));
        else
            op = link->op;
        if (rest || !is_scaling(link))
            rest = rest ? block_add_folded(g, block, NODE(g, link->op, phi->type, rest, operand)) : operand;
    }
    scaled = block_add_folded(g, block, NODE(g, IR_MUL, phi->type, phi, scaled));
    previous->replacement = rest ? block_add_folded(g, block, NODE(g, op, phi->type, scaled, rest)) : scaled;
}

/* Whether the node is used only by phis, so that it may be replaced by one at its block's end. */
static bool is_used_last(const Uses *uses, const Node *node) {
    UseList list = uses_of(uses, node);
    FOR_EACH (use, list)
        if (use.user->op != IR_PHI) return false;
    return true;
}

/* value * factor + addend, in the bits that `mask` keeps. */
typedef struct {
    Node *value;
    int64_t factor, addend, mask;
} Affine;

static Node *operand_beside(Node *node, Op op, int64_t *bits) {
    if (node->op != op || !is_constant(node->inputs[1])) return node;
    *bits = node->inputs[1]->bits;
    return node_current(node->inputs[0]);
}

static bool is_affine(Node *node, Affine *form) {
    *form = (Affine){.mask = -1};
    Node *sum = operand_beside(node, IR_AND, &form->mask), *product = operand_beside(sum, IR_ADD, &form->addend);
    form->value = operand_beside(product, IR_MUL, &form->factor);
    return form->factor && form->addend && !(form->mask & (form->mask + 1));
}

/* The steps of a linear congruential generator are each taken straight from the first seed. */
static bool leap(Graph *g, Block *block, Node *node) {
    Affine outer, inner;
    if ((node->type != TYPE_INT && node->type != TYPE_LONG) || !is_affine(node, &outer) ||
        outer.value->block != block || !is_affine(outer.value, &inner) || inner.mask != outer.mask)
        return false;
    Node *factor = constant(g, node->type, inner.factor * outer.factor);
    Node *value = block_add_folded(g, block, NODE(g, IR_MUL, node->type, inner.value, factor));
    value = block_add_constant(g, block, value, inner.addend * outer.factor + outer.addend);
    node->replacement =
        block_add_folded(g, block, NODE(g, IR_AND, node->type, value, constant(g, node->type, outer.mask)));
    return true;
}

static bool leap_in(Graph *g, Block *block) {
    Nodes nodes = block->nodes;
    block->nodes = (Nodes){0};
    bool has_leapt = false;
    FOR_EACH (node, nodes) {
        has_leapt |= leap(g, block, node);
        block_append(g, block, node);
    }
    return has_leapt;
}

/* As unrolling leaves a body without branches. */
static bool is_straight(const Loop *loop) {
    return loop->blocks.count == 2 && !block_poll(loop->header) && loop->header->phis.count > 1;
}

void shorten_chains(Graph *g) {
    bool has_shortened = false;
    Blocks blocks = {0};
    FOR_EACH (loop, g->loops) {
        if (!is_straight(loop)) continue;
        has_shortened |= leap_in(g, loop->header);
        FOR_EACH (block, loop->blocks) VECTOR_PUSH_IN(g->arena, &blocks, block);
    }
    if (!blocks.count) return;
    if (has_shortened) {
        graph_resolve(g);
        remove_dead_code(g);
    }
    Uses uses = uses_find(g, blocks, INPUTS_AND_STATES);
    FOR_EACH (loop, g->loops) {
        if (!is_straight(loop)) continue;
        FOR_EACH (phi, loop->header->phis) {
            Nodes chain = phi->type == TYPE_INT || phi->type == TYPE_LONG ? find_chain(g, &uses, phi) : (Nodes){0};
            if (chain.count < LEAST_LINKS || !is_used_last(&uses, phi->inputs[1])) continue;
            shorten(g, loop->header, phi, chain);
            has_shortened = true;
        }
    }
    if (has_shortened) graph_resolve(g);
}
