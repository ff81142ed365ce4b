/* Inlining jsr and ret takes two steps: subroutines_trace.c finds the copies that each instruction needs, and
 * subroutines_emit.c lays them out as code. */
#pragma once

#include "base/vector.h"
#include "classfile/opcodes.h"

typedef struct {
    int handler; /* Its index in the method's table. */
    const struct Copy *target;
} Catch;

/* One instruction, as it runs with one set of return addresses still to be used. */
typedef struct Copy {
    int bci;
    const struct Context *context;
    int rank;             /* Of its context: 0 outside all subroutines, then in the order of discovery. */
    int stack_depth;      /* Before it runs. */
    struct Copy *sibling; /* Another of the same instruction. */
    struct Copy *next;    /* Where control goes on if it does not branch; for goto, jsr and ret too. May be NULL. */
    struct Copy **targets;
    VECTOR(Catch) catches; /* The handlers that cover it, last first. */

    int new_bci, new_end;
    bool is_far; /* Its jumps need 32 bits. */
} Copy;

typedef VECTOR(Copy *) Copies;

/* The first is the method's entry. False if there are more than a method could hold. */
bool subroutines_trace(Arena *scratch, const Constants *constants, const Bytecode *code, Copies *copies);
