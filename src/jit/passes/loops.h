/* What the passes need to know about a loop. */
#pragma once

#include "jit/ir.h"

static inline Block *loop_preheader(const Loop *loop) { return loop->header->predecessors.items[0]; }
static inline bool loop_is_invariant(const Loop *loop, Node *value) {
    return !loop_contains(loop, node_current(value)->block);
}

uint64_t loop_writes(const Loop *loop); /* A bit for each alias. */

/* An int that moves by a constant step on every back edge, and is tested against a limit before that. */
typedef struct {
    Node *phi, *limit;
    int32_t step;
    bool is_inclusive;   /* It may equal the limit. */
    const Block *inside; /* The test holds in the blocks that this one dominates. */
} Counter;

bool loop_find_counter(const Loop *loop, Node *phi, Counter *counter);
bool counter_cannot_wrap(const Counter *counter);

/* For checks that are made once before the loop. If one has failed, the loop gets no more. */
bool loop_may_speculate(const Loop *loop);
bool loop_often_runs(const Loop *loop, const Block *block);
void loop_add_guard(Graph *g, const Loop *loop, Node *guard);
