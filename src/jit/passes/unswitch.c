/* Loop unswitching. A branch that goes the same way in every turn is taken once, before one copy of the loop for each
 * way. The test of a string's coder is a common one. */
#include "jit/fold.h"
#include "jit/passes/cloner.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define LEAST_TRIPS 8
#define LEAST_PROBABILITY 0.001f
#define MOST_NODES 100
#define MOST_ROUNDS 2 /* So a loop has at most four versions. */

static bool find_invariant_test(const Loop *loop, const Block *block, Test *test) {
    if (block->end->op != IR_IF || !loop_often_runs(loop, block) || !(block->frequency > 0)) return false;
    if (!loop_contains(loop, block->successors.items[0]) || !loop_contains(loop, block->successors.items[1]))
        return false;
    *test = node_test(block->end);
    test->a = loop_invariant_form(loop, test->a);
    test->b = loop_invariant_form(loop, test->b);
    return test->a && test->b && test_is_safe_anywhere(*test);
}

/* What the branch showed about a reference now holds before the loop. */
static void move_refinements(Graph *g, Test test, Block *side, Block *header) {
    while (side->nodes.count && side->nodes.items[0]->op == IR_REFINE && side->nodes.items[0]->inputs[0] == test.a) {
        Node *refinement = block_take_first(side);
        refinement->stamp = stamp_given(test, test.a, test.a->stamp);
        block_append(g, header->predecessors.items[0], refinement);
    }
}

static bool unswitch_loop(Graph *g, const Loop *loop) {
    if (loop->has_inner || !loop_has_trips(loop, LEAST_TRIPS) || loop_size(loop) > MOST_NODES || loop_is_slow(loop))
        return false;
    FOR_EACH (block, loop->blocks) {
        Test test;
        if (!find_invariant_test(loop, block, &test)) continue;
        Region *r = region_of_loop(g, loop);
        Block *yes = block->successors.items[0], *no = block->successors.items[1];
        float probability = MIN(MAX(yes->frequency / block->frequency, LEAST_PROBABILITY), 1 - LEAST_PROBABILITY);
        Block *copy = loop_version(r, test, probability);
        move_refinements(g, test, r->copies[yes->id], copy);
        move_refinements(g, test_not(test), no, loop->header);
        FOR_EACH (each, loop->blocks) {
            if (block_dominates(yes, each)) r->copies[each->id]->frequency /= probability;
            if (block_dominates(no, each)) each->frequency /= 1 - probability;
        }
        block_keep_successor(g, r->copies[block->id], 0);
        block_keep_successor(g, block, 1);
        return true;
    }
    return false;
}

void unswitch(Graph *g) {
    for (int round = 0; round < MOST_ROUNDS && transform_loops(g, unswitch_loop); round++) {
        hoist_invariants(g);
        number_values(g);
    }
}
