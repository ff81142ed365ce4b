#include "jit/passes/loops.h"

#include "jit/history.h"

#define OFTEN 0.25f

uint64_t loop_writes(const Loop *loop) {
    uint64_t writes = 0;
    FOR_EACH (block, loop->blocks)
        FOR_EACH (node, block->nodes) writes |= node_writes(node);
    return writes;
}

/* 0 if the back edges do not all add the same constant. */
static int32_t step_of(Node *phi) {
    int64_t step = 0;
    for (uint32_t i = 1; i < phi->input_count; i++) {
        const Node *next = node_origin(phi->inputs[i]);
        if (next->op != IR_ADD || node_origin(next->inputs[0]) != phi || !is_constant(next->inputs[1])) return 0;
        if (step && step != next->inputs[1]->bits) return 0;
        step = next->inputs[1]->bits;
    }
    return (int32_t)step;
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

static bool dominates_back_edges(const Loop *loop, const Block *block) {
    for (uint32_t i = 1; i < loop->header->predecessors.count; i++)
        if (!block_dominates(block, loop->header->predecessors.items[i])) return false;
    return true;
}

bool loop_find_counter(const Loop *loop, Node *phi, Counter *counter) {
    *counter = (Counter){.phi = phi, .step = phi->type == TYPE_INT ? step_of(phi) : 0};
    Counter found = *counter;
    for (const Block *block = counter->step ? loop->header->predecessors.items[1] : loop->header; block != loop->header;
         block = block->dominator) {
        const Block *source = block->dominator;
        if (block->predecessors.count != 1 || source->end->op != IR_IF) continue;
        Test test = source->successors.items[0] == block ? node_test(source->end) : test_not(node_test(source->end));
        if (!limits_counter(test, &found) || !dominates_back_edges(loop, block)) continue;
        found.inside = block;
        *counter = found; /* The earliest test covers the most. */
    }
    return counter->inside != NULL;
}

bool counter_cannot_wrap(const Counter *counter) {
    Stamp limit = counter->limit->stamp;
    if (counter->step > 0) return (int64_t)limit.max - !counter->is_inclusive + counter->step <= INT32_MAX;
    return (int64_t)limit.min + !counter->is_inclusive + counter->step >= INT32_MIN;
}

bool loop_may_speculate(const Loop *loop) {
    const Node *poll = block_poll(loop->header);
    const Place *place = poll ? poll->state->place : NULL;
    return poll && !(place && history_has_trapped(place->body, place->bci, TRAP_LOOP_LIMIT));
}

bool loop_often_runs(const Loop *loop, const Block *block) {
    return !block->is_cold && block->frequency >= OFTEN * loop->header->frequency;
}

static Node *value_on_entry(void *header, Node *value) {
    return value->op == IR_PHI && value->block == header ? node_current(value->inputs[0]) : value;
}

void loop_add_guard(Graph *g, const Loop *loop, Node *guard) {
    guard->state = state_map(g, block_poll(loop->header)->state, value_on_entry, loop->header);
    guard->place = guard->state->place;
    guard->reason = TRAP_LOOP_LIMIT;
    block_append(g, loop_preheader(loop), guard);
}
