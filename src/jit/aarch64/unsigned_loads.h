/* A load of a byte or a short, and the mask that takes its sign away again, as one instruction. */
#pragma once

#include "jit/backend/instructions.h"

bool fold_unsigned_load(Selector *s, const Node *masked); /* False if the node is anything else. */
void emit_unsigned_load(Emitter *e, const Node *load);
