/* The types that locals and operands have before the instructions of verified code without jsr. The interpreter's
 * frames do not record them. A "row" has a type of classfile/descriptor.h for each slot, and a terminator. */
#pragma once

#include "classfile/classfile.h"

#define SLOT_UNSET '-' /* Not the same kind of value on every path, or the second half of a long or double. */

/* By bci: NULL where no instruction is reached, else a row of the locals and then the operands.
 * NULL if the method is too large for that. */
const char *const *slot_types(Arena *arena, const Constants *constants, const Bytecode *code, const char *descriptor,
                              bool is_static);

/* A row of the operands alone, before an instruction that is reached. For a method of any size. */
const char *operand_types_at(Arena *arena, const Constants *constants, const Bytecode *code, int bci);
