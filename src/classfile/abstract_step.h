/* The abstract interpreter that all analyses of verified bytecode share.
 *
 * An analysis runs a method on descriptions of values in place of the values: "is a reference", "has type J", "was
 * pushed at bci 7". Instructions move such descriptions between the operand stack and the locals in the same way
 * whatever they say, and abstract_step does that moving. An analysis supplies a Domain, which says how its slots are
 * kept and what a new value looks like. It also decides which paths to follow and how they merge. */
#pragma once

#include "classfile/descriptor.h"
#include "classfile/stack_effect.h"

/* A description of one slot is an int. A long or a double has two slots. */
typedef struct {
    int (*pop)(void *state);
    void (*push)(void *state, int value);
    /* NULL if the analysis does not follow values into locals. */
    void (*store)(void *state, int local, int value);
    /* Describes a slot that the instruction loads or computes. `half` is 1 for the second of two, else 0. */
    int (*result)(void *state, const Instruction *instruction, char type, int half);
} Domain;

/* With a constant domain, its functions are inlined. A checkcast leaves its operand as it is. */
static ALWAYS_INLINE void abstract_step(const Domain *domain, void *state, const Constants *constants,
                                        const Instruction *instruction) {
    uint8_t effects = opcode_info[instruction->opcode].effects;
    if (effects & SHUFFLES) {
        Shuffle shuffle = opcode_shuffle(instruction->opcode);
        int popped[MOST_SHUFFLED];
        for (int i = shuffle.popped - 1; i >= 0; i--) popped[i] = domain->pop(state);
        for (int i = 0; i < shuffle.pushed; i++) domain->push(state, popped[shuffle.from[i]]);
        return;
    }
    if (instruction->opcode == OP_checkcast) return;
    StackEffect effect = instruction_effect(constants, instruction);
    for (int i = effect.popped - 1; i >= 0; i--) {
        int value = domain->pop(state);
        if (effects & STORES && domain->store) domain->store(state, instruction->index + i, value);
    }
    for (int half = 0; half < type_slots(effect.pushed); half++)
        domain->push(state, domain->result(state, instruction, effect.pushed, half));
}
