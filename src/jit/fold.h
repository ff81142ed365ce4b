/* What can be decided about a node from its inputs alone. */
#pragma once

#include "jit/ir.h"

/* fold.c. Returns an existing node with the same value, or `node`, which may have been rewritten and has its stamp. */
Node *fold(Graph *g, Node *node);

void drop_overflow_check(Node *checked); /* It becomes the plain operation. */

/* Splits an integer into a constant and the origin of the rest, which is NULL if there is none. */
Node *without_addend(Node *value, int64_t *addend);

typedef enum { OUTCOME_FALSE, OUTCOME_TRUE, OUTCOME_UNKNOWN } Outcome;

/* fold_tests.c. Also brings the test into its simplest form. */
Outcome fold_test(Graph *g, Test *test);
Outcome test_outcome_for(Test test, Stamp a, Stamp b); /* Given what is known of its operands. */
/* Whether it can be made where the program would not have made it. */
static inline bool test_is_safe_anywhere(Test test) {
    return test.kind != TEST_COUNTDOWN && (test.kind != TEST_EXACT || test.a->stamp.non_null);
}
/* What is known of `value`, an operand of the test, where the test holds. */
Stamp stamp_given(Test test, Node *value, Stamp stamp);

/* range.c: the values that an int or a long can have. A long has no stamp, so its range comes from its last few
 * operations. */
typedef struct {
    int64_t min, max;
} Range;
Range range_of_type(Type type);
Range range_of(const Node *value);
bool cannot_overflow(Op op, const Node *a, const Node *b); /* For a sum, a difference, a product or a left shift. */
static inline bool range_is_within(Range inner, Range outer) {
    return inner.min >= outer.min && inner.max <= outer.max;
}

/* stamp.c */
Stamp stamp_range(int64_t min, int64_t max); /* Every int, if those overflow. */
Stamp stamp_of_letter(char letter);
Stamp stamp_of_class(Class *type, bool non_null);
Stamp stamp_union(Type type, Stamp a, Stamp b);
Stamp stamp_intersection(Type type, Stamp a, Stamp b);
bool stamp_equal(Stamp a, Stamp b);
/* For a node that moves. Its own may hold only where it was: an input may have been replaced by one that says less. */
Stamp stamp_from_inputs(Node *node);
Stamp stamp_of_phi(const Node *phi);
Stamp stamp_of_arithmetic(const Node *node); /* Of an int. */
bool class_is_exact(const Class *type);      /* No other class can ever be its subtype. */
