/* In which blocks each value is live, and until when. It goes from each use back to the definition. */
#include "jit/backend/low_ir.h"

static void add_live(LowIr *ir, Block *block, Live live, Blocks *work) {
    VECTOR_PUSH_IN(ir->g->arena, &low_block(ir, block)->live_in, live);
    VECTOR_PUSH_IN(ir->g->arena, work, block);
}

/* One value is marked at a time, so if a block has it, it is the last in that block's list. */
static void live_through_end(LowIr *ir, Node *node, Block *block, Blocks *work) {
    LowBlock *low = low_block(ir, block);
    Live *last = low->live_in.count ? &low->live_in.items[low->live_in.count - 1] : NULL;
    if (block == node->block)
        value_of(ir, node)->dies_at_home = LIVES_ON;
    else if (last && last->value == node)
        last->dies_at = LIVES_ON;
    else
        add_live(ir, block, (Live){node, LIVES_ON}, work);
}

void find_liveness(LowIr *ir) {
    Blocks work = {0};
    FOR_EACH (node, ir->shared) {
        if (is_over_budget(ir->c)) return;
        for (const BlockUse *use = value_of(ir, node)->users; use; use = use->next)
            add_live(ir, ir->g->blocks.items[use->block], (Live){node, use->time}, &work);
        while (work.count) {
            const Block *block = work.items[--work.count];
            FOR_EACH (predecessor, block->predecessors) live_through_end(ir, node, predecessor, &work);
        }
    }
}
