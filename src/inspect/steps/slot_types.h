/* What each local and operand holds before each instruction of verified code. */
#pragma once

#include "model/method.h"

#define SLOT_UNSET '-' /* Not the same kind of value on every path, or the second half of a long or double. */

/* By bci: NULL where no instruction can start, else a terminated row of type letters, the locals first.
 * NULL if the method is too large for that. */
const char *const *slot_types(Arena *arena, const MethodBody *body);
