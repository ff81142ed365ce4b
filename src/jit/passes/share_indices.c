/* Lets an access use the index of an earlier one, if the two differ by a constant, which then goes into its offset.
 * So the turns of an unrolled loop, and the neighbours in a stencil, compute one index between them.
 *
 * Both int indices are in range, so their difference has not wrapped. Offsets no longer tell what an access is to, so
 * only lowering may follow. */
#include "jit/passes/known_memory.h"
#include "jit/passes/linear_sum.h"
#include "jit/passes/passes.h"

#define REMEMBERED_INDICES 16
#define LARGEST_DISTANCE (1 << 16)

typedef struct {
    struct {
        const Block *block; /* Of the access. */
        Node *index;
        LinearSum sum;
    } recent[REMEMBERED_INDICES];
    uint32_t count;
} Indices;

static void share(Indices *known, Node *access) {
    Node *index = access->inputs[1];
    if (is_constant(node_origin(index)) || (index->type == TYPE_INT && !access_is_to_element(access))) return;
    LinearSum sum = linear_sum(index);
    /* An index that is checked has to be computed anyway. */
    for (uint32_t i = 0; index->op != IR_GUARD && i < MIN(known->count, REMEMBERED_INDICES); i++) {
        const __auto_type other = &known->recent[i];
        int64_t distance = sum.constant - other->sum.constant;
        if (other->block->loop != access->block->loop || !block_dominates(other->block, access->block) ||
            !sums_have_same_terms(&sum, &other->sum) || distance < -LARGEST_DISTANCE || distance > LARGEST_DISTANCE)
            continue;
        access->inputs[1] = other->index;
        access->access.offset += (int32_t)distance * (1 << access->access.shift);
        return;
    }
    __auto_type entry = &known->recent[known->count++ % REMEMBERED_INDICES];
    entry->block = access->block;
    entry->index = index;
    entry->sum = sum;
}

void share_indices(Graph *g) {
    Indices known = {0};
    FOR_EACH (block, g->blocks)
        FOR_EACH (node, block->nodes)
            if (node->op == IR_LOAD || node->op == IR_STORE) share(&known, node);
}
