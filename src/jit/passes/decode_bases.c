/* Decodes the reference of an array once, before a loop, instead of at each access. An address is valid only until the
 * next safepoint, so the loop must have none. */
#include "jit/passes/passes.h"

static bool can_collect(const Loop *loop) {
    FOR_EACH (block, loop->blocks)
        FOR_EACH (node, block->nodes)
            if (op_has(node->op, COLLECTS)) return true;
    return false;
}

static Node *address_among(const Nodes *addresses, const Node *array) {
    FOR_EACH (address, *addresses)
        if (address->inputs[0] == array) return address;
    return NULL;
}

/* An unscaled index fits in an address beside a reference. A barrier would keep the reference in a register too. */
static bool gains(const Loop *loop, const Node *node) {
    if (!node_is_access(node) || node->access.base_kind != BASE_OBJECT || node->state || node->block->is_cold)
        return false;
    bool has_barriers = node->access.letter == 'L' && node->op != IR_LOAD;
    return node->access.shift && !is_constant(node->inputs[1]) && !has_barriers &&
           !loop_contains(loop, node->inputs[0]->block);
}

static void decode_in(Graph *g, const Loop *loop) {
    Nodes addresses = {0};
    FOR_EACH (block, loop->blocks)
        FOR_EACH (node, block->nodes) {
            if (!gains(loop, node)) continue;
            Node *address = address_among(&addresses, node->inputs[0]);
            if (!address) {
                address = NODE(g, IR_ADDRESS_OF, TYPE_LONG, node->inputs[0]);
                block_append(g, loop->header->predecessors.items[0], address);
                VECTOR_PUSH_IN(g->arena, &addresses, address);
            }
            node->inputs[0] = address;
            node->access.base_kind = BASE_ADDRESS;
        }
}

void decode_bases(Graph *g) {
    FOR_EACH (loop, g->loops)
        if (!loop->has_inner && !can_collect(loop)) decode_in(g, loop);
}
