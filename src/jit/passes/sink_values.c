/* Moves arithmetic down to where its value is needed, if that runs less often: onto one side of a branch, or out of a
 * loop. Only a node that keeps no more values alive by it moves. */
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define MOST_SHARE 0.7f

typedef struct {
    Block **needed_in; /* By id: the nearest block that dominates all the uses seen so far. */
    Block *block;      /* Of the current user. */
} Sinker;

static void note_use(void *context, Node **value) {
    Sinker *s = context;
    if (op_has((*value)->op, FLOATS)) return;
    Block **common = &s->needed_in[(*value)->id];
    if (!*common) *common = s->block;
    while (!block_dominates(*common, s->block)) *common = (*common)->dominator;
}

static void note_uses_by(Graph *g, Sinker *s, Node *node, Block *block) {
    if (s->block != block) g->visit++;
    s->block = block;
    for (uint32_t i = 0; i < node->input_count; i++) note_use(s, &node->inputs[i]);
    state_visit(g, node->state, note_use, s);
}

static bool can_sink(const Node *node) {
    if (node->op == IR_REFINE) return true;
    bool is_arithmetic = op_is_plain_operator(node->op) || op_is_shift(node->op) || node->op == IR_CONVERT;
    return is_arithmetic && (node->input_count == 1 || is_constant(node->inputs[1]));
}

static Block *rarest_place(const Node *node, Block *needed_in) {
    Block *best = node->block;
    for (Block *block = needed_in; block != node->block; block = block->dominator) {
        bool enters_no_loop = !block->loop || loop_contains(block->loop, node->block);
        if (enters_no_loop && !block_poll(block) && block->frequency < MOST_SHARE * best->frequency) best = block;
    }
    return best;
}

static void prepend(Graph *g, Block *block, Node *node) {
    block_append(g, block, node);
    Node **items = block->nodes.items;
    for (uint32_t i = block->nodes.count - 1; i && items[i - 1]->op != IR_EXCEPTION; i--) {
        items[i] = items[i - 1];
        items[i - 1] = node;
    }
}

/* Backwards, so that each node comes after its users. */
static void sink_from(Graph *g, Sinker *s, Block *block) {
    note_uses_by(g, s, block->end, block);
    FOR_EACH (successor, block->successors) {
        uint32_t edge = successor->phis.count ? block_predecessor_index(successor, block) : 0;
        FOR_EACH (phi, successor->phis) note_use(s, &phi->inputs[edge]);
    }
    for (uint32_t i = block->nodes.count; i--;) {
        Node *node = block->nodes.items[i];
        Block *needed_in = s->needed_in[node->id];
        Block *place = needed_in && can_sink(node) ? rarest_place(node, needed_in) : block;
        if (place != block) prepend(g, place, node);
        note_uses_by(g, s, node, place);
    }
    uint32_t kept = 0;
    FOR_EACH (node, block->nodes)
        if (node->block == block) block->nodes.items[kept++] = node;
    block->nodes.count = kept;
}

void sink_values(Graph *g) {
    if (!g->loops.count) return;
    remove_dead_code(g);
    Sinker s = {.needed_in = ARENA_ARRAY(g->arena, Block *, g->node_count)};
    for (uint32_t i = g->blocks.count; i--;) sink_from(g, &s, g->blocks.items[i]);
}
