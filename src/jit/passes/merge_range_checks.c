/* Of the range checks of a[i], a[i + 1], a[i + 2] and so on in one block, only those of the lowest and the highest
 * index are made, in the place of the first. If one fails, the interpreter finds out which access was wrong. */
#include "jit/fold.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define LEAST_CHECKS 3
#define FARTHEST_NODE 200
#define LARGEST_ADDEND (1 << 20)

typedef struct {
    Node *base; /* NULL for a constant index. */
    int64_t addend;
} Index;

static bool is_range_check(const Node *node, Index *index) {
    if (node->op != IR_GUARD || node->test != TEST_BELOW || node->negated || node->type != TYPE_INT ||
        node->inputs[0]->type != TYPE_INT || node->inputs[1]->stamp.min < 0)
        return false;
    index->base = without_addend(node->inputs[0], &index->addend);
    return index->addend > -LARGEST_ADDEND && index->addend < LARGEST_ADDEND;
}

static void add_check(Graph *g, Block *block, const Node *first, Node *base, int64_t addend) {
    Node *guard = node_copy(g, first);
    guard->inputs[0] = base ? block_add_constant(g, block, base, addend) : constant_int(g, (int32_t)addend);
    guard_drop_value(guard);
    block_append(g, block, guard);
}

/* `nodes` start with the first check. */
static void merge_checks(Graph *g, Block *block, Node **nodes, uint32_t count, Index own) {
    Node *checks[FARTHEST_NODE];
    uint32_t check_count = 0;
    int64_t lowest = own.addend, highest = own.addend;
    for (uint32_t i = 0; i < MIN(count, FARTHEST_NODE) && !op_has(nodes[i]->op, CLOBBERS); i++) {
        Index index;
        if (!is_range_check(nodes[i], &index) || index.base != own.base ||
            !node_same_value(nodes[i]->inputs[1], nodes[0]->inputs[1]))
            continue;
        checks[check_count++] = nodes[i];
        lowest = MIN(lowest, index.addend);
        highest = MAX(highest, index.addend);
    }
    if (check_count < LEAST_CHECKS) return;
    if (own.base || lowest < 0) add_check(g, block, nodes[0], own.base, lowest);
    add_check(g, block, nodes[0], own.base, highest);
    while (check_count--) guard_to_refinement(checks[check_count]);
}

static uint32_t count_checks(const Block *block) {
    uint32_t count = 0;
    FOR_EACH (node, block->nodes) count += node->op == IR_GUARD && node->test == TEST_BELOW;
    return count;
}

void merge_range_checks(Graph *g) {
    FOR_EACH (block, g->blocks) {
        if (count_checks(block) < LEAST_CHECKS) continue;
        Nodes nodes = block->nodes;
        block->nodes = (Nodes){0};
        FOR_EACH (node, nodes) {
            Index index;
            /* After a trap for this reason, the first access is compiled with a branch and not a guard. */
            if (is_range_check(node, &index) && node->reason == TRAP_RANGE_CHECK)
                merge_checks(g, block, nodes.items + node_index, nodes.count - node_index, index);
            block_append(g, block, node);
        }
    }
}
