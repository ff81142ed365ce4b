/* The types on the operand stack where a loop is entered, which the interpreter's frame does not record. */
#include "classfile/descriptor.h"
#include "classfile/stack_effect.h"
#include "jit/frontend/builder.h"

#include <string.h>

static void step(Operands *stack, const Constants *constants, const Instruction *instruction) {
    if (opcode_info[instruction->opcode].effects & SHUFFLES) {
        Shuffle shuffle = opcode_shuffle(instruction->opcode);
        char popped[MOST_SHUFFLED];
        stack->depth -= shuffle.popped;
        memcpy(popped, stack->types + stack->depth, (size_t)shuffle.popped);
        for (int i = 0; i < shuffle.pushed; i++) stack->types[stack->depth++] = popped[shuffle.from[i]];
        return;
    }
    StackEffect effect = instruction_effect(constants, instruction);
    stack->depth -= effect.popped;
    for (int i = 0; i < type_slots(effect.pushed); i++)
        stack->types[stack->depth++] = (char)(i ? TYPE_VOID : type_of_letter(effect.pushed));
}

/* Returns whether `to` has changed. */
static bool merge(Arena *arena, Operands *to, Operands from) {
    if (!to->types) {
        *to = (Operands){arena_copy(arena, from.types, (size_t)from.depth + 1), from.depth};
        return true;
    }
    bool has_changed = false;
    for (int i = 0; i < to->depth; i++) {
        if (to->types[i] == TYPE_VOID || to->types[i] == from.types[i]) continue;
        to->types[i] = TYPE_VOID;
        has_changed = true;
    }
    return has_changed;
}

Operands operands_at(Builder *b, MethodBody *body, int bci) {
    Arena *arena = b->g->arena;
    const BlockMap *map = map_of(b, body);
    Operands *on_entry = ARENA_ARRAY(arena, Operands, map->blocks.count);
    Operands stack = {arena_allocate(arena, body->bytecode->max_stack + 1u), 0}, caught = {(char[]){TYPE_REF, 0}, 1};
    BytecodeBlocks work = {0};
    merge(arena, on_entry, stack);
    VECTOR_PUSH_IN(arena, &work, map->blocks.items[0]);
    FOR_EACH (block, work) {
        stack.depth = on_entry[block->order].depth;
        memcpy(stack.types, on_entry[block->order].types, (size_t)stack.depth);
        for (int at = block->start; at < block->end;) {
            Instruction instruction = instruction_decode(body->bytecode, at);
            step(&stack, &body->pool->file->constants, &instruction);
            at = instruction.next;
        }
        FOR_EACH (successor, block->successors) {
            bool is_handler = successor_index >= block->successors.count - block->handler_count;
            if (merge(arena, &on_entry[successor->order], is_handler ? caught : stack))
                VECTOR_PUSH_IN(arena, &work, successor);
        }
    }
    return on_entry[map->starting_at[bci]->order];
}
