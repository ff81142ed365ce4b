/* Makes two nested loops of one whose header they share. That is how a nest looks when on-stack replacement enters it
 * at an inner loop. The rare back edges get a header of their own, so that the loop of the frequent ones has its
 * invariants and its counter again. */
#include "jit/fold.h"
#include "jit/passes/cloner.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"

#define RARE_SHARE 0.2f
#define DEEPEST_NEST 3

static bool is_rare(const Block *header, uint32_t edge) {
    float most = 0;
    for (uint32_t i = 1; i < header->predecessors.count; i++)
        most = MAX(most, header->predecessors.items[i]->frequency);
    return header->predecessors.items[edge]->frequency < RARE_SHARE * most;
}

/* Whether the phi changes on a rare edge alone, or is set anew there while it counts on the others. */
static bool gains(const Block *header, Node *phi) {
    bool differs_on_rare_edge = false;
    for (uint32_t i = 1; i < phi->input_count; i++) {
        int64_t step;
        bool is_number = phi->type == TYPE_INT || phi->type == TYPE_LONG;
        bool is_regular = (is_number ? without_addend(phi->inputs[i], &step) : node_origin(phi->inputs[i])) == phi;
        if (!is_regular && !is_rare(header, i)) return false;
        differs_on_rare_edge |= is_rare(header, i) && (!is_regular || (is_number && step && !phi_step(phi)));
    }
    return differs_on_rare_edge;
}

static void add_outer_header(Graph *g, Block *header) {
    Block *outer = block_new(g, 0);
    FOR_EACH (phi, header->phis) block_add_phi_like(g, outer, phi);
    Blocks moved = {0};
    FOR_EACH (source, header->predecessors)
        if (!source_index || is_rare(header, source_index)) VECTOR_PUSH_IN(g->arena, &moved, source);
    FOR_EACH (source, moved) {
        uint32_t edge = block_predecessor_index(header, source);
        FOR_EACH (phi, header->phis) node_add_input(g, outer->phis.items[phi_index], phi->inputs[edge]);
        source->successors.count = 0;
        block_link(g, source, outer);
        outer->frequency += source->frequency;
        if (edge) block_remove_predecessor(header, edge);
    }
    Block *preheader = block_new(g, outer->frequency);
    block_goto(g, outer, preheader);
    block_enter_loop(g, preheader, header, outer->phis.items);
    Node *poll = node_copy(g, block_poll(header));
    poll->state = state_on_entry(g, header);
    block_append(g, outer, poll);
}

static bool separate(Graph *g, const Loop *loop) {
    if (loop->header->predecessors.count < 3 || !block_poll(loop->header)) return false;
    FOR_EACH (phi, loop->header->phis)
        if (gains(loop->header, phi)) {
            add_outer_header(g, loop->header);
            return true;
        }
    return false;
}

void separate_loops(Graph *g) {
    for (int depth = 1; depth < DEEPEST_NEST && transform_loops(g, separate); depth++) continue;
}
