/* An x86-64 assembler. Code is built in a buffer and is position-independent until assembler_copy_to. */
#pragma once

#include "base/vector.h"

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

static inline bool register_is_float(Register r) { return r >= XMM0; }

typedef struct {
    bool is_memory;
    int8_t base, index; /* A register operand is in `base`. */
    uint8_t shift;
    int32_t displacement;
} Operand;

static inline Operand in_register(Register r) { return (Operand){false, (int8_t)r, NO_REGISTER, 0, 0}; }
static inline Operand at_indexed(Register base, Register index, int shift, int32_t displacement) {
    return (Operand){true, (int8_t)base, (int8_t)index, (uint8_t)shift, displacement};
}
static inline Operand at(Register base, int32_t displacement) { return at_indexed(base, NO_REGISTER, 0, displacement); }
/* The address is below 2 GB. */
static inline Operand at_address(const void *address) { return at(NO_REGISTER, (int32_t)(intptr_t)address); }
static inline bool operand_is(Operand operand, Register r) { return !operand.is_memory && operand.base == r; }

static inline bool fits_int8(int64_t value) { return value == (int8_t)value; }
static inline bool fits_int32(int64_t value) { return value == (int32_t)value; }

/* The width of an operation, as log2 of its bytes. */
typedef enum { BYTE, WORD, DWORD, QWORD } Width;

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

/* Zero-filled memory is an unbound label. */
typedef struct {
    uint32_t bound;          /* Its offset + 1. */
    uint32_t last_use;       /* The end of the last 32-bit field that waits for it; each holds the one before. */
    uint32_t last_short_use; /* The same for 8-bit fields; each holds its distance from the one before. */
} Label;

typedef struct {
    uint32_t end; /* Of a 32-bit field that is to reach `target`. */
    const void *target;
} Relocation;

typedef struct {
    uint32_t end;
    uint8_t saving; /* The bytes that its short form saves, or 0 if it must be long. */
} ForwardJump;

typedef struct {
    Arena *arena;
    uint8_t *bytes;
    uint32_t size, capacity;
    VECTOR(Relocation) relocations;
    VECTOR(uint32_t) absolute_ends; /* Of the 32-bit field of each operand that is at_address. */
    VECTOR(uint8_t) literals;
    VECTOR(uint32_t) literal_ends; /* Of each field that holds an offset in `literals`. */
    VECTOR(ForwardJump) jumps;     /* Of the trial. */
    uint32_t jumps_made;
    bool is_trial; /* The same code will be assembled again, after assembler_end_trial. */
    bool uses_vex; /* For scalar SSE instructions too. */
} Assembler;

/* Empties the buffer. From now on a forward jump is short if the trial has shown that it can be. */
void assembler_end_trial(Assembler *a);
/* Constant data of 8, 16 or 32 bytes, for an instruction that has no immediate. It goes after the code. */
Operand asm_literal(Assembler *a, const void *data, uint32_t bytes);
void assembler_add_literals(Assembler *a);

/* The targets of relocations are within 2 GB of `destination`. */
void assembler_copy_to(const Assembler *a, uint8_t *destination);

void asm_byte(Assembler *a, int byte);
void asm_int32(Assembler *a, int32_t value);
void asm_nops(Assembler *a, uint32_t bytes);
void asm_align(Assembler *a, uint32_t alignment);

void asm_op(Assembler *a, Width width, Encoding encoding, Register r, Operand operand);
/* A scalar SSE instruction. `int_width` is that of its integer operand, if it has one. */
void asm_scalar(Assembler *a, bool is_double, Width int_width, Encoding encoding, Register r, Operand operand);
/* A VEX instruction: r <- f(source, operand). `wide` is VEX.W and `is_256` VEX.L. */
void asm_vex(Assembler *a, Encoding encoding, bool wide, bool is_256, Register r, Register source, Operand operand);
/* An AVX-512 instruction on vectors of that many bytes. A mask is in k1. A memory operand is a whole vector. */
typedef enum { EVEX_UNMASKED = 0, EVEX_MERGING = 1, EVEX_ZEROING = 0x81 } EvexMask;
void asm_evex(Assembler *a, Encoding encoding, bool wide, int bytes, EvexMask mask, Register r, Register source,
              Operand operand);
void asm_move_vector(Assembler *a, int bytes, Operand to, Operand from); /* At most one of them is in memory. */
/* X_ADD to X_CMP, X_TEST and X_STORE with an immediate. */
void asm_immediate(Assembler *a, Width width, Encoding encoding, Operand operand, int32_t value);
void asm_multiply_immediate(Assembler *a, Width width, Register r, Operand operand, int32_t value);
void asm_shift(Assembler *a, Width width, Shift shift, Register r, int count);
void asm_shift_by_cl(Assembler *a, Width width, Shift shift, Register r);
void asm_unary(Assembler *a, Width width, Unary unary, Operand operand);
void asm_sign_extend_rax(Assembler *a, Width width); /* cdq, cqo */
void asm_byte_swap(Assembler *a, Width width, Register r);
void asm_set(Assembler *a, ConditionCode cc, Register r);
void asm_bit_test_and_set(Assembler *a, Operand operand, int bit);
void asm_load_sse_mode(Assembler *a, Operand from); /* ldmxcsr */
void asm_store_x87_mode(Assembler *a, Operand to);  /* fnstcw */
void asm_lock(Assembler *a);
void asm_pause(Assembler *a);
void asm_clear_upper_halves(Assembler *a); /* vzeroupper */

/* Between a register of either kind and a register or memory. They emit nothing for a move to itself. */
void asm_load(Assembler *a, Width width, Register r, Operand from);
void asm_store(Assembler *a, Width width, Operand to, Register r);
void asm_load_constant(Assembler *a, Register r, int64_t value); /* Keeps the flags. */

void asm_push(Assembler *a, Operand operand);
void asm_pop(Assembler *a, Register r);
void asm_enter(Assembler *a, int32_t frame_bytes);
void asm_leave(Assembler *a);
void asm_return(Assembler *a);
void asm_breakpoint(Assembler *a);

void asm_bind(Assembler *a, Label *label);
void asm_jump(Assembler *a, ConditionCode cc, Label *label);
/* A forward jump of at most 127 bytes: pass its result to asm_land. */
uint32_t asm_skip(Assembler *a, ConditionCode cc);
void asm_land(Assembler *a, uint32_t skip);
void asm_label_address(Assembler *a, Register r, Label *label);
void asm_label_distance(Assembler *a, Label *label); /* 32 bits of data: from their own end to the label. */
void asm_jump_to(Assembler *a, ConditionCode cc, const void *target);
void asm_call_to(Assembler *a, const void *target);
void asm_jump_indirect(Assembler *a, Operand operand);
void asm_call_indirect(Assembler *a, Operand operand);
