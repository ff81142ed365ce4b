/* Readies the graph for the back end: drops refinements, folds constants into addresses, leaves null checks to the
 * memory accesses that follow them, and makes barriers and the decoding of references explicit. */
#include "base/os.h"
#include "jit/passes/passes.h"

static void fold_address(Graph *g, Node *node) {
    Node *index = node_origin(node->inputs[1]), *rest = constant_int(g, 0);
    int64_t added = index->bits;
    if (index->op == IR_ADD && is_constant(index->inputs[1]) &&
        (index->type == TYPE_LONG || (index->inputs[0]->stamp.min >= 0))) {
        added = index->inputs[1]->bits;
        rest = index->inputs[0];
    } else if (!is_constant(index)) {
        added = 0;
        rest = index;
    }
    if (added < -(1 << 24) || added > 1 << 24) return;
    if (node_origin(rest)->op == IR_CONVERT && node_origin(rest)->inputs[0]->type == TYPE_INT &&
        node_origin(rest)->inputs[0]->stamp.min >= 0)
        rest = node_origin(rest)->inputs[0];
    node->access.offset += (int32_t)added * (1 << node->access.shift);
    node->inputs[1] = rest;
}

static void use_stamps(Graph *g, Node *node) {
    if (node_has_test(node) || node_is_access(node))
        node->tests_non_null = node->inputs[0]->type == TYPE_REF && node->inputs[0]->stamp.non_null;
    if (node_is_access(node)) fold_address(g, node);
    /* `bits` tells the back end that the dividend, or the int that is widened, is not negative. */
    if (node->op == IR_DIV || node->op == IR_REM || node->op == IR_CONVERT)
        node->bits = node->inputs[0]->type == TYPE_INT && node->inputs[0]->stamp.min >= 0;
}

static void to_origin(UNUSED void *context, Node **value) { *value = node_origin(*value); }

static void strip_inputs(Graph *g, Node *node) {
    for (uint32_t i = 0; i < node->input_count; i++) to_origin(NULL, &node->inputs[i]);
    state_visit(g, node->state, to_origin, NULL);
}

static bool is_null_check(const Node *node) {
    return node->op == IR_GUARD && node->test == TEST_EQ && node->negated && node->inputs[0]->type == TYPE_REF &&
           is_constant(node->inputs[1]) && !op_has(node->inputs[0]->op, FLOATS);
}

/* Whether the first thing that the node does is to touch the first page of the object that `check` is for. */
static bool can_fault_for(const Node *node, const Node *check) {
    if (!node->input_count || node->inputs[0] != check->inputs[0]) return false;
    switch (node->op) {
    case IR_LENGTH: return true;
    case IR_GUARD: return node->test == TEST_EXACT && node->state == check->state && node->place == check->place;
    case IR_FIND_METHOD: return node->state == check->state && node->place == check->place;
    case IR_LOAD:
    case IR_STORE:
        if (node->access.base_kind == BASE_CLASS) return true;
        return !node->state && is_constant_equal(node->inputs[1], 0) &&
               (size_t)node->access.offset < LEAST_PAGE_BYTES - sizeof(Slot);
    default: return false;
    }
}

static void drop_null_checks(Block *block) {
    uint32_t kept = 0;
    FOR_EACH (node, block->nodes) {
        Node *previous = kept ? block->nodes.items[kept - 1] : NULL;
        if (previous && is_null_check(previous) && can_fault_for(node, previous)) {
            node->checks_null = true;
            node->null_reason = previous->reason;
            node->state = previous->state;
            node->place = previous->place;
            kept--;
        }
        block->nodes.items[kept++] = node;
    }
    block->nodes.count = kept;
}

static void drop_refinements(Graph *g) {
    FOR_EACH (block, g->blocks) {
        FOR_EACH (node, block->nodes) use_stamps(g, node);
        use_stamps(g, block->end);
    }
    g->visit++;
    FOR_EACH (block, g->blocks) {
        FOR_EACH (phi, block->phis) strip_inputs(g, phi);
        FOR_EACH (node, block->nodes) strip_inputs(g, node);
        strip_inputs(g, block->end);
    }
    FOR_EACH (block, g->blocks)
        FOR_EACH (node, block->nodes)
            if (node->op == IR_GUARD) guard_drop_value(node);
}

static void make_accesses_explicit(Graph *g) {
    FOR_EACH (block, g->blocks) drop_null_checks(block);
    add_barriers(g);
}

void lower(Graph *g) {
    drop_refinements(g);
    remove_dead_code(g);
    make_accesses_explicit(g);
    decode_before_loops(g);
    decode_references(g);
}

/* Instruction selection skips most dead code anyway, and every loop of a lower tier has a safepoint. */
void lower_quickly(Graph *g) {
    drop_refinements(g);
    make_accesses_explicit(g);
    decode_references(g);
}
