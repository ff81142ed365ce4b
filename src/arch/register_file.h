/* Calls to and from C with every argument and result register in memory, for the foreign API. */
#pragma once

/* Offsets in RegisterFile, for register_file.S. */
#define FILE_STACK_BYTES 8
#define FILE_STACK 16
#define FILE_INTS 24
#ifdef __aarch64__
#define FILE_VECTORS 96
#define MOST_RESULT_REGISTERS 4
#else
#define FILE_VECTORS 80
#define MOST_RESULT_REGISTERS 2
#endif
#define FILE_INT_RESULTS (FILE_VECTORS + 128)
#define FILE_VECTOR_RESULTS (FILE_INT_RESULTS + 16)
#define FILE_BYTES (FILE_VECTOR_RESULTS + 64)

#ifndef __ASSEMBLER__
#include "arch/assembler.h"
#include "arch/calls.h"

/* JDK 17 fills and reads such a record itself, so the layout is that of its BufferLayout. */
typedef struct {
    const void *function;
    uint64_t stack_bytes; /* A multiple of 8. */
    char *stack;
    uint64_t ints[INT_ARGUMENT_REGISTERS + 1]; /* The last is rax, for a variadic function, or x8, for a result. */
    uint64_t vectors[FLOAT_ARGUMENT_REGISTERS][2];
    uint64_t int_results[2];
    uint64_t vector_results[4][2]; /* On x86-64 the last two are the x87's, which no layout uses. */
} RegisterFile;

_Static_assert(offsetof(RegisterFile, stack_bytes) == FILE_STACK_BYTES && offsetof(RegisterFile, stack) == FILE_STACK &&
                   offsetof(RegisterFile, ints) == FILE_INTS && offsetof(RegisterFile, vectors) == FILE_VECTORS &&
                   offsetof(RegisterFile, int_results) == FILE_INT_RESULTS &&
                   offsetof(RegisterFile, vector_results) == FILE_VECTOR_RESULTS && sizeof(RegisterFile) == FILE_BYTES,
               "register_file.S");

static inline uint64_t *register_file_argument(RegisterFile *file, Register r) {
    if (register_is_float(r)) return file->vectors[r - FIRST_FLOAT_REGISTER];
#ifdef __aarch64__
    return &file->ints[r];
#else
    static const uint8_t positions[XMM0] = {[RDI] = 0, [RSI] = 1, [RDX] = 2, [RCX] = 3, [R8] = 4, [R9] = 5, [RAX] = 6};
    return &file->ints[positions[r]];
#endif
}

static inline uint64_t *register_file_result(RegisterFile *file, Register r) {
    return register_is_float(r) ? file->vector_results[r - FIRST_FLOAT_REGISTER]
                                : &file->int_results[r == SECOND_C_RESULT];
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
