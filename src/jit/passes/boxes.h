/* Integer.valueOf and its kin. Each is one BOX node until escape analysis is done, because the method's own code
 * merges a new object with one from the JDK's cache of small numbers, and no such merge can be removed. */
#pragma once

#include "jit/ir.h"

enum { BOX_CLASS, BOX_VALUE, BOX_CACHE, BOX_CACHE_LENGTH }; /* The inputs of a BOX. */

/* A removed box has two fields: its value, and its cache at BOX_CACHE_OFFSET. */
void box_add_fields(Graph *g, const Node *box, RemovedObject *object);
void box_fill_contents(const Node *box, Node *contents);
static inline Node *box_value_in(const Node *contents) { return contents->inputs[1]; }

/* Appends nodes that yield 1 if `other` is the object that `box` would have yielded for `value`, and otherwise 0.
 * That object has not escaped, so only a cached one can be. */
Node *box_add_identity_test(Graph *g, Block *block, const Node *box, Node *value, Node *other);
