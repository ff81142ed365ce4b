/* Calls to and from C with every argument and result register in memory, for the foreign API. */
#pragma once

/* Offsets in RegisterFile, for register_file.S. */
#define FILE_STACK_BYTES 8
#define FILE_STACK 16
#define FILE_INTS 24
#define FILE_VECTORS 80
#define FILE_INT_RESULTS 208
#define FILE_VECTOR_RESULTS 224
#define FILE_BYTES 288

#ifndef __ASSEMBLER__
#include "arch/assembler.h"
#include "arch/calls.h"

/* JDK 17 fills and reads such a record itself, so the layout is that of its BufferLayout. */
typedef struct {
    const void *function;
    uint64_t stack_bytes; /* A multiple of 8. */
    char *stack;
    uint64_t ints[INT_ARGUMENT_REGISTERS + 1]; /* The last is rax, for a variadic function. */
    uint64_t vectors[FLOAT_ARGUMENT_REGISTERS][2];
    uint64_t int_results[2];
    uint64_t vector_results[2][2];
    uint64_t x87_results[2][2]; /* Unused, since no layout stands for a long double. */
} RegisterFile;

_Static_assert(offsetof(RegisterFile, stack_bytes) == FILE_STACK_BYTES && offsetof(RegisterFile, stack) == FILE_STACK &&
                   offsetof(RegisterFile, ints) == FILE_INTS && offsetof(RegisterFile, vectors) == FILE_VECTORS &&
                   offsetof(RegisterFile, int_results) == FILE_INT_RESULTS &&
                   offsetof(RegisterFile, vector_results) == FILE_VECTOR_RESULTS && sizeof(RegisterFile) == FILE_BYTES,
               "register_file.S");

static inline uint64_t *register_file_argument(RegisterFile *file, Register r) {
    static const uint8_t positions[XMM0] = {[RDI] = 0, [RSI] = 1, [RDX] = 2, [RCX] = 3, [R8] = 4, [R9] = 5, [RAX] = 6};
    return register_is_float(r) ? file->vectors[r - XMM0] : &file->ints[positions[r]];
}

static inline uint64_t *register_file_result(RegisterFile *file, Register r) {
    return register_is_float(r) ? file->vector_results[r - XMM0] : &file->int_results[r == RDX];
}

/* Calls file->function, and stores the results. */
void arch_call_with_file(RegisterFile *file);

/* A C function of any signature, made at run time. Its code passes the arguments to `run`, and returns the results
 * that `run` has stored. It must lie in executable memory. */
typedef struct Trampoline {
    uint8_t code[16];
    const void *common_code;
    MAY_GC void (*run)(const struct Trampoline *trampoline, RegisterFile *file);
} Trampoline;

extern const Trampoline arch_trampoline; /* The one to copy. It lacks `run`. */
#endif
