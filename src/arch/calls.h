/* Calls whose shape is known only at run time.
 *
 * Compiled Java code takes its arguments as C does, but has the thread and the callee's Method in registers of their
 * own, and preserves only the frame pointer and the thread: see jit/backend/convention.h. */
#pragma once

#ifdef __aarch64__
#define INT_ARGUMENT_REGISTERS 8
#define SAVED_REGISTER_COUNT 64
#else
#define INT_ARGUMENT_REGISTERS 6
#define SAVED_REGISTER_COUNT 32
#endif
#define FLOAT_ARGUMENT_REGISTERS 8

/* Offsets in Arguments, for calls.S. */
#define ARGUMENTS_FLOAT_COUNT (8 * (INT_ARGUMENT_REGISTERS + FLOAT_ARGUMENT_REGISTERS) + 4)
#define ARGUMENTS_STACK_COUNT (ARGUMENTS_FLOAT_COUNT + 4)
#define ARGUMENTS_STACK (ARGUMENTS_STACK_COUNT + 8)

#ifndef __ASSEMBLER__
#include "base/base.h"

typedef struct {
    uint64_t ints[INT_ARGUMENT_REGISTERS];
    uint64_t floats[FLOAT_ARGUMENT_REGISTERS];
} ArgumentRegisters;

typedef struct {
    ArgumentRegisters registers;
    uint32_t int_count, float_count, stack_count;
    uint64_t stack[];
} Arguments;

_Static_assert(offsetof(Arguments, float_count) == ARGUMENTS_FLOAT_COUNT, "calls.S");
_Static_assert(offsetof(Arguments, stack_count) == ARGUMENTS_STACK_COUNT, "calls.S");
_Static_assert(offsetof(Arguments, stack) == ARGUMENTS_STACK, "calls.S");

static inline Arguments *arguments_begin(Arguments *a) {
    a->int_count = a->float_count = a->stack_count = 0;
    return a;
}

/* On the caller's stack, and no larger than needed: a recursion may pass through here at each level. */
#define ARGUMENTS_FOR(most) arguments_begin(__builtin_alloca(sizeof(Arguments) + (most) * sizeof(uint64_t)))

static inline void arguments_add_int(Arguments *a, uint64_t bits) {
    if (a->int_count < INT_ARGUMENT_REGISTERS)
        a->registers.ints[a->int_count++] = bits;
    else
        a->stack[a->stack_count++] = bits;
}

/* A float is in the low half. */
static inline void arguments_add_float(Arguments *a, uint64_t bits) {
    if (a->float_count < FLOAT_ARGUMENT_REGISTERS)
        a->registers.floats[a->float_count++] = bits;
    else
        a->stack[a->stack_count++] = bits;
}

typedef struct {
    uint64_t int_bits;
    double float_bits; /* A float is in the low half. */
} CallResult;

MAY_GC CallResult arch_call_c(const void *function, const Arguments *arguments);
/* Calls compiled code with its thread and method. */
MAY_GC CallResult arch_call(const void *target, const Arguments *arguments, void *thread, void *method);

/* The entry of every method that has no machine code. It is code, to be called by compiled code only. */
extern const void *arch_enter_interpreter;
extern const void *arch_interpreter_stub; /* Where it jumps; set before any code is compiled. */
/* Maps the page, with code that can stand for that entry. False if it cannot. */
bool arch_copy_interpreter_entry(void *page);

/* What a stub saves just below its frame pointer when compiled code calls the VM, by register number. */
typedef struct {
    uint64_t values[SAVED_REGISTER_COUNT];
} SavedRegisters;

static inline SavedRegisters *saved_registers(void **stub_fp) { return (SavedRegisters *)stub_fp - 1; }
#endif
