/* The loads and stores whose values memory is known to hold still. */
#pragma once

#include "jit/ir.h"

#define MOST_KNOWN_ACCESSES 48

typedef struct {
    uint32_t count;
    Node *accesses[MOST_KNOWN_ACCESSES]; /* Oldest first. */
} KnownMemory;

Node *memory_value(const KnownMemory *memory, const Node *load); /* NULL if it is not known. */
void memory_apply(KnownMemory *memory, Node *node);              /* For any node. */
/* A copy has room only for what it holds, so nothing may be added to it. */
const KnownMemory *memory_save(Graph *g, const KnownMemory *memory);
/* What is known on entry to the block from its predecessors, given the memory after each, by number. A loop's back
 * edges are left out. Any other predecessor that has none there leaves nothing known. */
void memory_merge(KnownMemory *memory, const Block *block, const KnownMemory *const *after);

bool accesses_have_same_form(const Node *a, const Node *b); /* Whatever their inputs. */
bool accesses_are_to_same_place(const Node *a, const Node *b);
bool accesses_may_overlap(const Node *a, const Node *b);
bool node_may_write(const Node *node, const Node *access); /* What the access reaches. */

/* All that a loop may write. */
typedef struct {
    Nodes stores;
    uint64_t other_aliases; /* A bit for each that is written otherwise. */
} LoopWrites;

LoopWrites loop_writes(Graph *g, const Loop *loop);
bool loop_may_write(const LoopWrites *writes, const Node *access);
void memory_forget(KnownMemory *memory, const LoopWrites *writes);

/* For moving a load to where the program would not have run it. */
static inline bool is_known_array(const Node *value) { return value->stamp.non_null && element_letter(value); }
bool access_is_to_element(const Node *access); /* As the bytecode's are: by an int index, and of the array's type. */
bool is_element_of_known_array(const Node *access); /* Then it is safe wherever its index is in range. */
bool load_is_safe_anywhere(const Node *load);
