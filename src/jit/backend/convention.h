/* How compiled code uses the registers; arch/calls.h has the calls.
 *
 * - SCRATCH, SECOND_SCRATCH and FLOAT_SCRATCH hold nothing from one node to the next.
 * - SCRATCH brings a method its Method, and takes back its result, unless that is a float.
 * - STUB_SCRATCH takes no argument, so it is free on entry to a method.
 * - A register with a 32-bit value has its upper half clear, so that a reference or an index can be part of an address.
 */
#pragma once

#include "arch/assembler.h"
#include "arch/calls.h"
#include "model/thread.h"

#ifdef __aarch64__
#include "jit/aarch64/registers.h"
#else
#include "jit/x64/registers.h"
#endif

#define METHOD_REGISTER SCRATCH
#define ALLOCATABLE (ALLOCATABLE_INTS | ALLOCATABLE_FLOATS)
#define C_ARGUMENT(index) int_argument_registers[index]

typedef struct {
    uint32_t ints, floats, on_stack;
} ArgumentCounts;

/* Where C, and compiled code, pass the next argument: a register, or an offset from the caller's stack pointer. */
static inline Operand next_argument_place(ArgumentCounts *counts, bool is_float) {
    if (is_float && counts->floats < FLOAT_ARGUMENT_REGISTERS)
        return in_register(FIRST_FLOAT_REGISTER + counts->floats++);
    if (!is_float && counts->ints < INT_ARGUMENT_REGISTERS) return in_register(int_argument_registers[counts->ints++]);
    return at(STACK_POINTER, (int32_t)(counts->on_stack++ * sizeof(Slot)));
}

/* Where the callee finds an argument that its caller has put on the stack. */
static inline Operand incoming_argument(Operand place) {
    return at(FRAME_POINTER, 2 * (int32_t)sizeof(void *) + place.displacement);
}

static inline Register scratch_for(bool is_float) { return is_float ? FLOAT_SCRATCH : SECOND_SCRATCH; }

/* The first register of the set, or REGISTER_COUNT if it is empty. */
static inline int64_t lowest_register(int64_t set) { return __builtin_ctzll((uint64_t)set | 1ull << REGISTER_COUNT); }
static inline int64_t drop_lowest_register(int64_t *set) {
    *set &= *set - 1;
    return lowest_register(*set);
}

#define FOR_EACH_REGISTER(r, set) \
    for (int64_t r##_set = (set), r = lowest_register(r##_set); r##_set; r = drop_lowest_register(&r##_set))

#define THREAD_FIELD(name) at(THREAD_REGISTER, offsetof(Thread, name))

typedef enum { NULL_FAULTS, NULL_STAYS } NullDecoding; /* Whether null may become the heap's base, or must give 0. */

/* Puts a reference's address in a register. It may change the flags. */
static inline void emit_decode(Assembler *a, Register to, Register ref, NullDecoding null) {
    if (refs_are_plain()) return asm_op(a, QWORD, X_LEA, to, at_indexed(NO_REGISTER, ref, PLAIN_REF_SHIFT, 0));
    asm_load(a, QWORD, to, in_register(ref));
    asm_shift_and_test(a, SHIFT_SHL, to, REF_SHIFT);
    if (!ref_encoding.base) return;
    uint32_t is_null = null == NULL_STAYS ? asm_skip(a, CC_E) : 0;
    asm_op(a, QWORD, X_ADD, to, THREAD_FIELD(heap_base));
    if (null == NULL_STAYS) asm_land(a, is_null);
}

static inline void emit_encode(Assembler *a, Register to, Register address) {
    asm_load_shifted(a, SHIFT_SHR, to, address, REF_SHIFT);
    if (ref_encoding.base) asm_op(a, DWORD, X_LOAD, to, in_register(to)); /* Clears the upper half. */
}

static inline Operand at_plain_reference(Register ref, int32_t offset) {
    return at_indexed(NO_REGISTER, ref, PLAIN_REF_SHIFT, offset);
}
