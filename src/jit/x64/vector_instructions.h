/* The x86-64 instructions for vector nodes, given their registers. They use the mask register k1 as scratch. */
#pragma once

#include "arch/x64/assembler.h"
#include "jit/ir.h"

/* `result` may be the register of any input. */
void encode_vector_operation(Assembler *a, const Node *node, Register result, const Register *inputs);

/* The mask of a VECTOR_LOAD or a VECTOR_STORE, or NULL. */
static inline Node *vector_access_mask(const Node *node) {
    uint32_t input = node->op == IR_VECTOR_STORE ? 3 : 2;
    return input < node->input_count ? node->inputs[input] : NULL;
}
/* An access takes these two steps. The second is one instruction, and the only one that can fault. */
void encode_vector_access_mask(Assembler *a, const Node *node, Register mask);
void encode_vector_access(Assembler *a, const Node *node, Operand address, Register value, Register mask);
