/* What an instruction of verified code does to the operand stack. */
#pragma once

#include "classfile/opcodes.h"

typedef struct {
    int popped;  /* Slots. */
    char pushed; /* A type of classfile/descriptor.h; 'V' for none. A return address counts as a reference. */
} StackEffect;

/* Not for an opcode that SHUFFLES. */
StackEffect instruction_effect(const Constants *constants, const Instruction *instruction);

#define MOST_SHUFFLED 4

/* Pushed slot i is a copy of popped slot from[i]. Both count from the deepest. */
typedef struct {
    int popped, pushed;
    uint8_t from[MOST_SHUFFLED + 2];
} Shuffle;

Shuffle opcode_shuffle(Opcode opcode);

/* The type that ldc or ldc2_w pushes for the entry. */
char constant_type(const Constants *constants, int index);
