/* A query of constants.c that only concatenations need. */
#pragma once

#include "jit/queries/queries.h"

/* An element of a concatenation's appendix, whose strings come from the class file and never change. NULL unless the
 * array is a constant. */
MAY_GC Node *constant_literal(Compilation *c, Node *texts, int index);
