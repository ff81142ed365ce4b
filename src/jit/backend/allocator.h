/* The register allocator. It walks the blocks once, each after its forward predecessors.
 *
 * - A live value is in a register, in its spill slot, or in both, and that may change at any instruction. So its live
 *   range is split wherever that helps: round a call, a loop that does not use it, or a cold path.
 * - When no register is free, the value whose next use is farthest away gives way. Uses in cold code do not count.
 * - A constant stays in its register until that is needed, and is then loaded anew rather than spilled.
 * - A join takes its registers from its likeliest predecessor. A loop's header gets the values that the loop uses most.
 * - A value is stored where it loses its register. slots.c may later replace those stores by one at the definition. */
#pragma once

#include "jit/backend/low_ir.h"

typedef struct {
    Node *holders[REGISTER_COUNT];
    RegisterSet taken;
    RegisterSet clean; /* Their values are in their slots too. */
} Assignment;

typedef struct {
    LowIr *ir;
    const Block *block;
    uint32_t position;
    Assignment now;      /* Value.reg says the same. */
    RegisterSet locked;  /* By the current instruction. */
    uint32_t *loop_ends; /* By number: the last position in the loop. */
} Allocator;

#define FAR_AWAY (UINT32_MAX / 2)

static inline void assign(Assignment *assignment, Register r, Node *value, bool is_clean) {
    assignment->holders[r] = value;
    assignment->taken |= only_register(r);
    assignment->clean = (assignment->clean & ~only_register(r)) | (RegisterSet)is_clean << r;
}

/* registers.c */
const Snapshot *take_snapshot(Allocator *a, const Assignment *assignment, RegisterSet which);
void restore_snapshot(Allocator *a, const Snapshot *snapshot);
uint32_t next_use(Allocator *a, const Node *value); /* A position, or FAR_AWAY. */
uint32_t distance_to_use(Allocator *a, const Node *value);
Register preferred_for(const Allocator *a, const Node *value); /* May be NO_REGISTER. */
void add_transfer(Allocator *a, Node *source, Node *target, Register to);

/* edges.c */
const Snapshot *choose_entry(Allocator *a);         /* For the current block, which GOTOs lead to. */
void connect_edge(Allocator *a, const Block *from); /* Adds the transfers of its GOTO. */
