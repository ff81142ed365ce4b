/* What compiled code uses the registers of AArch64 for: see jit/backend/convention.h. */
#pragma once

#include "arch/aarch64/assembler.h"

typedef uint64_t RegisterSet;

#define THREAD_REGISTER X28
#define FRAME_POINTER X29
#define STACK_POINTER SP
#define SCRATCH X9
#define SECOND_SCRATCH X10
#define STUB_SCRATCH X11
#define FLOAT_SCRATCH V30
#define REGISTERS_FROM(first, end) (((RegisterSet)1 << (end)) - ((RegisterSet)1 << (first)))
#define KEPT_BY_C REGISTERS_FROM(X19, X28)
#define ALLOCATABLE_INTS (REGISTERS_FROM(X0, X9) | REGISTERS_FROM(X11, CONSTANT_TEMPORARY) | KEPT_BY_C)
#define ALLOCATABLE_FLOATS REGISTERS_FROM(V0, V30)

static const Register int_argument_registers[] = {X0, X1, X2, X3, X4, X5, X6, X7};
static const Register registers_kept_by_c[] = {X19, X19 + 1, X19 + 2, X19 + 3};
