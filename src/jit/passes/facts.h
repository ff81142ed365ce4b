/* What the tests on the way to a place have shown. Blocks are visited in a walk of the dominator tree. */
#pragma once

#include "jit/fold.h"

typedef struct Fact Fact;

typedef struct {
    Graph *g;
    const Block *block; /* The current one. */
    Fact **about;       /* By the id of an operand's origin; the last is for constants. */
    uint32_t count;
} Facts;

Blocks dominator_walk(Graph *g);
/* If only one side of a branch leads to the block, the test that holds there. */
bool block_entry_test(const Block *block, Test *test);

Facts facts_new(Graph *g);
void facts_enter(Facts *facts, const Block *block);
/* `guard` is the node that shows it, or NULL for a branch. */
void facts_add(Facts *facts, Test test, Node *guard);
Stamp facts_stamp(Facts *facts, Node *value);
/* If an earlier guard decides the test, that is put in `guard`. */
Outcome facts_decide(Facts *facts, Test test, Node **guard);
