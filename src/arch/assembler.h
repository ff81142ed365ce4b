/* The assembler that every processor supplies. Code is built in a buffer and is position-independent until
 * assembler_copy_to. Stubs, barriers, tests and calls are written once, in these terms.
 *
 * The operations are named after those of x86-64, where each is one instruction. Another processor may take several,
 * and has registers of its own for that. Shared code counts on the flags only after X_CMP, X_TEST, a comparison of
 * floats, an X_SUB from memory and asm_shift_and_test. Loads, stores, X_LEA and asm_pop keep the flags. */
#pragma once

#include "base/vector.h"

#ifdef __aarch64__
#include "arch/aarch64/encodings.h"
#else
#include "arch/x64/encodings.h"
#endif

static inline bool register_is_float(Register r) { return r >= FIRST_FLOAT_REGISTER; }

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

/* Zero-filled memory is an unbound label. */
typedef struct {
    uint32_t bound;          /* Its offset + 1. */
    uint32_t last_use;       /* The end of the last 32-bit field that waits for it; each holds the one before. */
    uint32_t last_short_use; /* The same for 8-bit fields; each holds its distance from the one before. */
} Label;

typedef struct {
    uint32_t end; /* Of a FIELD_DISTANCE that is to reach `target`. */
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
    VECTOR(uint32_t) absolute_ends; /* Of the FIELD_WORD of each operand that is at_address. */
    VECTOR(uint8_t) literals;
    VECTOR(uint32_t) literal_ends; /* Of each field that holds an offset in `literals`. */
    VECTOR(ForwardJump) jumps;     /* Of the trial. */
    uint32_t jumps_made;
    uint32_t field_end;  /* Of the latest field that a later run can patch. */
    int32_t frame_bytes; /* As asm_enter was last told. */
    bool is_trial;       /* The same code will be assembled again, after assembler_end_trial. */
    bool uses_vex;       /* For scalar SSE instructions too. */
} Assembler;

void assembler_grow(Assembler *a);
/* Empties the buffer. From now on a forward jump is short if the trial has shown that it can be. */
void assembler_end_trial(Assembler *a);
/* Constant data of 8, 16 or 32 bytes, for an instruction that has no immediate. It goes after the code. */
Operand asm_literal(Assembler *a, const void *data, uint32_t bytes);
void assembler_add_literals(Assembler *a);

/* The targets of relocations are within CALL_REACH_BYTES of `destination`. */
void assembler_copy_to(const Assembler *a, uint8_t *destination);

/* A part of the code that holds a number and can be patched. It is known by its end. */
typedef enum { FIELD_WORD, FIELD_POINTER, FIELD_DISTANCE } CodeField;
void code_field_write(uint8_t *end, CodeField field, uint64_t value); /* A distance counts from `end`. */
uint32_t code_field_word(const uint8_t *end);
/* As asm_load_constant and asm_immediate, but the value is in such a field. They set `field_end`. */
void asm_load_field(Assembler *a, Register r, CodeField field, uint64_t value);
void asm_immediate_field(Assembler *a, Width width, Encoding encoding, Operand operand, int32_t value);

void asm_int32(Assembler *a, int32_t value);
void asm_nops(Assembler *a, uint32_t bytes);
void asm_align(Assembler *a, uint32_t alignment);

void asm_op(Assembler *a, Width width, Encoding encoding, Register r, Operand operand);
void asm_move_vector(Assembler *a, int bytes, Operand to, Operand from); /* At most one of them is in memory. */
/* X_ADD to X_CMP, X_TEST and X_STORE with an immediate. */
void asm_immediate(Assembler *a, Width width, Encoding encoding, Operand operand, int32_t value);
void asm_shift(Assembler *a, Width width, Shift shift, Register r, int count);
void asm_load_shifted(Assembler *a, Shift shift, Register to, Register from, int count); /* All 64 bits. */
void asm_shift_and_test(Assembler *a, Shift shift, Register r, int count); /* CC_E holds if all 64 bits are 0. */
void asm_set(Assembler *a, ConditionCode cc, Register r);

/* Between a register of either kind and a register or memory. They emit nothing for a move to itself. */
void asm_load(Assembler *a, Width width, Register r, Operand from);
void asm_store(Assembler *a, Width width, Operand to, Register r);
void asm_load_constant(Assembler *a, Register r, int64_t value); /* Keeps the flags. */
/* The same for a register of either kind. It may use a literal. */
void asm_load_bits(Assembler *a, Width width, Register r, int64_t bits);

/* Memory order. The stores are of 32 bits. */
void asm_acquire(Assembler *a); /* Earlier loads come before all later accesses. */
/* Earlier stores come before later stores. Compiled code may store, without a fence, an object that the VM has just
 * made or filled, so this comes wherever the VM hands it one. */
void asm_publish(Assembler *a);
void asm_store_release(Assembler *a, Operand to, int32_t value);
void asm_store_fenced(Assembler *a, Operand to, Register r); /* No access passes it either way. It may change `r`. */

/* Jumps unless the floating-point mode is the standard one, or has been made so. `spare` has room for a FloatMode. */
void asm_check_float_mode(Assembler *a, Register scratch, Operand spare, Label *failure);

void asm_push(Assembler *a, Operand operand);
void asm_pop(Assembler *a, Register r);
void asm_enter(Assembler *a, int32_t frame_bytes);
void asm_set_return_address(Assembler *a, Operand from); /* As a call would, ahead of a jump. */
void asm_leave(Assembler *a);
void asm_return(Assembler *a);
void asm_breakpoint(Assembler *a);

void asm_bind(Assembler *a, Label *label);
void asm_jump(Assembler *a, ConditionCode cc, Label *label);
/* A forward jump of at most 127 bytes: pass its result to asm_land. */
uint32_t asm_skip(Assembler *a, ConditionCode cc);
void asm_land(Assembler *a, uint32_t skip);
/* These two may change the flags. */
void asm_jump_if_zero(Assembler *a, Width width, Operand operand, bool is_zero, Label *label);
uint32_t asm_skip_if_zero(Assembler *a, Width width, Operand operand, bool is_zero);
void asm_label_address(Assembler *a, Register r, Label *label);
void asm_label_distance(Assembler *a, Label *label); /* 32 bits of data: from their own end to the label. */
void asm_jump_to(Assembler *a, ConditionCode cc, const void *target);
void asm_call_to(Assembler *a, const void *target);
void asm_jump_indirect(Assembler *a, Operand operand);
void asm_call_indirect(Assembler *a, Operand operand);
/* The same, and meanwhile the return address is just below the stack pointer's present place. Parking reads it there.
 */
void asm_call_pushing(Assembler *a, Register target);
