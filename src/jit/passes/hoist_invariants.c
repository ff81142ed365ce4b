/* Moves what does not change in a loop to the block before it. A guard then fails early, before the first turn.
 *
 * A load may then run where the program would not have run it, so its inputs themselves must show that it is safe. An
 * element's load gets a range check of its own for that. If a store in the loop might hit the element, a guard can
 * show that it is to another array. */
#include "jit/fold.h"
#include "jit/passes/known_memory.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "jit/vector/boxes.h"

#define MOST_INPUTS 4
#define MOST_OTHER_ARRAYS 3
/* A guard that fails early costs a compilation, which a loop of few turns cannot repay. */
#define LEAST_TRIPS 2.5f
#define LEAST_TRIPS_UNDER_CONDITION 6
#define LEAST_TRIPS_TO_SEPARATE 8

typedef struct {
    Graph *g;
    const Loop *loop;
    LoopWrites writes;
    TrapReason reason; /* For the current block's checks. */
    bool may_speculate;
} Hoister;

static bool can_separate(const Hoister *h, const Node *load) {
    if (h->writes.other_aliases >> load->access.alias & 1 || !loop_has_trips(h->loop, LEAST_TRIPS_TO_SEPARATE) ||
        !loop_may_speculate(h->loop, TRAP_LOOP_MEMORY))
        return false;
    uint32_t count = 0;
    FOR_EACH (store, h->writes.stores) {
        if (!accesses_may_overlap(load, store)) continue;
        count++;
        Node *array = node_origin(store->inputs[0]);
        if (!loop_is_invariant(h->loop, array) || node_same_value(array, load->inputs[0])) return false;
    }
    return count <= MOST_OTHER_ARRAYS;
}

static bool prepare_element(const Hoister *h, Node *load) {
    if (!h->may_speculate || (loop_may_write(&h->writes, load) && !can_separate(h, load))) return false;
    FOR_EACH (store, h->writes.stores)
        if (accesses_may_overlap(load, store))
            loop_require(h->g, h->loop, (Test){TEST_EQ, true, node_origin(store->inputs[0]), load->inputs[0]},
                         TRAP_LOOP_MEMORY);
    load->inputs[1] = loop_require_index(h->g, h->loop, load->inputs[0], load->inputs[1], h->reason);
    return true;
}

/* May add guards before the loop. */
static bool prepare(const Hoister *h, Node *node) {
    const Node *divisor = node->input_count == 2 ? node->inputs[1] : NULL;
    switch (node->op) {
    case IR_GUARD: return h->may_speculate && test_is_safe_anywhere(node_test(node));
    case IR_SELECT: return test_is_safe_anywhere(node_test(node));
    case IR_LOAD:
        if (is_element_of_known_array(node)) return prepare_element(h, node);
        return load_is_safe_anywhere(node) && !loop_may_write(&h->writes, node);
    case IR_VECTOR_UNBOX: return stamp_is_exactly(node->inputs[0]->stamp, node->box->type);
    case IR_LENGTH: return is_known_array(node->inputs[0]);
    case IR_DIV:
    case IR_REM: return type_is_float(node->type) || is_constant(divisor) || range_of(divisor).min > 0;
    default: return op_has(node->op, PURE);
    }
}

/* What has been learnt about a number inside the loop is given up. */
static bool hoist(const Hoister *h, Node *node) {
    Node **inputs = node->inputs, *invariants[MOST_INPUTS];
    if (node->input_count > MOST_INPUTS) return false;
    for (uint32_t i = 0; i < node->input_count; i++) {
        invariants[i] = loop_invariant_form(h->loop, inputs[i]);
        if (!invariants[i]) return false;
    }
    node->inputs = invariants;
    bool can_move = prepare(h, node);
    node->inputs = inputs;
    if (!can_move) return false;
    for (uint32_t i = 0; i < node->input_count; i++) inputs[i] = invariants[i];
    node->stamp = stamp_from_inputs(node);
    if (node->op == IR_GUARD)
        loop_add_guard(h->g, h->loop, node, h->reason);
    else
        block_append(h->g, loop_preheader(h->loop), node);
    return true;
}

static void hoist_from(Graph *g, const Loop *loop) {
    Hoister h = {.g = g, .loop = loop, .writes = loop_writes(g, loop)};
    FOR_EACH (block, loop->blocks) {
        if (!loop_often_runs(loop, block)) continue;
        h.reason = loop_always_runs(loop, block) ? TRAP_LOOP_CHECK : TRAP_LOOP_BRANCH;
        h.may_speculate =
            loop_has_trips(loop, h.reason == TRAP_LOOP_CHECK ? LEAST_TRIPS : LEAST_TRIPS_UNDER_CONDITION) &&
            loop_may_speculate(loop, h.reason);
        uint32_t kept = 0;
        FOR_EACH (node, block->nodes)
            if (!hoist(&h, node)) block->nodes.items[kept++] = node;
        block->nodes.count = kept;
    }
}

void hoist_invariants(Graph *g) {
    FOR_EACH (loop, g->loops) hoist_from(g, loop);
}
