/* Copies part of the graph: a loop of any shape, or a block.
 *
 * Making a region first closes it, so that code outside sees its values only through phis on its ways out (loop-closed
 * SSA). A copy then has only to add its own inputs to those phis, and any number of copies can be made.
 *
 * A region is made from an ordered, resolved, reducible graph. Afterwards dominators and loops are out of date, so call
 * graph_order before making another. Blocks stay, so a loop is found again as its header's. End the pass with
 * simplify_flow, which removes the phis that were not needed. */
#pragma once

#include "jit/ir.h"

/* Each copy takes memory in proportion to the whole graph. A pass asks before each, with what the arena held when it
 * began, so that a large method is not pushed over the compiler's budget. */
bool may_copy_more(const Graph *g, size_t bytes_at_start);

typedef struct {
    Graph *g;
    Block *entry;
    Block *latch;   /* The source of a loop's one back edge: several are merged. NULL for a block. */
    Blocks blocks;  /* Each after its dominator. */
    Block *assumed; /* The caller may set it: in copies, the branch before this block always goes to it. */
    Node **values;  /* By id: the latest copy of each of its nodes. */
    Block **copies; /* By id: the same for its blocks. NULL for those outside. */
    uint32_t block_count;
    struct StateCache *states;
} Region;

Region *region_of_loop(Graph *g, const Loop *loop);
Region *region_of_block(Graph *g, Block *block);

/* Continues the block `into`, which has no end, with a copy of the region but for its entry's poll. `values` stand for
 * the entry's phis. Frequencies are multiplied by `share`. The copy leaves by the same ways as the original.
 * For a loop, that is one turn. The result is the block where it ends, which has no end yet, and `values` become those
 * for the next turn. */
Block *region_copy(Region *r, Block *into, Node **values, float share);
/* What stands for the value in the latest copy. */
Node *region_value(const Region *r, Node *value);
void region_scale(const Region *r, float share); /* The original's frequencies. */
/* The inputs of the entry's phis from one predecessor. */
Node **region_entry_values(const Region *r, uint32_t predecessor);

/* Takes the end off the loop's preheader and returns that block, so that code can be put before the loop. */
Block *region_detach(Region *r);
/* Ends `from` with the way into the detached loop, which starts with `values`. */
void region_attach(Region *r, Block *from, Node *const *values);

/* A new loop with phis like the region's. Ends `from` with the way into it, and returns its header, which has no end.
 * `values` are those on entry, and become the new phis. */
typedef enum { WITHOUT_POLL, WITH_POLL } Polling;
Block *region_begin_loop(Region *r, Block *from, Node **values, float frequency, Polling polling);
Node *block_add_phi_like(Graph *g, Block *block, const Node *value);              /* It has no inputs yet. */
void block_enter_loop(Graph *g, Block *from, Block *header, Node *const *values); /* In place of its preheader. */
/* Ends `from` with a jump to `to`, and gives its phis these values. */
void block_goto_with(Graph *g, Block *from, Block *to, Node *const *values);
/* Ends `from` with a branch to two new blocks, which are then its successors. */
void block_branch(Graph *g, Block *from, Test test, float probability);

/* Runs the loop's first turn before the loop. */
void loop_peel(Region *r);
/* Puts the test before the loop. Where it holds, a copy of the loop runs instead, whose header is returned. */
Block *loop_version(Region *r, Test test, float probability);

/* Calls `transform` for each loop that is not cold, the most frequent first, while it may copy more. That returns
 * whether it has changed the graph, which is then ordered again. Returns whether any has. */
bool transform_loops(Graph *g, bool (*transform)(Graph *g, const Loop *loop));
