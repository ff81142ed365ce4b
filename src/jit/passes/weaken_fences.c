/* The fence after a volatile store only keeps later volatile loads from overtaking it. It costs as much as an atomic
 * update, and is not needed in two cases:
 *
 * - Another fence or an atomic update comes before any such load, on every path.
 * - The object is new, and no other thread can see it yet.
 *
 * Deoptimization has a fence of its own, so a trap counts as one. */
#include "jit/passes/passes.h"

#define MOST_PRIVATE_OBJECTS 8

static bool is_fence(const Node *node, Fence fence) { return node->op == IR_FENCE && node->bits == fence; }

static bool is_atomic(const Node *node) {
    return node->op == IR_COMPARE_EXCHANGE || node->op == IR_EXCHANGE || node->op == IR_FETCH_ADD;
}

static bool orders_everything(const Node *node) {
    return is_atomic(node) || is_fence(node, FENCE_FULL) || is_fence(node, FENCE_AFTER_STORE);
}

static bool is_monitor(const Node *node) { return node->op == IR_MONITOR_ENTER || node->op == IR_MONITOR_EXIT; }

/* A volatile load is followed by a fence for the compiler, which clobbers. A leaf function may read the clock. */
static bool may_observe_order(const Node *node) {
    return (op_has(node->op, CLOBBERS) && !is_monitor(node)) || node->op == IR_CALL_LEAF || node->op == IR_POLL;
}

/* The latest objects that this block has made, and has used only to reach their fields. */
typedef struct {
    const Node *items[MOST_PRIVATE_OBJECTS];
    uint32_t made;
} PrivateObjects;

static const Node **find_private(PrivateObjects *objects, Node *value) {
    const Node *origin = node_origin(value);
    for (uint32_t i = 0; origin->op == IR_NEW && i < MOST_PRIVATE_OBJECTS; i++)
        if (objects->items[i] == origin) return &objects->items[i];
    return NULL;
}

static void weaken_after_private_stores(const Block *block) {
    PrivateObjects objects = {0};
    bool follows_private_store = false;
    FOR_EACH (node, block->nodes) {
        if (follows_private_store && is_fence(node, FENCE_AFTER_STORE)) node->bits = FENCE_COMPILER;
        bool has_base = node->op == IR_LOAD || node->op == IR_STORE;
        for (uint32_t i = has_base; i < node->input_count; i++) {
            const Node **entry = find_private(&objects, node->inputs[i]);
            if (entry) *entry = NULL;
        }
        follows_private_store = node->op == IR_STORE && find_private(&objects, node->inputs[0]);
        if (node->op == IR_NEW) objects.items[objects.made++ % MOST_PRIVATE_OBJECTS] = node;
    }
}

static bool is_fenced_after(const Block *block, const bool *starts_fenced) {
    if (block->end->op == IR_TRAP) return true;
    FOR_EACH (successor, block->successors)
        if (!starts_fenced[successor->number]) return false;
    return block->successors.count != 0;
}

/* It goes backwards, so a loop's header has not been seen at its back edge, and counts as having no fence. */
void weaken_fences(Graph *g) {
    bool *starts_fenced = ARENA_ARRAY(g->arena, bool, g->blocks.count);
    for (uint32_t b = g->flow.count; b--;) {
        const Block *block = g->flow.items[b];
        weaken_after_private_stores(block);
        bool is_fenced = is_fenced_after(block, starts_fenced);
        for (uint32_t i = block->nodes.count; i--;) {
            Node *node = block->nodes.items[i];
            if (is_fenced && is_fence(node, FENCE_AFTER_STORE))
                node->bits = FENCE_COMPILER;
            else
                is_fenced = orders_everything(node) || (is_fenced && !may_observe_order(node));
        }
        starts_fenced[block->number] = is_fenced;
    }
}
