/* Takes the poll out of an innermost loop that is sure to end soon. If the profile shows a loop to be short, a guard
 * before it can make sure. A loop around it, or the next call, still polls. */
#include "jit/fold.h"
#include "jit/passes/cloner.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define MOST_NODES_BETWEEN_POLLS (1 << 17) /* Some tens of microseconds. */
#define LEAST_TRIPS 3
#define LEAST_MARGIN 32 /* The most turns, over the usual number. */

static bool is_sure_to_end(Graph *g, const Loop *loop, const Counter *counter) {
    int64_t turns = MOST_NODES_BETWEEN_POLLS / MAX(loop_size(loop), 1);
    int64_t distance = turns * (counter->step > 0 ? counter->step : -(int64_t)counter->step);
    Node *low = counter->step > 0 ? counter->phi->inputs[0] : counter->limit;
    Node *high = counter->step > 0 ? counter->limit : counter->phi->inputs[0];
    if (range_of(high).max - range_of(low).min <= distance) return true;
    if (!loop->parent || !loop_has_trips(loop, LEAST_TRIPS) || loop_has_trips(loop, (float)turns / LEAST_MARGIN) ||
        !loop_may_speculate(loop, TRAP_LOOP_LENGTH))
        return false;
    Block *preheader = loop_preheader(loop);
    Node *most = block_add_constant(g, preheader, block_convert(g, preheader, TYPE_LONG, low), distance);
    loop_require(g, loop, (Test){TEST_LT, false, block_convert(g, preheader, TYPE_LONG, high), most}, TRAP_LOOP_LENGTH);
    return true;
}

void drop_polls(Graph *g) {
    FOR_EACH (loop, g->loops) {
        Counter counter;
        if (!loop->has_inner && block_poll(loop->header) && !loop_is_slow(loop) && loop_is_counted(loop, &counter) &&
            counter.phi->type == TYPE_INT && counter_cannot_wrap(&counter) && is_sure_to_end(g, loop, &counter))
            block_take_first(loop->header);
    }
}
