/* An index as a constant plus multiples of a few other values. It equals that in its own type's wrapping arithmetic. */
#pragma once

#include "jit/ir.h"

#define MOST_TERMS 4

typedef struct {
    Type type;
    uint32_t count;
    struct {
        Node *value; /* An origin. In a sum of longs it may be an int, which is then widened. */
        int64_t factor;
    } terms[MOST_TERMS];
    int64_t constant;
} LinearSum;

LinearSum linear_sum(Node *value);
bool sums_have_same_terms(const LinearSum *a, const LinearSum *b);
/* What an int sum gains from one turn to the next. False unless each term is invariant or a phi with a step. */
bool sum_step(const LinearSum *sum, const Loop *loop, int64_t *step);
Node *sum_on_entry(Graph *g, const LinearSum *sum, const Loop *loop); /* Of such a sum, in the loop's preheader. */
