/* The instructions that only AArch64 has. An opcode is the instruction with 0 for its registers, in its form for 32
 * bits or for floats. */
#pragma once

#include "arch/assembler.h"

#define INSTRUCTION_SIZE 4
#define WHOLE_VECTOR ((Width)(QWORD + 1))
#define A_NOP 0xd503201fu
#define A_B 0x14000000u
#define A_BL 0x94000000u
#define A_BLR 0xd63f0000u
#define A_LDR 0xf9400000u /* Of 64 bits. */

typedef enum {
    A_AND = 0x0a000000,
    A_ADD = 0x0b000000,
    A_ORR = 0x2a000000,
    A_ADDS = 0x2b000000,
    A_EOR = 0x4a000000,
    A_SUB = 0x4b000000,
    A_ANDS = 0x6a000000,
    A_SUBS = 0x6b000000,
    A_CSEL = 0x1a800000,
    A_CSINC = 0x1a800400,
    A_CSINV = 0x5a800000,
    A_SDIV = 0x1ac00c00,
    A_SHIFT = 0x1ac02000, /* Plus a Shift << 10. */
    A_MADD = 0x1b000000,
    A_MSUB = 0x1b008000,
    A_SMADDL = 0x1b200000,
    A_SMULH = 0x1b407c00,
    A_RBIT = 0x5ac00000,
    A_CLZ = 0x5ac01000,
    A_REV = 0x5ac00800,
    A_REV64 = 0x5ac00c00,

    A_FMUL = 0x1e200800,
    A_FDIV = 0x1e201800,
    A_FADD = 0x1e202800,
    A_FSUB = 0x1e203800,
    A_FMAX = 0x1e204800,
    A_FMIN = 0x1e205800,
    A_FCMP = 0x1e202000,
    A_FCSEL = 0x1e200c00,
    A_FMOV = 0x1e204000,
    A_FABS = 0x1e20c000,
    A_FNEG = 0x1e214000,
    A_FSQRT = 0x1e21c000,
    A_FRINTN = 0x1e244000,
    A_FRINTP = 0x1e24c000,
    A_FRINTM = 0x1e254000,
    A_FMADD = 0x1f000000,
    A_TO_FLOAT = 0x1e224000, /* These three take the width of their input. */
    A_TO_DOUBLE = 0x1e22c000,
    A_TO_HALF = 0x1e23c000,
    A_FROM_HALF = 0x1ee24000,
    A_SCVTF = 0x1e220000, /* These four have A_WIDE for a long. */
    A_FCVTZS = 0x1e380000,
    A_FMOV_TO_INT = 0x1e260000,
    A_FMOV_FROM_INT = 0x1e270000,
    A_CNT = 0x0e205800, /* Of eight bytes. */
    A_ADDV = 0x0e31b800,
} A64Opcode;

#define A_WIDE 0x80000000u
static inline uint32_t wide_if(Width width) { return width == QWORD ? A_WIDE : 0; }
/* Parts of an opcode. */
static inline uint32_t with_addend(Register r) { return (uint32_t)(r & 31) << 10; }
static inline uint32_t with_condition(ConditionCode cc) { return (uint32_t)cc << 12; }
static inline uint32_t with_shift(Shift shift, int count) { return (uint32_t)shift << 22 | (uint32_t)count << 10; }
/* In a sum of longs, the second operand is an int, which is extended and then shifted left by at most 4. */
#define LONGEST_EXTENDED_SHIFT 4
static inline uint32_t with_extension(bool is_signed, int count) {
    return 0x204000 | (uint32_t)is_signed << 15 | (uint32_t)count << 10;
}
#define A_INVERTS 0x200000u /* The second operand of a logical instruction. */

/* `width` is that of the ints, or of the floats. An instruction with one input has X0 as `m`. */
void a64_int(Assembler *a, Width width, uint32_t opcode, Register d, Register n, Register m);
void a64_float(Assembler *a, Width width, uint32_t opcode, Register d, Register n, Register m);
/* d = n op value, for X_ADD to X_TEST and any value. The two that only set the flags have ZERO_REGISTER as `d`. */
void a64_immediate(Assembler *a, Width width, Encoding encoding, Register d, Register n, int64_t value);
bool a64_holds_immediate(Width width, Encoding encoding, int64_t value); /* In one instruction. */
void a64_shift(Assembler *a, Width width, Shift shift, Register d, Register n, int count);
void a64_extract(Assembler *a, Width width, Register d, Register n, int first, int count); /* Bits, unsigned. */
uint32_t a64_skip_if_odd(Assembler *a, Register r);                                        /* As asm_skip. */
uint32_t a64_opcode_of(Encoding encoding);                                                 /* Of X_ADD to X_TEST. */

/* An operand for the same place that one load or store can hold, so that the next instruction is the one that may
 * fault. These two may use ADDRESS_TEMPORARY. */
Operand a64_reach(Assembler *a, Width width, Operand operand);
Register a64_address(Assembler *a, Operand operand);

/* Sequentially consistent among themselves, and so also acquiring or releasing. The load extends with zeros. */
void a64_load_acquire(Assembler *a, Width width, Register r, Register address);
void a64_store_release(Assembler *a, Width width, Register r, Register address);

/* Each yields in `found` what the memory held. Its first instruction is the one that may fault, and `found` is not one
 * of its inputs, except that with LSE it must hold the expected value already. */
typedef enum { ATOMIC_ADD, ATOMIC_OR, ATOMIC_EXCHANGE, ATOMIC_COMPARE_EXCHANGE } AtomicKind;
typedef struct {
    AtomicKind kind;
    Width width;
    Register address, value, expected, found;
    bool uses_lse;
} Atomic;
void a64_atomic(Assembler *a, Atomic atomic);

typedef enum { DMB_LOADS = 0x9, DMB_STORES = 0xa, DMB_ALL = 0xb } DataBarrier; /* ishld, ishst and ish */
void a64_fence(Assembler *a, DataBarrier barrier);
void a64_pause(Assembler *a);
