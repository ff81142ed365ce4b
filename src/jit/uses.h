/* Lists of uses. They are a snapshot that a pass makes when it needs one, so the graph pays nothing to keep them. */
#pragma once

#include "jit/ir.h"

#define USE_IN_STATE UINT32_MAX

typedef struct {
    Node *user;
    uint32_t input; /* Which of the user's inputs it is, or USE_IN_STATE. */
} Use;

typedef struct {
    Use *items;
    uint32_t count;
} UseList;

typedef struct {
    UseList *lists; /* By id. */
    uint32_t count;
} Uses;

typedef enum { INPUTS_ONLY, INPUTS_AND_STATES } UseKinds;

/* The uses in some blocks of a resolved graph, such as g->blocks or a loop's, in the order of those blocks. A node
 * whose state has a value several times uses it once. States make the lists much longer. */
Uses uses_find(Graph *g, Blocks blocks, UseKinds kinds);

/* Empty for a constant, and for a node that is newer than the snapshot. */
static inline UseList uses_of(const Uses *uses, const Node *value) {
    return value->id < uses->count ? uses->lists[value->id] : (UseList){0};
}

/* Where the value must be available: for a phi's input, that is a predecessor. */
static inline Block *use_block(Use use) {
    return use.user->op == IR_PHI ? use.user->block->predecessors.items[use.input] : use.user->block;
}
