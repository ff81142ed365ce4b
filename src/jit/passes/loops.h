/* What the passes need to know about a loop. */
#pragma once

#include "jit/ir.h"

static inline Block *loop_preheader(const Loop *loop) { return loop->header->predecessors.items[0]; }
static inline bool loop_is_invariant(const Loop *loop, Node *value) {
    return !loop_contains(loop, node_current(value)->block);
}
/* The value as it is known before the loop, or NULL. A number may lose what the loop has learnt about it. */
Node *loop_invariant_form(const Loop *loop, Node *value);
static inline bool block_is_header(const Block *block) { return block->loop && block->loop->header == block; }
/* Whether its header runs at least so often each time that it is entered, by the profile. */
static inline bool loop_has_trips(const Loop *loop, float trips) {
    return loop->header->frequency >= trips * loop_preheader(loop)->frequency;
}

uint32_t block_size(const Block *block); /* The nodes that become code. */
uint32_t loop_size(const Loop *loop);
/* It often calls, allocates or synchronizes, so that little can be gained. Or it has a leaf call, which does not poll.
 */
bool loop_is_slow(const Loop *loop);
bool loop_is_slow_but_for_locks(const Loop *loop);
bool loop_always_runs(const Loop *loop, const Block *block); /* In each turn that reaches a back edge. */
bool loop_often_runs(const Loop *loop, const Block *block);

/* What every back edge adds to an int or long phi of a header; 0 unless that is one constant. */
int32_t phi_step(Node *phi);

/* A phi with a step that is tested against a limit in each turn. normalize_counters brings most counted loops into the
 * simplest form: an int that cannot wrap, and an invariant limit that it never equals inside the loop. */
typedef struct {
    Node *phi, *limit;
    int32_t step;
    bool is_inclusive; /* It may equal the limit. */
    Block *inside;     /* The test holds in the blocks that this one dominates. */
} Counter;

bool loop_find_limit(const Loop *loop, Counter *counter); /* For the phi and the step that it has. */
bool loop_find_counter(const Loop *loop, Node *phi, Counter *counter);
bool loop_is_counted(const Loop *loop, Counter *counter); /* Finds one whose limit is invariant. */
bool counter_cannot_wrap(const Counter *counter);
/* The test that `count` is short of `limit`, for a counter that moves by `step`. */
static inline Test test_is_short_of(int32_t step, Node *count, Node *limit) {
    return (Test){TEST_LT, false, step > 0 ? count : limit, step > 0 ? limit : count};
}

State *state_on_entry(Graph *g, Block *header); /* Its poll's, before the first turn. */

/* For checks that are made once before the loop. If one has failed, the loop gets no more for the same reason. */
bool loop_may_speculate(const Loop *loop, TrapReason reason);
void loop_add_guard(Graph *g, const Loop *loop, Node *guard, TrapReason reason);
void loop_require(Graph *g, const Loop *loop, Test test, TrapReason reason); /* Unless it is known to hold. */
/* Returns the index, checked against the array's length. */
Node *loop_require_index(Graph *g, const Loop *loop, Node *array, Node *index, TrapReason reason);

void guard_to_refinement(Node *guard); /* For one with a value, whose test is known to hold. */
Node *block_take_first(Block *block);  /* Removes that node. */
/* Appends the node, unless it folds to another. Returns what stands for it. */
Node *block_add_folded(Graph *g, Block *block, Node *node);
Node *block_add_constant(Graph *g, Block *block, Node *value, int64_t addend);
Node *block_convert(Graph *g, Block *block, Type type, Node *value); /* Between int and long, if need be. */
