#include "classfile/opcodes.h"

#define AS_INFO(name, code, ...) [code] = {#name, __VA_ARGS__},
const OpcodeInfo opcode_info[OPCODE_COUNT] = {OPCODES(AS_INFO)};

#define AS_LENGTH(name, code, bytes, ...) [code] = (bytes),
static const uint8_t lengths[256] = {OPCODES(AS_LENGTH)};

static int switch_operands(int bci) { return (bci + 4) & ~3; }

int instruction_checked_length(const Bytecode *code, int bci) {
    const uint8_t *p = code->bytes + bci;
    int64_t length = lengths[*p], room = code->length - bci;
    if (*p == OP_wide && room > 1) {
        bool is_variable = (p[1] >= OP_iload && p[1] <= OP_aload) || (p[1] >= OP_istore && p[1] <= OP_astore);
        length = p[1] == OP_iinc ? 6 : is_variable || p[1] == OP_ret ? 4 : 0;
    } else if (*p == OP_tableswitch || *p == OP_lookupswitch) {
        int start = switch_operands(bci) - bci, header = *p == OP_tableswitch ? 12 : 8;
        if (start + header > room) return 0;
        int64_t count = (int32_t)read_u32(p + start + 4);
        if (*p == OP_tableswitch) count = (int32_t)read_u32(p + start + 8) - count + 1;
        if (count < (*p == OP_tableswitch)) return 0;
        length = start + header + count * (*p == OP_tableswitch ? 4 : 8);
    }
    return length <= room ? (int)length : 0;
}

static void decode_switch(Instruction *result, const Bytecode *code) {
    const uint8_t *p = code->bytes + switch_operands(result->bci);
    bool is_table = result->opcode == OP_tableswitch;
    result->target = result->bci + (int32_t)read_u32(p);
    result->value = (int32_t)(is_table ? read_u32(p + 8) - read_u32(p + 4) + 1 : read_u32(p + 4));
    result->cases = p + (is_table ? 12 : 8);
    result->next = (int)(result->cases - code->bytes) + result->value * (is_table ? 4 : 8);
}

Instruction instruction_decode(const Bytecode *code, int bci) {
    const uint8_t *p = code->bytes + bci;
    Instruction result = {.opcode = *p, .bci = bci, .next = bci + lengths[*p]};
    switch (*p) {
    case OP_bipush: result.value = (int8_t)p[1]; break;
    case OP_sipush: result.value = (int16_t)read_u16(p + 1); break;
    case OP_newarray: result.value = p[1]; break;
    case OP_ldc:
    case OP_iload ... OP_aload:
    case OP_istore ... OP_astore:
    case OP_ret: result.index = p[1]; break;
    case OP_iload_0 ... OP_aload_3:
        result.opcode = OP_iload + (*p - OP_iload_0) / 4;
        result.index = (*p - OP_iload_0) % 4;
        break;
    case OP_istore_0 ... OP_astore_3:
        result.opcode = OP_istore + (*p - OP_istore_0) / 4;
        result.index = (*p - OP_istore_0) % 4;
        break;
    case OP_iinc:
        result.index = p[1];
        result.value = (int8_t)p[2];
        break;
    case OP_ldc_w:
        result.opcode = OP_ldc;
        result.index = read_u16(p + 1);
        break;
    case OP_ldc2_w:
    case OP_getstatic ... OP_new:
    case OP_anewarray:
    case OP_checkcast:
    case OP_instanceof: result.index = read_u16(p + 1); break;
    case OP_multianewarray:
        result.index = read_u16(p + 1);
        result.value = p[3];
        break;
    case OP_ifeq ... OP_jsr:
    case OP_ifnull:
    case OP_ifnonnull: result.target = bci + (int16_t)read_u16(p + 1); break;
    case OP_goto_w:
    case OP_jsr_w:
        result.opcode = *p == OP_goto_w ? OP_goto : OP_jsr;
        result.target = bci + (int32_t)read_u32(p + 1);
        break;
    case OP_tableswitch:
    case OP_lookupswitch: decode_switch(&result, code); break;
    case OP_wide:
        result.opcode = p[1];
        result.index = read_u16(p + 2);
        if (p[1] == OP_iinc) result.value = (int16_t)read_u16(p + 4);
        result.next = bci + (p[1] == OP_iinc ? 6 : 4);
        break;
    default: break;
    }
    return result;
}

SwitchCase instruction_case(const Instruction *instruction, int i) {
    const uint8_t *cases = instruction->cases;
    if (instruction->opcode == OP_tableswitch)
        return (SwitchCase){(int32_t)read_u32(cases - 8) + i, instruction->bci + (int32_t)read_u32(cases + 4 * i)};
    return (SwitchCase){(int32_t)read_u32(cases + 8 * i), instruction->bci + (int32_t)read_u32(cases + 8 * i + 4)};
}

bool *bytecode_jump_targets(Arena *arena, const Bytecode *code) {
    bool *is_target = ARENA_ARRAY(arena, bool, code->length + 1);
    for (int bci = 0; bci < code->length;) {
        Instruction instruction = instruction_decode(code, bci);
        for (int i = 0; i < instruction_target_count(&instruction); i++)
            is_target[instruction_target(&instruction, i)] = true;
        bci = instruction.next;
    }
    for (int i = 0; i < code->handler_count; i++) is_target[bytecode_handlers(code)[i].target] = true;
    return is_target;
}
