/* Makes the decoding and the encoding of references explicit.
 *
 * A target may be able to name an object's memory by its reference, as x86-64 does with [ref * 8 + offset] in an
 * ordinary heap. Then only the arrays of loops are worth decoding. On any other target or heap:
 *
 * - A node that reads or writes an object gets its address, from a DECODE, in place of its first input. A monitor's
 *   node needs both, and gets the address as a second input. A barrier keeps the reference, which gives its card.
 * - An allocation yields an address, and an ENCODE makes the reference of it.
 *
 * An address is valid only until the next safepoint. Until then, nearby accesses of one object share it.
 *
 * A target without memory operands needs more steps, which are made explicit too, so that they are shared in the same
 * way: the sum of an address and an index, and the load of the class that a test compares. */
#include "jit/backend/target.h"
#include "jit/fold.h"
#include "jit/passes/passes.h"

#define SHARED_VALUES (HAS_MEMORY_OPERANDS ? 4 : 12) /* Each may take a register beside that of its reference. */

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

/* A reference's address, the sum of an address and an index, or the class of the object at an address. */
typedef struct {
    const Node *source, *index;
    int shift;
    Node *value;
} Derived;

/* The latest that are still valid. */
typedef struct {
    Derived rows[SHARED_VALUES];
    uint32_t count;
} Decoded;

static const Derived *end_of(const Decoded *decoded) { return decoded->rows + MIN(decoded->count, SHARED_VALUES); }

static Node *remember(Decoded *decoded, Derived derived) {
    decoded->rows[decoded->count++ % SHARED_VALUES] = derived;
    return derived.value;
}

/* NULL if there is none. */
static Node *recall(const Decoded *decoded, Derived wanted) {
    for (const Derived *row = decoded->rows; row < end_of(decoded); row++)
        if (row->source == wanted.source && row->index == wanted.index && row->shift == wanted.shift) return row->value;
    return NULL;
}

static Node *append(Graph *g, Block *block, const Node *user, Node *node) {
    node->place = user->place;
    block_append(g, block, node);
    return node;
}

static bool is_monitor(const Node *node) { return node->op == IR_MONITOR_ENTER || node->op == IR_MONITOR_EXIT; }
static bool is_subtype_test(const Node *node) {
    return node_has_test(node) && (node->test == TEST_INSTANCE || node->test == TEST_CASTABLE);
}

static bool touches_object(const Node *node) {
    if (node_is_access(node)) return node->access.base_kind != BASE_ADDRESS;
    if (node_has_test(node)) return node->test == TEST_EXACT || is_subtype_test(node);
    return node->op == IR_LENGTH || node->op == IR_CLASS_OF || node->op == IR_FIND_METHOD ||
           node->op == IR_COUNT_RECEIVER;
}

/* Whether null has a meaning of its own for the node. For Unsafe, it makes the index an address. */
static bool accepts_null(const Node *node) {
    return (node_is_access(node) || is_subtype_test(node)) && !node->tests_non_null && !node->checks_null;
}

static Node *address_for(Graph *g, Block *block, Decoded *decoded, const Node *user) {
    Node *reference = user->inputs[0];
    if (is_constant(reference)) return constant(g, TYPE_LONG, 0);
    for (const Derived *row = decoded->rows; row < end_of(decoded); row++)
        if (row->source == reference && !(row->value->tests_non_null && accepts_null(user))) return row->value;
    Node *address = append(g, block, user, NODE(g, IR_DECODE, TYPE_LONG, reference));
    address->tests_non_null = !accepts_null(user);
    return remember(decoded, (Derived){reference, .value = address});
}

/* One instruction holds an index or an offset, but not both. */
static void add_index_first(Graph *g, Block *block, Decoded *decoded, Node *access) {
    Node *base = access->inputs[0], *index = access->inputs[1];
    if (base->type != TYPE_LONG || is_constant(index) || (!access->access.offset && !access->access.lanes)) return;
    Derived sum = {base, index, access->access.shift, NULL};
    sum.value = recall(decoded, sum);
    if (!sum.value) {
        if (index->type == TYPE_INT) {
            index = append(g, block, access, NODE(g, IR_CONVERT, TYPE_LONG, index));
            index->bits = true; /* It is not negative. */
        }
        if (sum.shift) index = append(g, block, access, NODE(g, IR_SHL, TYPE_LONG, index, constant_int(g, sum.shift)));
        sum.value = append(g, block, access, NODE(g, IR_ADD, TYPE_LONG, base, index));
        remember(decoded, sum);
    }
    access->inputs[0] = sum.value;
    access->inputs[1] = constant_int(g, 0);
    access->access.base_kind = BASE_ADDRESS;
}

static bool tests_for_one_class(const Node *node) {
    if (!node_has_test(node) || node->inputs[1]->address_kind != ADDRESS_OF_CLASS) return false;
    return node->test == TEST_EXACT ||
           (is_subtype_test(node) && node->tests_non_null && class_is_exact(node_address(node->inputs[1])));
}

/* As a plain comparison, the test can also keep its constant in a register. The load takes over its check for null. */
static void load_class_first(Graph *g, Block *block, Decoded *decoded, Node *test) {
    Derived type = {.source = test->inputs[0]};
    type.value = recall(decoded, type);
    if (!type.value) {
        type.value = append(g, block, test, NODE(g, IR_CLASS_OF, TYPE_INT, test->inputs[0]));
        type.value->checks_null = test->checks_null;
        type.value->null_reason = test->null_reason;
        if (test->checks_null) type.value->state = test->state;
        remember(decoded, type);
    }
    test->inputs[0] = type.value;
    test->test = TEST_EQ;
    test->checks_null = false;
}

static void decode_input(Graph *g, Block *block, Decoded *decoded, Node *node) {
    if (is_monitor(node))
        node_add_input(g, node, address_for(g, block, decoded, node));
    else if (touches_object(node))
        node->inputs[0] = address_for(g, block, decoded, node);
    if (HAS_MEMORY_OPERANDS) return;
    if (node_is_access(node) && node->access.base_kind != BASE_CLASS) add_index_first(g, block, decoded, node);
    if (tests_for_one_class(node)) load_class_first(g, block, decoded, node);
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
    remember(decoded, (Derived){node, .value = allocation});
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

/* What all predecessors have. That of a back edge has nothing yet. x86-64 has too few registers for this at joins. */
static Decoded known_on_entry(const Block *block, const Decoded *at_end) {
    uint32_t count = block->predecessors.count;
    if (!count || block->is_cold || (count > 1 && HAS_MEMORY_OPERANDS)) return (Decoded){0};
    const Decoded *first = &at_end[block->predecessors.items[0]->number];
    if (count == 1) return *first;
    Decoded common = {0};
    for (const Derived *row = first->rows; row < end_of(first); row++) {
        bool is_common = true;
        FOR_EACH (other, block->predecessors)
            is_common = is_common && recall(&at_end[other->number], *row) == row->value;
        if (is_common) remember(&common, *row);
    }
    return common;
}

void decode_references(Graph *g) {
    if (target_addresses_by_reference()) return;
    Decoded *at_end = ARENA_ARRAY(g->arena, Decoded, g->blocks.count); /* By number. */
    FOR_EACH (block, g->flow) {
        at_end[block->number] = known_on_entry(block, at_end);
        decode_in_block(g, block, &at_end[block->number]);
    }
}
