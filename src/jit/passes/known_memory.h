/* The loads and stores whose values memory is known to hold still. */
#pragma once

#include "jit/ir.h"

#define MOST_KNOWN_ACCESSES 24

typedef struct {
    uint32_t count;
    Node *accesses[MOST_KNOWN_ACCESSES]; /* Oldest first. */
} KnownMemory;

Node *memory_value(const KnownMemory *memory, const Node *load); /* NULL if it is not known. */
void memory_apply(KnownMemory *memory, Node *node);              /* For any node. */
void memory_forget(KnownMemory *memory, uint64_t aliases);
void memory_intersect(KnownMemory *memory, const KnownMemory *other);
