/* What compiled code uses the registers of x86-64 for: see jit/backend/convention.h. */
#pragma once

#include "arch/x64/assembler.h"

typedef uint32_t RegisterSet;

#define THREAD_REGISTER R15
#define FRAME_POINTER RBP
#define STACK_POINTER RSP
#define SCRATCH RAX
#define SECOND_SCRATCH R11
#define STUB_SCRATCH R10
#define FLOAT_SCRATCH XMM15
#define KEPT_BY_C (1u << RBX | 1u << R12 | 1u << R13 | 1u << R14)
#define ALLOCATABLE_INTS (KEPT_BY_C | 1u << RCX | 1u << RDX | 1u << RSI | 1u << RDI | 1u << R8 | 1u << R9 | 1u << R10)
#define ALLOCATABLE_FLOATS (0x7fffu << XMM0)

static const Register int_argument_registers[] = {RDI, RSI, RDX, RCX, R8, R9};
static const Register registers_kept_by_c[] = {RBX, R12, R13, R14};
