/* Moves the test at the top of a loop without a poll to its bottom, so that a turn takes one jump. A copy of the test
 * goes before the loop. With a poll there would be no gain: its branch is the jump back. */
#include "jit/passes/cloner.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define MOST_NODES 4
#define LEAST_TRIPS 2

static void swap_predecessors(Block *block) {
    Block **predecessors = block->predecessors.items, *first = predecessors[0];
    predecessors[0] = predecessors[1];
    predecessors[1] = first;
    FOR_EACH (phi, block->phis) {
        Node *input = phi->inputs[0];
        phi->inputs[0] = phi->inputs[1];
        phi->inputs[1] = input;
    }
}

static bool rotate(Graph *g, const Loop *loop) {
    Block *header = loop->header;
    if (block_poll(header) || header->end->op != IR_IF || header->predecessors.count != 2 ||
        block_size(header) > MOST_NODES || !loop_has_trips(loop, LEAST_TRIPS))
        return false;
    Block *const *sides = header->successors.items, *body = sides[!loop_contains(loop, sides[0])];
    bool is_at_bottom = !block_size(body) && body->successors.items[0] == header;
    if (loop_contains(loop, sides[0]) == loop_contains(loop, sides[1]) || is_at_bottom) return false;
    Region *r = region_of_block(g, header);
    Node **values = region_entry_values(r, 0);
    Block *preheader = region_detach(r);
    region_copy(r, preheader, values, preheader->frequency / header->frequency);
    block_remove_predecessor(header, 0);
    swap_predecessors(body);
    return true;
}

void rotate_loops(Graph *g) { transform_loops(g, rotate); }
