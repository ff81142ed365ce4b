/* Runs the first turns of a loop before it: all of them if they are few, or one if that does work for the others. */
#include "jit/passes/cloner.h"
#include "jit/passes/known_memory.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define MOST_FLATTENED_TURNS 8
#define MOST_FLATTENED_NODES 200
#define DEEPEST_NEST 3
#define MOST_PEELED_NODES 120
#define LEAST_TRIPS 6

/* -1 unless it is a constant. */
static int64_t count_turns(const Counter *counter) {
    const Node *start = counter->phi->inputs[0];
    if (counter->phi->type != TYPE_INT || !is_constant(start) || !is_constant(counter->limit) ||
        !counter_cannot_wrap(counter))
        return -1;
    int64_t sign = counter->step > 0 ? 1 : -1;
    int64_t distance = (counter->limit->bits - start->bits) * sign - !counter->is_inclusive;
    return distance < 0 ? 0 : distance / (counter->step * sign) + 1;
}

/* What remains of the loop is the turn that fails its test. */
static bool flatten(Graph *g, const Loop *loop) {
    Counter counter;
    int64_t turns = !loop->has_inner && loop_is_counted(loop, &counter) ? count_turns(&counter) : -1;
    if (turns < 0 || turns > MOST_FLATTENED_TURNS || turns * loop_size(loop) > MOST_FLATTENED_NODES ||
        loop_is_slow(loop))
        return false;
    Block *test = counter.inside->dominator;
    Region *r = region_of_loop(g, loop);
    Node **values = region_entry_values(r, 0);
    Block *block = region_detach(r);
    float share = r->entry->frequency > block->frequency ? block->frequency / r->entry->frequency : 1;
    r->assumed = counter.inside;
    while (turns--) block = region_copy(r, block, values, share);
    region_attach(r, block, values);
    region_scale(r, share);
    block_keep_successor(g, test, test->successors.items[0] == counter.inside);
    return true;
}

/* A loop's inner loops are flattened first, and its size is then known only after folding. */
void flatten_loops(Graph *g) {
    for (int depth = 0; depth < DEEPEST_NEST && transform_loops(g, flatten); depth++) {
        number_values(g);
        remove_dead_code(g);
    }
}

static bool has_invariant_inputs(const Loop *loop, const Node *node) {
    for (uint32_t i = 0; i < node->input_count; i++)
        if (!loop_invariant_form(loop, node->inputs[i])) return false;
    return true;
}

/* It could not be hoisted, for want of a type or because a hoisted check has failed. Value numbering will find it done
 * by the first turn. */
static bool is_repeated(const Loop *loop, const LoopWrites *writes, const Node *node) {
    bool is_shared = node->op == IR_LENGTH || (node->op == IR_GUARD && node->test != TEST_COUNTDOWN) ||
                     node->op == IR_LOAD || node->op == IR_DIV || node->op == IR_REM;
    if (!is_shared || !has_invariant_inputs(loop, node)) return false;
    return node->op != IR_LOAD || (node->access.alias != ALIAS_OFF_HEAP && !loop_may_write(writes, node));
}

static bool peel(Graph *g, const Loop *loop) {
    if (loop->has_inner || !loop_has_trips(loop, LEAST_TRIPS) || loop_size(loop) > MOST_PEELED_NODES ||
        loop_is_slow(loop))
        return false;
    LoopWrites writes = loop_writes(g, loop);
    FOR_EACH (block, loop->blocks)
        FOR_EACH (node, block->nodes)
            if (is_repeated(loop, &writes, node) && loop_always_runs(loop, block)) {
                loop_peel(region_of_loop(g, loop));
                return true;
            }
    return false;
}

void peel_loops(Graph *g) {
    if (!transform_loops(g, peel)) return;
    number_values(g);
    hoist_invariants(g);
}
