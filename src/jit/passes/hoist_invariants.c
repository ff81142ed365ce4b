/* Moves what does not change in a loop to the block before it. A guard then fails early, before the first turn. */
#include "jit/fold.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

static bool is_array(const Node *value) { return value->stamp.non_null && element_letter(value); }

/* The load may run where the program would not have run it, so its inputs themselves must show that it is safe. */
static bool is_safe_load(const Node *load) {
    Node *base = load->inputs[0], *index = load->inputs[1];
    const Field *field = load->access.field;
    if (load->state) return false;
    if (load->access.base_kind == BASE_ADDRESS) return base->op == IR_THREAD;
    if (load->access.base_kind == BASE_CLASS)
        return is_array(base) && load->access.offset == offsetof(Class, component);
    if (field && field->access & ACC_STATIC) return load->is_initialized_static;
    if (field) return base->stamp.non_null && base->stamp.type && class_is_subtype(base->stamp.type, field->holder);
    const Node *length = index->op == IR_GUARD && index->test == TEST_BELOW ? node_origin(index->inputs[1]) : NULL;
    return is_array(base) && length && length->op == IR_LENGTH && node_same_value(length->inputs[0], base) &&
           load->access.alias == alias_of_elements(load->access.letter) &&
           load->access.alias == alias_of_elements(element_letter(base));
}

static bool is_safe_test(const Node *node) {
    return node->test != TEST_COUNTDOWN && (node->test != TEST_EXACT || node->inputs[0]->stamp.non_null);
}

static bool can_move(const Node *node, uint64_t writes, bool may_speculate) {
    const Node *divisor = node->input_count == 2 ? node->inputs[1] : NULL;
    switch (node->op) {
    case IR_GUARD: return may_speculate && is_safe_test(node);
    case IR_SELECT: return is_safe_test(node);
    case IR_LOAD: {
        uint8_t alias = node->access.alias;
        return (alias == ALIAS_IMMUTABLE || (alias < ALIAS_COUNT && !(writes >> alias & 1))) && is_safe_load(node);
    }
    case IR_LENGTH: return is_array(node->inputs[0]);
    case IR_DIV:
    case IR_REM:
        return type_is_float(node->type) || is_constant(divisor) || (node->type == TYPE_INT && divisor->stamp.min > 0);
    default: return op_has(node->op, PURE);
    }
}

static bool has_invariant_inputs(const Loop *loop, const Node *node) {
    for (uint32_t i = 0; i < node->input_count; i++)
        if (!loop_is_invariant(loop, node->inputs[i])) return false;
    return true;
}

/* The old one may hold only in the loop: an input may have been replaced by one that says less. */
static Stamp stamp_before_loop(Node *node) {
    Node *refined = node_refined(node);
    if (refined) return stamp_given(node_test(node), refined, refined->stamp);
    if (node->op == IR_LOAD && node->access.alias == alias_of_elements('L'))
        return stamp_of_class(node->inputs[0]->stamp.type->component, false);
    if (node->type != TYPE_INT || !op_has(node->op, PURE)) return node->stamp;
    node->stamp = stamp_of_letter('I');
    return stamp_of_arithmetic(node);
}

static void hoist(Graph *g, const Loop *loop, Node *node) {
    node->stamp = stamp_before_loop(node);
    if (node->op == IR_GUARD)
        loop_add_guard(g, loop, node, TRAP_LOOP_CHECK);
    else
        block_append(g, loop_preheader(loop), node);
}

static void hoist_from(Graph *g, const Loop *loop) {
    uint64_t writes = loop_writes(loop);
    bool may_speculate = loop_may_speculate(loop, TRAP_LOOP_CHECK);
    FOR_EACH (block, loop->blocks) {
        if (!loop_often_runs(loop, block)) continue;
        uint32_t kept = 0;
        FOR_EACH (node, block->nodes) {
            if (has_invariant_inputs(loop, node) && can_move(node, writes, may_speculate))
                hoist(g, loop, node);
            else
                block->nodes.items[kept++] = node;
        }
        block->nodes.count = kept;
    }
}

void hoist_invariants(Graph *g) {
    FOR_EACH (loop, g->loops) hoist_from(g, loop);
}
