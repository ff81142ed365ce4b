/* Computes the blocks' frequencies anew from the branches' probabilities, if those show that a loop makes far more
 * trips than its own counts say. That happens when the profile comes from code that was entered in the middle of a
 * nest. The loop would then pass for a short one, and all that follows it for cold. */
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define LARGEST_ERROR 2
#define MOST_TRIPS 1e6

typedef struct {
    double *shares;      /* By block number: how much of its predecessors' frequency it gets. */
    double *frequencies; /* By block number. */
} Flow;

/* The first block runs once. A header's share is its loop's trips. */
static void propagate(const Flow *flow, Blocks blocks) {
    FOR_EACH (block, blocks) {
        double arrivals = 0;
        uint32_t forward_edges = block_is_header(block) ? 1 : block->predecessors.count;
        for (uint32_t i = 0; i < forward_edges; i++)
            arrivals += flow->frequencies[block->predecessors.items[i]->number];
        flow->frequencies[block->number] = block_index ? arrivals * flow->shares[block->number] : 1;
    }
}

static void find_shares(const Flow *flow, const Block *block) {
    double total = 0;
    FOR_EACH (successor, block->successors) total += successor->frequency;
    FOR_EACH (successor, block->successors)
        flow->shares[successor->number] = total > 0 ? successor->frequency / total : 1.0 / block->successors.count;
}

/* Returns whether they are far more than was thought. A loop that only traps can leave keeps its counts. */
static bool find_trips(const Flow *flow, const Loop *loop) {
    const Block *header = loop->header;
    propagate(flow, loop->blocks);
    double leaving = 1, entries = loop_preheader(loop)->frequency;
    for (uint32_t i = 1; i < header->predecessors.count; i++)
        leaving -= flow->frequencies[header->predecessors.items[i]->number];
    double counted = entries > 0 ? header->frequency / entries : 1;
    flow->shares[header->number] = leaving * MOST_TRIPS > 1 ? 1 / leaving : counted;
    return !header->is_cold && flow->shares[header->number] > LARGEST_ERROR * counted;
}

void recount_trips(Graph *g) {
    if (!g->loops.count) return;
    Flow flow = {ARENA_ARRAY(g->arena, double, g->blocks.count), ARENA_ARRAY(g->arena, double, g->blocks.count)};
    FOR_EACH (block, g->blocks) find_shares(&flow, block);
    bool is_wrong = false;
    FOR_EACH (loop, g->loops) is_wrong |= find_trips(&flow, loop);
    if (!is_wrong) return;
    propagate(&flow, g->flow);
    FOR_EACH (block, g->blocks) block->frequency = (float)MIN(flow.frequencies[block->number], MOST_TRIPS * MOST_TRIPS);
    graph_order(g);
}
