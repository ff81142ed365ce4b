/* Strings that are made from parts in one step: the result is measured, allocated once and filled in place. */
#pragma once

#include "jit/frontend/builder.h"
#include "model/concatenation.h"

#define MOST_PARTS 64

typedef struct {
    char letter; /* I, J, C, Z, or L for a String that may be null. */
    Node *value;
} Part;

/* It traps for TRAP_RANGE_CHECK if the result has fewer than `shortest` characters or is huge. */
MAY_GC Node *concatenate(Builder *b, const Part *parts, int count, int shortest);

/* For the methods to which indy/concat.c links. As build_intrinsic. */
bool is_concatenation(const Method *method);
MAY_GC bool build_concatenation(Builder *b, Call call);

/* append_chains.c. Each returns false if the current instruction, a `new` or an invoke, is no part of a chain. */
bool start_append_chain(Builder *b);
MAY_GC bool continue_append_chain(Builder *b);
