/* Removes a store if a later one in its block overwrites it before anything can look. That leaves an unrolled loop one
 * store of a field for all its turns. */
#include "jit/passes/known_memory.h"
#include "jit/passes/passes.h"

#define MOST_PENDING 16

typedef struct {
    const Node *stores[MOST_PENDING]; /* Later in the block. */
    uint32_t count;
} Pending;

static bool is_overwritten(const Pending *pending, const Node *store) {
    for (uint32_t i = 0; i < pending->count; i++)
        if (accesses_are_to_same_place(pending->stores[i], store)) return true;
    return false;
}

static void forget_those_read_by(Pending *pending, const Node *load) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < pending->count; i++)
        if (!accesses_may_overlap(pending->stores[i], load)) pending->stores[kept++] = pending->stores[i];
    pending->count = kept;
}

static bool is_dead(Pending *pending, const Node *node) {
    if (op_has(node->op, PURE) || node->op == IR_REFINE) return false;
    if ((node->op != IR_LOAD && node->op != IR_STORE) || node->state || node->access.alias == ALIAS_UNKNOWN)
        pending->count = 0;
    else if (node->op == IR_LOAD)
        forget_those_read_by(pending, node);
    else if (!node->initializes && is_overwritten(pending, node))
        return true;
    else if (pending->count < MOST_PENDING)
        pending->stores[pending->count++] = node;
    return false;
}

void remove_dead_stores(Graph *g) {
    FOR_EACH (block, g->blocks) {
        Pending pending;
        pending.count = 0;
        Nodes *nodes = &block->nodes;
        uint32_t first_kept = nodes->count;
        for (uint32_t i = nodes->count; i--;)
            if (!is_dead(&pending, nodes->items[i])) nodes->items[--first_kept] = nodes->items[i];
        if (first_kept)
            *nodes = (Nodes){nodes->items + first_kept, nodes->count - first_kept, nodes->capacity - first_kept};
    }
}
