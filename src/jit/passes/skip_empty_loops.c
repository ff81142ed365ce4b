/* Starts a loop that does nothing but count at its limit. */
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

static bool only_counts(const Loop *loop, Counter *counter) {
    if (loop->blocks.count != 2 || loop->header->phis.count != 1 || loop->blocks.items[1]->end->op != IR_GOTO)
        return false;
    FOR_EACH (block, loop->blocks)
        FOR_EACH (node, block->nodes)
            if (node->op != IR_POLL && !node_is_removable(node)) return false;
    return loop_find_counter(loop, loop->header->phis.items[0], counter) &&
           (counter->step == 1 || counter->step == -1) && loop_is_invariant(loop, counter->limit);
}

void skip_empty_loops(Graph *g) {
    FOR_EACH (loop, g->loops) {
        Counter counter;
        if (!only_counts(loop, &counter)) continue;
        Node *start = counter.phi->inputs[0], *limit = counter.limit;
        Test runs = test_is_short_of(counter.step, start, limit);
        counter.phi->inputs[0] = node_with_test(g, IR_SELECT, limit->type, runs, limit, start);
        block_append(g, loop_preheader(loop), counter.phi->inputs[0]);
    }
}
