/* Tail duplication. Where paths merge only to be told apart again, a path on which the test is decided gets its own
 * copy of the merge block, which goes straight on. Inlining leaves many of these:
 *
 *   int at = indexOf(x);  // Returns -1 on one path, and an index on the other.
 *   if (at < 0) ... */
#include "jit/fold.h"
#include "jit/passes/cloner.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define MOST_NODES 5
#define MOST_MERGES 16 /* Each takes a walk of the graph. */
#define LEAST_FREQUENCY 0.2f

static Node *value_on_path(const Block *merge, uint32_t path, Node *value) {
    Node *origin = node_origin(value);
    return origin->op == IR_PHI && origin->block == merge ? origin->inputs[path] : value;
}

static Outcome outcome_on_path(Graph *g, const Block *merge, uint32_t path) {
    Test test = node_test(merge->end);
    Test own = {test.kind, test.negated, value_on_path(merge, path, test.a), value_on_path(merge, path, test.b)};
    if (own.a == test.a && own.b == test.b) return OUTCOME_UNKNOWN;
    return fold_test(g, &own);
}

static bool is_worth_splitting(Graph *g, const Block *merge) {
    if (!merge->phis.count || merge->end->op != IR_IF || merge->is_cold || block_is_header(merge) ||
        merge->frequency < LEAST_FREQUENCY || block_size(merge) > MOST_NODES)
        return false;
    for (uint32_t path = 0; path < merge->predecessors.count; path++)
        if (outcome_on_path(g, merge, path) != OUTCOME_UNKNOWN) return true;
    return false;
}

static void split(Graph *g, Block *merge) {
    Region *r = region_of_block(g, merge);
    for (uint32_t path = merge->predecessors.count; path--;) {
        Outcome outcome = outcome_on_path(g, merge, path);
        if (outcome == OUTCOME_UNKNOWN) continue;
        Block *source = merge->predecessors.items[path];
        Node **values = region_entry_values(r, path);
        block_remove_predecessor(merge, path);
        source->successors.count = 0;
        r->assumed = merge->successors.items[!outcome];
        region_copy(r, source, values, 0);
        merge->frequency = MAX(merge->frequency - source->frequency, 0);
        r->assumed->frequency = MAX(r->assumed->frequency - source->frequency, 0);
    }
}

void duplicate_tails(Graph *g) {
    if (g->is_irreducible) return;
    size_t bytes_at_start = g->arena->bytes;
    int count = 0;
    for (uint32_t i = 0; i < g->blocks.count && count < MOST_MERGES && may_copy_more(g, bytes_at_start); i++) {
        if (!is_worth_splitting(g, g->blocks.items[i])) continue;
        split(g, g->blocks.items[i]);
        graph_order(g);
        count++;
    }
    if (count) simplify_flow(g);
}
