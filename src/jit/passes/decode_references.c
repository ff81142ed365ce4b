/* Makes the decoding and the encoding of references explicit.
 *
 * A target may be able to name an object's memory by its reference, as x86-64 does with [ref * 8 + offset] in an
 * ordinary heap. Then only the arrays of loops are worth decoding. On any other target or heap:
 *
 * - A node that reads or writes an object gets its address, from a DECODE, in place of its first input. A monitor's
 *   node needs both, and gets the address as a second input. A barrier keeps the reference, which gives its card.
 * - An allocation yields an address, and an ENCODE makes the reference of it.
 *
 * An address is valid only until the next safepoint. Until then, nearby accesses of one object share it. */
#include "jit/backend/target.h"
#include "jit/passes/passes.h"

#define SHARED_ADDRESSES 4 /* Each may take a register beside that of its reference. */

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

static bool gains(const Loop *loop, const Node *node) {
    if (!node_is_access(node) || node->access.base_kind != BASE_OBJECT || node->block->is_cold ||
        loop_contains(loop, node->inputs[0]->block))
        return false;
    if (!target_addresses_by_reference()) return true;
    /* An unscaled index fits in an address beside a reference. A barrier would keep the reference in a register too. */
    bool has_barriers = node->access.letter == 'L' && node->op != IR_LOAD;
    return node->access.shift && !is_constant(node->inputs[1]) && !has_barriers && !node->state;
}

static void decode_before(Graph *g, const Loop *loop) {
    Nodes addresses = {0};
    FOR_EACH (block, loop->blocks)
        FOR_EACH (node, block->nodes) {
            if (!gains(loop, node)) continue;
            Node *address = address_among(&addresses, node->inputs[0]);
            if (!address) {
                address = NODE(g, IR_DECODE, TYPE_LONG, node->inputs[0]);
                block_append(g, loop->header->predecessors.items[0], address);
                VECTOR_PUSH_IN(g->arena, &addresses, address);
            }
            node->inputs[0] = address;
            node->access.base_kind = BASE_ADDRESS;
        }
}

void decode_before_loops(Graph *g) {
    FOR_EACH (loop, g->loops)
        if (!loop->has_inner && !can_collect(loop)) decode_before(g, loop);
}

/* The latest addresses that are still valid. */
typedef struct {
    struct {
        const Node *reference;
        Node *address;
    } rows[SHARED_ADDRESSES];
    uint32_t count;
} Decoded;

static void remember(Decoded *decoded, const Node *reference, Node *address) {
    uint32_t index = decoded->count++ % SHARED_ADDRESSES;
    decoded->rows[index].reference = reference;
    decoded->rows[index].address = address;
}

static bool is_monitor(const Node *node) { return node->op == IR_MONITOR_ENTER || node->op == IR_MONITOR_EXIT; }
static bool is_subtype_test(const Node *node) {
    return node_has_test(node) && (node->test == TEST_INSTANCE || node->test == TEST_CASTABLE);
}

static bool touches_object(const Node *node) {
    if (node_is_access(node)) return node->access.base_kind != BASE_ADDRESS;
    if (node_has_test(node)) return node->test == TEST_EXACT || is_subtype_test(node);
    return node->op == IR_LENGTH || node->op == IR_CLASS_OF || node->op == IR_FIND_METHOD ||
           node->op == IR_COUNT_RECEIVER || is_monitor(node);
}

/* Whether null has a meaning of its own for the node. For Unsafe, it makes the index an address. */
static bool accepts_null(const Node *node) {
    return (node_is_access(node) || is_subtype_test(node)) && !node->tests_non_null && !node->checks_null;
}

static Node *address_for(Graph *g, Block *block, Decoded *decoded, const Node *user) {
    Node *reference = user->inputs[0];
    if (is_constant(reference)) return constant(g, TYPE_LONG, 0);
    for (uint32_t i = 0; i < MIN(decoded->count, SHARED_ADDRESSES); i++) {
        Node *address = decoded->rows[i].address;
        if (decoded->rows[i].reference == reference && !(address->tests_non_null && accepts_null(user))) return address;
    }
    Node *address = NODE(g, IR_DECODE, TYPE_LONG, reference);
    address->tests_non_null = !accepts_null(user);
    address->place = user->place;
    block_append(g, block, address);
    remember(decoded, reference, address);
    return address;
}

static void decode_input(Graph *g, Block *block, Decoded *decoded, Node *node) {
    if (!touches_object(node)) return;
    Node *address = address_for(g, block, decoded, node);
    if (is_monitor(node))
        node_add_input(g, node, address);
    else
        node->inputs[0] = address;
}

/* The node itself becomes the ENCODE, so that its users need no change. */
static void encode_allocation(Graph *g, Block *block, Decoded *decoded, Node *node) {
    Node *allocation = node_copy(g, node);
    allocation->type = TYPE_LONG;
    block_append(g, block, allocation);
    node->op = IR_ENCODE;
    node->state = NULL;
    node->input_count = 1;
    node->inputs[0] = allocation;
    remember(decoded, node, allocation);
}

static void decode_in_block(Graph *g, Block *block, Decoded *decoded) {
    Nodes nodes = block->nodes;
    block->nodes = (Nodes){0};
    FOR_EACH (node, nodes) {
        decode_input(g, block, decoded, node);
        /* Across a leaf call an address stays valid, but to decode again is cheaper than to spill it. */
        if (op_has(node->op, COLLECTS) || node->op == IR_CALL_LEAF) decoded->count = 0;
        if (node->op == IR_NEW || node->op == IR_NEW_ARRAY) encode_allocation(g, block, decoded, node);
        block_append(g, block, node);
    }
    decode_input(g, block, decoded, block->end);
}

void decode_references(Graph *g) {
    if (target_addresses_by_reference()) return;
    Decoded *at_end = ARENA_ARRAY(g->arena, Decoded, g->blocks.count); /* By number. */
    FOR_EACH (block, g->flow) {
        if (block->predecessors.count == 1 && !block->is_cold)
            at_end[block->number] = at_end[block->predecessors.items[0]->number];
        decode_in_block(g, block, &at_end[block->number]);
    }
}
