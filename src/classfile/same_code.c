/* Telling that two versions of a method do the same, although their constants are numbered differently. */
#include "classfile/opcodes.h"
#include "classfile/revise.h"

#include <string.h>

static bool same_constant(const Constants *a, int i, const Constants *b, int k) {
    TRY(constant_tag(a, i) == constant_tag(b, k));
    switch (constant_tag(a, i)) {
    case CONSTANT_Utf8:
    case CONSTANT_Integer:
    case CONSTANT_Float: return a->words[i] == b->words[k];
    case CONSTANT_Long:
    case CONSTANT_Double: return constant_wide(a, i) == constant_wide(b, k);
    case CONSTANT_Class:
    case CONSTANT_String: return constant_text(a, i) == constant_text(b, k);
    case CONSTANT_Fieldref ... CONSTANT_NameAndType:
        return same_constant(a, constant_first(a, i), b, constant_first(b, k)) &&
               same_constant(a, constant_second(a, i), b, constant_second(b, k));
    default: return false;
    }
}

static bool uses_constant(Opcode opcode) {
    switch (opcode) {
    case OP_ldc ... OP_ldc2_w:
    case OP_getstatic ... OP_new:
    case OP_anewarray:
    case OP_checkcast:
    case OP_instanceof:
    case OP_multianewarray: return true;
    default: return false;
    }
}

bool classfile_same_code(const ClassFile *first, const ClassFile *second, int method) {
    const Bytecode *a = meta_pointer(first->methods[method].bytecode),
                   *b = meta_pointer(second->methods[method].bytecode);
    TRY(a->length == b->length && !a->handler_count && !b->handler_count);
    for (int bci = 0; bci < a->length;) {
        Instruction own = instruction_decode(a, bci);
        if (uses_constant(own.opcode)) {
            TRY(a->bytes[bci] == b->bytes[bci]);
            Instruction other = instruction_decode(b, bci);
            TRY(own.value == other.value &&
                same_constant(&first->constants, own.index, &second->constants, other.index));
        } else {
            TRY(memcmp(a->bytes + bci, b->bytes + bci, (size_t)(own.next - bci)) == 0);
        }
        bci = own.next;
    }
    return true;
}
