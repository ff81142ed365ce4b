/* The registers, conditions and operations of AArch64, for arch/assembler.h. */
#pragma once

#include "base/base.h"

typedef enum {
    X0,
    X1,
    X2,
    X3,
    X4,
    X5,
    X6,
    X7,
    X8,
    X9,
    X10,
    X11,
    /* The next four belong to the assembler. It keeps nothing in the first three from one of its functions to the next.
     */
    CONSTANT_TEMPORARY = 15,
    ADDRESS_TEMPORARY,
    VALUE_TEMPORARY,
    SAVED_LINK, /* The return address of a method without a frame, while it calls a stub. */
    X19,
    X28 = 28,
    X29,
    LINK_REGISTER,
    SP,
    ZERO_REGISTER = SP, /* The instruction decides which of the two it is. */
    V0,
    V30 = V0 + 30,
    FLOAT_TEMPORARY, /* It is in no set of registers, which needs a bit to spare. */
    REGISTER_COUNT = FLOAT_TEMPORARY,
    NO_REGISTER = -1,
    LITERALS = -2, /* As an operand's base: see asm_literal. */
} Register;

#define FIRST_FLOAT_REGISTER V0
#define C_RESULT X0
#define SECOND_C_RESULT X1

#define HAS_MEMORY_OPERANDS false
#define HAS_SHORT_JUMPS false
#define NAN_COMPARES_EQUAL false
#define LONGEST_CODE_BYTES (1 * MB) /* Of one method: the reach of a conditional branch. */
#define CALL_REACH_BYTES (128 * MB)

/* Whether an addition or a comparison holds the value in the instruction itself. */
static inline bool fits_immediate(int64_t value) { return value > -4096 && value < 4096; }

/* Condition codes; `cc ^ 1` is the opposite. */
typedef enum {
    CC_E,
    CC_NE,
    CC_AE,
    CC_B,
    CC_S,
    CC_NS,
    CC_O,
    CC_NO,
    CC_A,
    CC_BE,
    CC_GE,
    CC_L,
    CC_G,
    CC_LE,
    CC_ALWAYS,
    CC_P = CC_O,       /* One of two floats is NaN. */
    CC_FLOAT_G = CC_G, /* Neither holds for NaN. */
    CC_FLOAT_GE = CC_GE,
} ConditionCode;

typedef enum {
    X_ADD = 1,
    X_SUB,
    X_CMP,
    X_AND,
    X_OR,
    X_XOR,
    X_TEST,
    X_LOAD,
    X_STORE,
    X_LEA,
    X_MOVZX8,
    X_MOVZX16,
    X_MOVSX8,
    X_MOVSX16,
    X_MOVSXD,
    X_XORPS,
    X_UCOMISS,
    X_UCOMISD,
    X_CMOV = 0x20, /* Plus a condition. */
} Encoding;

typedef enum { SHIFT_SHL, SHIFT_SHR, SHIFT_SAR, SHIFT_ROR } Shift; /* As an instruction numbers them. */
