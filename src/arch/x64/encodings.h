/* The registers, conditions and operations of x86-64, for arch/assembler.h. */
#pragma once

#include "base/base.h"

typedef enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    XMM0,
    XMM15 = XMM0 + 15,
    REGISTER_COUNT,
    NO_REGISTER = -1,
    LITERALS = -2, /* As an operand's base: see asm_literal. */
} Register;

#define FIRST_FLOAT_REGISTER XMM0
#define C_RESULT RAX
#define SECOND_C_RESULT RDX

#define HAS_MEMORY_OPERANDS true /* Arithmetic reads memory at no cost. */
#define HAS_SHORT_JUMPS true
#define NAN_COMPARES_EQUAL true     /* CC_E holds for it, so a test of floats needs CC_P too. */
#define LONGEST_CODE_BYTES (2 * GB) /* Of one method. */
#define CALL_REACH_BYTES (2 * GB)

/* Whether an addition or a comparison holds the value in the instruction itself. */
static inline bool fits_immediate(int64_t value) { return value == (int32_t)value; }

/* Condition codes; `cc ^ 1` is the opposite. */
typedef enum {
    CC_O,
    CC_NO,
    CC_B,
    CC_AE,
    CC_E,
    CC_NE,
    CC_BE,
    CC_A,
    CC_S,
    CC_NS,
    CC_P,
    CC_NP,
    CC_L,
    CC_GE,
    CC_LE,
    CC_G,
    CC_ALWAYS,
    CC_FLOAT_G = CC_A, /* Neither holds for NaN. */
    CC_FLOAT_GE = CC_AE,
} ConditionCode;

/* An encoding is its opcode, with the escape bytes above that and a mandatory prefix in the top byte. */
typedef enum {
    /* register <- operand */
    X_ADD = 0x03,
    X_OR = 0x0b,
    X_AND = 0x23,
    X_SUB = 0x2b,
    X_XOR = 0x33,
    X_CMP = 0x3b,
    X_MOVSXD = 0x63,
    X_TEST = 0x85,
    X_XCHG = 0x87,
    X_LOAD = 0x8b,
    X_LEA = 0x8d,
    X_CMOV = 0x0f40,
    X_IMUL = 0x0faf,
    X_MOVZX8 = 0x0fb6,
    X_MOVZX16 = 0x0fb7,
    X_BSF = 0x0fbc,
    X_BSR = 0x0fbd,
    X_MOVSX8 = 0x0fbe,
    X_MOVSX16 = 0x0fbf,
    X_POPCNT = 0x73000fb8,
    X_TZCNT = 0x73000fbc,
    X_LZCNT = 0x73000fbd,
    /* operand <- register */
    X_STORE = 0x89,
    X_CMPXCHG = 0x0fb1,
    X_XADD = 0x0fc1,
    /* SSE; asm_scalar adds the prefix for the precision */
    X_FLOAD = 0x0f10,
    X_FSTORE = 0x0f11,
    X_MOVAPS = 0x0f28,
    X_FROM_INT = 0x0f2a,
    X_TO_INT = 0x0f2c,
    X_UCOMISS = 0x0f2e,
    X_SQRT = 0x0f51,
    X_ANDPS = 0x0f54,
    X_ORPS = 0x0f56,
    X_XORPS = 0x0f57,
    X_FADD = 0x0f58,
    X_FMUL = 0x0f59,
    X_CONVERT = 0x0f5a,
    X_FSUB = 0x0f5c,
    X_FMIN = 0x0f5d,
    X_FDIV = 0x0f5e,
    X_FMAX = 0x0f5f,
    X_UCOMISD = 0x66000f2e,
    X_MOVD_TO_XMM = 0x66000f6e,
    X_MOVD_FROM_XMM = 0x66000f7e,
    X_ROUNDSD = 0x660f3a0b,
} Encoding;

/* The form of X_ADD to X_XOR whose result goes to the operand. */
static inline Encoding into_operand(Encoding encoding) { return encoding - 2; }

/* Prefixes as they stand in an encoding, less their top bit so that it fits an int. */
enum { PREFIX_66 = 0x66000000, PREFIX_F2 = 0x72000000, PREFIX_F3 = 0x73000000 };

typedef enum { SHIFT_ROL = 0, SHIFT_ROR = 1, SHIFT_SHL = 4, SHIFT_SHR = 5, SHIFT_SAR = 7 } Shift;
typedef enum { UNARY_NOT = 2, UNARY_NEG = 3, UNARY_MUL = 4, UNARY_IMUL = 5, UNARY_IDIV = 7 } Unary;
