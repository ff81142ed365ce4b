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
    case CONSTANT_String:
    case CONSTANT_MethodType: return constant_text(a, i) == constant_text(b, k);
    case CONSTANT_MethodHandle:
        return constant_first(a, i) == constant_first(b, k) &&
               same_constant(a, constant_second(a, i), b, constant_second(b, k));
    case CONSTANT_Fieldref ... CONSTANT_NameAndType:
        return same_constant(a, constant_first(a, i), b, constant_first(b, k)) &&
               same_constant(a, constant_second(a, i), b, constant_second(b, k));
    default: return false;
    }
}

static bool same_operand(const ClassFile *first, int i, const ClassFile *second, int k) {
    const Constants *a = &first->constants, *b = &second->constants;
    if (constant_tag(a, i) != CONSTANT_InvokeDynamic) return same_constant(a, i, b, k);
    TRY(constant_tag(b, k) == CONSTANT_InvokeDynamic);
    const BootstrapMethod *own = &first->bootstraps[constant_first(a, i)];
    const BootstrapMethod *other = &second->bootstraps[constant_first(b, k)];
    TRY(own->argument_count == other->argument_count);
    for (int n = 0; n < own->argument_count; n++) TRY(same_constant(a, own->arguments[n], b, other->arguments[n]));
    return same_constant(a, own->method_handle, b, other->method_handle) &&
           same_constant(a, constant_second(a, i), b, constant_second(b, k));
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
    TRY(a->length == b->length && a->handler_count == b->handler_count);
    for (int i = 0; i < a->handler_count; i++) {
        const Handler *own = &bytecode_handlers(a)[i], *other = &bytecode_handlers(b)[i];
        TRY(own->start == other->start && own->end == other->end && own->target == other->target);
        TRY((!own->catch_type && !other->catch_type) ||
            same_operand(first, own->catch_type, second, other->catch_type));
    }
    for (int bci = 0; bci < a->length;) {
        Instruction own = instruction_decode(a, bci);
        if (uses_constant(own.opcode)) {
            TRY(a->bytes[bci] == b->bytes[bci]);
            Instruction other = instruction_decode(b, bci);
            TRY(own.value == other.value && same_operand(first, own.index, second, other.index));
        } else {
            TRY(memcmp(a->bytes + bci, b->bytes + bci, (size_t)(own.next - bci)) == 0);
        }
        bci = own.next;
    }
    return true;
}
