/* The NEON instructions for vector nodes, given their registers. They use v30, v31 and SCRATCH as scratch. */
#pragma once

#include "arch/aarch64/assembler.h"
#include "jit/vector_ops.h"

/* `result` may be the register of any input. */
void encode_vector_operation(Assembler *a, VectorForm form, Register result, const Register *inputs);
