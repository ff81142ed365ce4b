/* The instructions that only x86-64 has. */
#pragma once

#include "arch/assembler.h"

/* A scalar SSE instruction. `int_width` is that of its integer operand, if it has one. */
void asm_scalar(Assembler *a, bool is_double, Width int_width, Encoding encoding, Register r, Operand operand);
/* A VEX instruction: r <- f(source, operand). `wide` is VEX.W and `is_256` VEX.L. */
void asm_vex(Assembler *a, Encoding encoding, bool wide, bool is_256, Register r, Register source, Operand operand);
/* An AVX-512 instruction on vectors of that many bytes. A mask is in k1. A memory operand is a whole vector. */
typedef enum { EVEX_UNMASKED = 0, EVEX_MERGING = 1, EVEX_ZEROING = 0x81 } EvexMask;
void asm_evex(Assembler *a, Encoding encoding, bool wide, int bytes, EvexMask mask, Register r, Register source,
              Operand operand);
void asm_byte(Assembler *a, int byte);
void asm_multiply_immediate(Assembler *a, Width width, Register r, Operand operand, int32_t value);
void asm_shift_by_cl(Assembler *a, Width width, Shift shift, Register r);
void asm_unary(Assembler *a, Width width, Unary unary, Operand operand);
void asm_sign_extend_rax(Assembler *a, Width width); /* cdq, cqo */
void asm_byte_swap(Assembler *a, Width width, Register r);
void asm_bit_test_and_set(Assembler *a, Operand operand, int bit);
void asm_load_sse_mode(Assembler *a, Operand from); /* ldmxcsr */
void asm_store_x87_mode(Assembler *a, Operand to);  /* fnstcw */
void asm_lock(Assembler *a);
void asm_pause(Assembler *a);
void asm_clear_upper_halves(Assembler *a); /* vzeroupper */
