/* What the engine needs to know of the profile after the code has been made, and the counting in optimized code. */
#include "jit/compilation.h"
#include "jit/history.h"

#define CALL_WORK 10
#define NOTABLE_SHARE 0.1f /* Of a loop's turns. */

static bool calls_often(const Loop *loop) {
    FOR_EACH (block, loop->blocks)
        FOR_EACH (node, block->nodes)
            if (node->op == IR_CALL && block->frequency >= NOTABLE_SHARE * loop->header->frequency) return true;
    return false;
}

static bool has_removed_object(const State *state) {
    for (uint32_t i = 0; i < state->count; i++)
        if (state->values[i]->op == IR_REMOVED) return true;
    return false;
}

/* A long call that begins while the method is profiled ends up in OSR code, which cannot remove the objects that were
 * made before the loop. That risk is not taken where no call is left to inline. */
static bool is_best_left_alone(const Graph *g) {
    bool has_much_to_lose = false;
    FOR_EACH (block, g->blocks) {
        if (block->is_cold) continue;
        FOR_EACH (node, block->nodes)
            if (node->op == IR_CALL) return false;
        has_much_to_lose |= block_poll(block) && has_removed_object(block_poll(block)->state);
    }
    return has_much_to_lose;
}

/* Beside a call the counting costs little, and a thorough compilation may inline that call. Returns the turns that are
 * counted in one call. */
static float count_turns(Compilation *c) {
    float turns = 0;
    FOR_EACH (loop, c->graph.loops) {
        Node *poll = block_poll(loop->header);
        if (!poll || poll->state->caller || !calls_often(loop)) continue;
        if (c->task.osr_bci == NO_OSR && has_removed_object(poll->state)) continue;
        poll->bits = meta_ref(&history_of(c->task.body)->countdown[MODE_OPTIMIZED]);
        turns += loop->header->frequency;
    }
    return turns;
}

uint32_t weigh(Compilation *c) {
    float work = CALL_WORK;
    FOR_EACH (block, c->graph.blocks) {
        uint32_t operations = 1;
        FOR_EACH (node, block->nodes) {
            if (node->op == IR_CALL || node->op == IR_CALL_VM || node->op == IR_POLL) node->reason = block->is_cold;
            operations += node->op == IR_CALL ? CALL_WORK : 1;
        }
        work += block->frequency * (float)operations;
    }
    if (c->task.mode == MODE_OPTIMIZED && c->task.has_countdown) {
        c->task.has_countdown = !is_best_left_alone(&c->graph);
        if (c->task.has_countdown) work /= 1 + count_turns(c) / CALL_WEIGHT;
    }
    return work < (float)INT32_MAX ? (uint32_t)work : INT32_MAX;
}
