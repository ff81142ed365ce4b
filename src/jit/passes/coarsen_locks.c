/* Lock coarsening: a monitor that is left and at once entered again stays held. The memory model lets any access move
 * into a synchronized region. But nothing in between may have a state, since deoptimization would then find a monitor
 * held that the interpreter has left. Only straight code is joined, so other threads wait for a bounded time. */
#include "jit/passes/passes.h"

static bool may_join_region(const Node *node) {
    return !node->state && !node->checks_null && !(op_effects[node->op] & (CLOBBERS | COLLECTS)) &&
           node->op != IR_CALL_LEAF;
}

/* The place among the block's first `count` nodes of the exit that `enter` would undo, or `count`. */
static uint32_t find_exit(const Block *block, uint32_t count, Node *enter) {
    for (uint32_t i = count; i--;) {
        Node *node = block->nodes.items[i];
        if (node->op == IR_MONITOR_EXIT && node_same_value(node->inputs[0], enter->inputs[0])) return i;
        if (!may_join_region(node)) break;
    }
    return count;
}

static void coarsen_in(Block *block) {
    Node **nodes = block->nodes.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < block->nodes.count; i++) {
        uint32_t exit = nodes[i]->op == IR_MONITOR_ENTER ? find_exit(block, kept, nodes[i]) : kept;
        if (exit == kept) {
            nodes[kept++] = nodes[i];
            continue;
        }
        for (kept--; exit < kept; exit++) nodes[exit] = nodes[exit + 1];
    }
    block->nodes.count = kept;
}

void coarsen_locks(Graph *g) {
    FOR_EACH (block, g->blocks) coarsen_in(block);
}
