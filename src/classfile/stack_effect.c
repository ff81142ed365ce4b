#include "classfile/stack_effect.h"

#include "classfile/descriptor.h"

char constant_type(const Constants *constants, int index) {
    switch (constants->tags[index]) {
    case CONSTANT_Integer: return 'I';
    case CONSTANT_Float: return 'F';
    case CONSTANT_Long: return 'J';
    case CONSTANT_Double: return 'D';
    case CONSTANT_Dynamic: return descriptor_type(constant_member_descriptor(constants, index)->text);
    default: return 'L';
    }
}

static StackEffect member_effect(const Constants *constants, const Instruction *instruction) {
    const char *p = constant_member_descriptor(constants, instruction->index)->text;
    const OpcodeInfo *info = &opcode_info[instruction->opcode];
    int popped = info->pops[0] == 'A';
    if (!(info->effects & INVOKES))
        return *info->pushes ? (StackEffect){popped, descriptor_type(p)} : (StackEffect){popped + type_slots(*p), 'V'};
    for (p++; *p != ')'; p = descriptor_next(p)) popped += type_slots(*p);
    return (StackEffect){popped, descriptor_type(p + 1)};
}

StackEffect instruction_effect(const Constants *constants, const Instruction *instruction) {
    switch (instruction->opcode) {
    case OP_ldc:
    case OP_ldc2_w: return (StackEffect){0, constant_type(constants, instruction->index)};
    case OP_getstatic ... OP_invokedynamic: return member_effect(constants, instruction);
    case OP_multianewarray: return (StackEffect){instruction->value, 'L'};
    default: break;
    }
    const OpcodeInfo *info = &opcode_info[instruction->opcode];
    char pushed = *info->pushes;
    StackEffect effect = {0, !pushed ? 'V' : pushed == 'A' || pushed == 'R' ? 'L' : pushed};
    for (const char *p = info->pops; *p; p++) effect.popped += type_slots(*p);
    return effect;
}

Shuffle opcode_shuffle(Opcode opcode) {
    const OpcodeInfo *info = &opcode_info[opcode];
    Shuffle shuffle = {0};
    while (info->pops[shuffle.popped]) shuffle.popped++;
    for (const char *p = info->pushes; *p; p++) shuffle.from[shuffle.pushed++] = (uint8_t)(*p - 'a');
    return shuffle;
}
