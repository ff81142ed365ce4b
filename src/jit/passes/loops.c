#include "jit/passes/loops.h"

#include "jit/fold.h"
#include "jit/history.h"
#include "jit/passes/facts.h"

#define OFTEN 0.25f
#define NODES_IN_A_CALL 6

Node *loop_invariant_form(const Loop *loop, Node *value) {
    value = node_current(value);
    while (!loop_is_invariant(loop, value)) {
        if (value->type == TYPE_REF || !node_refined(value)) return NULL;
        value = node_current(node_refined(value));
    }
    return value;
}

uint32_t block_size(const Block *block) {
    uint32_t size = block->end->op != IR_GOTO;
    FOR_EACH (node, block->nodes) {
        if (node->op == IR_POLL || node->op == IR_REFINE || node->op == IR_CHECKPOINT) continue;
        size += op_has(node->op, COLLECTS) || node->op == IR_CALL_LEAF ? NODES_IN_A_CALL : 1;
    }
    return size;
}

uint32_t loop_size(const Loop *loop) {
    uint32_t size = 0;
    FOR_EACH (block, loop->blocks) size += block_size(block);
    return size;
}

static bool has_slow_node(const Loop *loop, bool ignores_locks) {
    FOR_EACH (block, loop->blocks)
        FOR_EACH (node, block->nodes) {
            if (ignores_locks && (node->op == IR_MONITOR_ENTER || node->op == IR_MONITOR_EXIT)) continue;
            bool is_slow = op_effects[node->op] & (CLOBBERS | COLLECTS) && node->op != IR_POLL;
            if (node->op == IR_CALL_LEAF || (is_slow && !block->is_cold)) return true;
        }
    return false;
}

bool loop_is_slow(const Loop *loop) { return has_slow_node(loop, false); }
bool loop_is_slow_but_for_locks(const Loop *loop) { return has_slow_node(loop, true); }

int32_t phi_step(Node *phi) {
    if (phi->type != TYPE_INT && phi->type != TYPE_LONG) return 0;
    int64_t step = 0;
    for (uint32_t i = 1; i < phi->input_count; i++) {
        const Node *next = node_origin(phi->inputs[i]);
        if (next->op != IR_ADD || node_origin(next->inputs[0]) != phi || !is_constant(next->inputs[1])) return 0;
        if (step && step != next->inputs[1]->bits) return 0;
        step = next->inputs[1]->bits;
    }
    return step == (int32_t)step ? (int32_t)step : 0;
}

static bool limits_counter(Test test, Counter *counter) {
    if (test.kind != TEST_LT) return false;
    /* Counting up needs phi < limit or !(limit < phi); counting down, the mirror image. */
    bool phi_is_first = (counter->step > 0) != test.negated;
    if (node_origin(phi_is_first ? test.a : test.b) != counter->phi) return false;
    counter->limit = node_current(phi_is_first ? test.b : test.a);
    counter->is_inclusive = test.negated;
    return true;
}

bool loop_always_runs(const Loop *loop, const Block *block) {
    for (uint32_t i = 1; i < loop->header->predecessors.count; i++)
        if (!block_dominates(block, loop->header->predecessors.items[i])) return false;
    return true;
}

bool loop_find_limit(const Loop *loop, Counter *counter) {
    Counter found = *counter;
    for (Block *block = counter->step ? loop->header->predecessors.items[1] : loop->header; block != loop->header;
         block = block->dominator) {
        Test test;
        if (!block_entry_test(block, &test)) continue;
        if (!limits_counter(test, &found) || !loop_always_runs(loop, block)) continue;
        found.inside = block;
        *counter = found; /* The earliest test covers the most. */
    }
    return counter->inside != NULL;
}

bool loop_find_counter(const Loop *loop, Node *phi, Counter *counter) {
    *counter = (Counter){.phi = phi, .step = phi_step(phi)};
    return loop_find_limit(loop, counter);
}

bool loop_is_counted(const Loop *loop, Counter *counter) {
    FOR_EACH (phi, loop->header->phis) {
        if (!loop_find_counter(loop, phi, counter)) continue;
        counter->limit = loop_invariant_form(loop, counter->limit);
        if (counter->limit) return true;
    }
    return false;
}

bool counter_cannot_wrap(const Counter *counter) {
    Range limit = range_of(counter->limit), all = range_of_type(counter->phi->type);
    if (counter->step > 0) return limit.max <= all.max - counter->step + !counter->is_inclusive;
    return limit.min >= all.min - counter->step - !counter->is_inclusive;
}

void guard_to_refinement(Node *guard) {
    guard->op = IR_REFINE;
    guard->inputs[0] = guard->inputs[2];
    guard->input_count = 1;
    guard->state = NULL;
}

Node *block_take_first(Block *block) {
    Nodes *nodes = &block->nodes;
    *nodes = (Nodes){nodes->items + 1, nodes->count - 1, nodes->capacity - 1};
    return nodes->items[-1];
}

bool loop_may_speculate(const Loop *loop, TrapReason reason) {
    const Node *poll = block_poll(loop->header);
    const Place *place = poll ? poll->state->place : NULL;
    return poll && !(place && history_has_trapped(place->body, place->bci, reason));
}

bool loop_often_runs(const Loop *loop, const Block *block) {
    return !block->is_cold && block->frequency >= OFTEN * loop->header->frequency;
}

static Node *value_on_entry(void *header, Node *value) {
    return value->op == IR_PHI && value->block == header ? node_current(value->inputs[0]) : value;
}

State *state_on_entry(Graph *g, Block *header) {
    return state_map(g, block_poll(header)->state, value_on_entry, header);
}

void loop_add_guard(Graph *g, const Loop *loop, Node *guard, TrapReason reason) {
    guard->state = state_on_entry(g, loop->header);
    guard->place = guard->state->place;
    guard->reason = reason;
    block_append(g, loop_preheader(loop), guard);
}

void loop_require(Graph *g, const Loop *loop, Test test, TrapReason reason) {
    if (fold_test(g, &test) != OUTCOME_TRUE)
        loop_add_guard(g, loop, node_with_test(g, IR_GUARD, TYPE_VOID, test, NULL, NULL), reason);
}

Node *loop_require_index(Graph *g, const Loop *loop, Node *array, Node *index, TrapReason reason) {
    bool is_checked = index->op == IR_GUARD && index->test == TEST_BELOW && !index->negated;
    const Node *length = is_checked ? node_origin(index->inputs[1]) : NULL;
    if (length && length->op == IR_LENGTH && node_same_value(length->inputs[0], array)) return index;
    Test test = {TEST_BELOW, false, index,
                 block_add_folded(g, loop_preheader(loop), NODE(g, IR_LENGTH, TYPE_INT, array))};
    Node *guard = node_with_test(g, IR_GUARD, TYPE_INT, test, index, NULL);
    guard->stamp = stamp_given(test, index, index->stamp);
    loop_add_guard(g, loop, guard, reason);
    return guard;
}

Node *block_add_folded(Graph *g, Block *block, Node *node) {
    Node *folded = fold(g, node);
    if (folded == node) block_append(g, block, node);
    return folded;
}

Node *block_add_constant(Graph *g, Block *block, Node *value, int64_t addend) {
    return block_add_folded(g, block, NODE(g, IR_ADD, value->type, value, constant(g, value->type, addend)));
}

Node *block_convert(Graph *g, Block *block, Type type, Node *value) {
    return value->type == type ? value : block_add_folded(g, block, NODE(g, IR_CONVERT, type, value));
}
