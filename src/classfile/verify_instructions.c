/* The rules for each instruction (JVMS 4.10.1.9). Those of plain arithmetic are in the opcode table. */
#include "classfile/names.h"
#include "classfile/stack_effect.h"
#include "classfile/verify_method.h"

#define BAD_CODE "Error exists in the bytecode"
#define FIRST_ARRAY_TYPE 4

static Type object_type(void) { return type_named(SYMBOL("java/lang/Object")); }

MAY_GC static bool pop_as_listed(Verifier *v, const char *pops) {
    if (!*pops) return true;
    return pop_as_listed(v, pops + 1) && (*pops == 'A' ? verify_pop_reference(v) : verify_pop(v, type_of_kind(*pops)));
}

MAY_GC static bool check_as_listed(Verifier *v, const Instruction *instruction) {
    const OpcodeInfo *info = &opcode_info[instruction->opcode];
    TRY(pop_as_listed(v, info->pops));
    if (*info->pushes) return verify_push(v, type_of_kind(*info->pushes));
    for (int i = 0; i < instruction_target_count(instruction); i++)
        TRY(verify_branch(v, instruction_target(instruction, i)));
    return true;
}

static bool check_local_index(Verifier *v, int index, bool is_wide) {
    return LIKELY(index + is_wide < v->code->max_locals) ||
           verify_fail(v, "Illegal local variable number", "Local index %d is invalid", index);
}

/* A store leaves the other half of a long or double as it was, so both halves are checked here. */
static bool check_local(Verifier *v, int index, char kind) {
    Type wanted = type_of_kind(kind);
    TRY(check_local_index(v, index, type_is_wide(wanted)));
    Type found = v->locals[index];
    if (type_is_wide(found) && v->locals[index + 1].kind != KIND_UPPER_HALF) found = type_of_kind(KIND_TOP);
    return LIKELY(kind == 'A' ? type_is_reference(found) : type_is(found, kind)) ||
           verify_fail_type(v, "Bad local variable type", found, "locals", index,
                            kind == 'A' ? "reference type" : type_describe(v->scratch, wanted));
}

MAY_GC static bool check_store(Verifier *v, const Instruction *instruction) {
    TRY(pop_as_listed(v, opcode_info[instruction->opcode].pops));
    Type type = v->stack[v->depth];
    int index = instruction->index;
    TRY(check_local_index(v, index, type_is_wide(type)));
    v->locals[index++] = type;
    if (type_is_wide(type)) v->locals[index++] = type_of_kind(KIND_UPPER_HALF);
    v->locals_used = MAX(v->locals_used, index);
    v->have_locals_changed = true;
    return true;
}

/* The many forms of pop, dup and swap in the JVMS amount to one rule: no long or double may be split. */
static bool check_shuffle(Verifier *v, Opcode opcode) {
    Shuffle shuffle = opcode_shuffle(opcode);
    if (v->depth < shuffle.popped) return verify_underflow(v);
    int base = v->depth -= shuffle.popped;
    Type popped[MOST_SHUFFLED];
    for (int i = 0; i < shuffle.popped; i++) {
        popped[i] = v->stack[base + i];
        bool is_cut_off = i == 0 || (shuffle.pushed && i == shuffle.from[0]);
        if (popped[i].kind == KIND_TOP || (popped[i].kind == KIND_UPPER_HALF && is_cut_off))
            return verify_fail_type(v, BAD_OPERAND, popped[i], "stack", base + i, "category1 type");
    }
    if (base + shuffle.pushed > v->code->max_stack) return verify_overflow(v);
    for (int i = 0; i < shuffle.pushed; i++) v->stack[v->depth++] = popped[shuffle.from[i]];
    return true;
}

static bool check_constant(Verifier *v, const Instruction *instruction) {
    enum {
        NARROW = 1 << CONSTANT_Integer | 1 << CONSTANT_Float | 1 << CONSTANT_String | 1 << CONSTANT_Class |
                 1 << CONSTANT_MethodHandle | 1 << CONSTANT_MethodType | 1 << CONSTANT_Dynamic,
        WIDE = 1 << CONSTANT_Long | 1 << CONSTANT_Double | 1 << CONSTANT_Dynamic,
    };
    int index = instruction->index;
    bool is_wide = instruction->opcode == OP_ldc2_w;
    TRY(verify_constant(v, index, is_wide ? WIDE : NARROW));
    switch (v->constants->tags[index]) {
    case CONSTANT_String: return verify_push(v, type_named(SYMBOL("java/lang/String")));
    case CONSTANT_Class: return verify_push(v, type_named(SYMBOL("java/lang/Class")));
    case CONSTANT_MethodHandle: return verify_push(v, type_named(SYMBOL("java/lang/invoke/MethodHandle")));
    case CONSTANT_MethodType: return verify_push(v, type_named(SYMBOL("java/lang/invoke/MethodType")));
    case CONSTANT_Dynamic: {
        const char *descriptor = constant_member_descriptor(v->constants, index)->text;
        Type type = type_take(&descriptor);
        if (type_is_wide(type) == is_wide) return verify_push(v, type);
        return verify_fail(v, "Invalid constant pool type in ldc", "The constant is of type %s.",
                           type_describe(v->scratch, type));
    }
    default: return verify_push(v, type_of_kind(constant_type(v->constants, index)));
    }
}

/* `element` is a descriptor's letter, with B for booleans too, or 0 for any. */
static bool pop_array(Verifier *v, char element) {
    TRY(verify_pop_reference(v));
    Type found = v->stack[v->depth];
    char kind = found.rank > 1 ? 'L' : found.kind == 'Z' ? 'B' : found.kind;
    if (LIKELY(found.rank ? !element || kind == element : found.kind == KIND_NULL)) return true;
    const char *wanted = !element         ? "an array"
                         : element == 'L' ? "an array of references"
                                          : type_describe(v->scratch, (Type){.rank = 1, .kind = element});
    return verify_fail_type(v, arena_format(v->scratch, BAD_OPERAND " in %s", opcode_info[v->code->bytes[v->bci]].name),
                            found, "stack", v->depth, wanted);
}

static const char array_elements[] = "IJFDLBCS"; /* In the order of the opcodes. */

MAY_GC static bool check_array_load(Verifier *v, Opcode opcode) {
    TRY(verify_pop(v, type_of_kind('I')) && pop_array(v, array_elements[opcode - OP_iaload]));
    if (opcode != OP_aaload) return verify_push(v, type_of_kind(*opcode_info[opcode].pushes));
    Type element = v->stack[v->depth];
    if (element.rank) element.rank--;
    return verify_push(v, element);
}

MAY_GC static bool check_array_store(Verifier *v, Opcode opcode) {
    return verify_pop(v, opcode == OP_aastore ? object_type() : type_of_kind(opcode_info[opcode].pops[2])) &&
           verify_pop(v, type_of_kind('I')) && pop_array(v, array_elements[opcode - OP_iastore]);
}

MAY_GC static bool check_switch(Verifier *v, const Instruction *instruction) {
    for (int i = v->bci + 1; i % 4 && v->file->major < JAVA_7; i++)
        if (v->code->bytes[i]) return verify_fail(v, "Nonzero padding byte in lookupswitch or tableswitch", BAD_CODE);
    for (int i = 1; i < instruction->value && instruction->opcode == OP_lookupswitch; i++)
        if (instruction_case(instruction, i - 1).key >= instruction_case(instruction, i).key)
            return verify_fail(v, "Bad lookupswitch instruction", "Its keys do not rise.");
    return check_as_listed(v, instruction);
}

MAY_GC static bool check_return(Verifier *v, Opcode opcode) {
    if (opcode == OP_return) {
        if (v->result.kind != 'V')
            return verify_fail(v, "Method expects a return value", "Its result is of type %s.",
                               type_describe(v->scratch, v->result));
        return !v->is_this_uninitialized || constant_utf8(v->constants, v->method->name) != SYMBOL("<init>") ||
               verify_fail(v, "Constructor must call super() or this() before return", BAD_CODE);
    }
    TRY(pop_as_listed(v, opcode_info[opcode].pops));
    return verify_operand(v, v->depth, v->result,
                          v->result.kind == 'V' ? "Method does not expect a return value" : "Bad return type");
}

MAY_GC static bool check_primitive_array(Verifier *v, int code) {
    static const char elements[] = "ZCFDBSIJ";
    if (code < FIRST_ARRAY_TYPE || code >= FIRST_ARRAY_TYPE + (int)strlen(elements))
        return verify_fail(v, "Illegal primitive array type", "There is no type %d.", code);
    return verify_pop(v, type_of_kind('I')) &&
           verify_push(v, (Type){.rank = 1, .kind = elements[code - FIRST_ARRAY_TYPE]});
}

MAY_GC static bool check_class_instruction(Verifier *v, const Instruction *instruction) {
    TRY(verify_constant(v, instruction->index, 1 << CONSTANT_Class));
    Type type = verify_class_type(v, instruction->index);
    switch (instruction->opcode) {
    case OP_new:
        /* No frame on a path to here can hold this type already: the first time round, nothing could supply it. */
        if (!type.rank) return verify_push(v, (Type){.name = v->bci, .kind = KIND_UNINITIALIZED});
        return verify_fail(v, "Illegal new instruction", "Type %s is an array.", type_describe(v->scratch, type));
    case OP_anewarray:
        if (type.rank++ == MAX_ARRAY_DIMENSIONS)
            return verify_fail(v, "Illegal anewarray instruction, array has more than 255 dimensions", BAD_CODE);
        return verify_pop(v, type_of_kind('I')) && verify_push(v, type);
    case OP_multianewarray:
        if (!instruction->value || instruction->value > type.rank)
            return verify_fail(v, "Illegal dimension in multianewarray instruction", "Type %s cannot take %d counts.",
                               type_describe(v->scratch, type), instruction->value);
        for (int i = 0; i < instruction->value; i++) TRY(verify_pop(v, type_of_kind('I')));
        return verify_push(v, type);
    default:
        return verify_pop(v, object_type()) &&
               verify_push(v, instruction->opcode == OP_checkcast ? type : type_of_kind('I'));
    }
}

bool verify_instruction(Verifier *v, const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    switch (opcode) {
    case OP_aconst_null: return verify_push(v, type_of_kind(KIND_NULL));
    case OP_ldc:
    case OP_ldc2_w: return check_constant(v, instruction);
    case OP_iload ... OP_aload:
        return check_local(v, instruction->index, *opcode_info[opcode].pushes) &&
               verify_push(v, v->locals[instruction->index]);
    case OP_iinc: return check_local(v, instruction->index, 'I');
    case OP_istore ... OP_astore: return check_store(v, instruction);
    case OP_iaload ... OP_saload: return check_array_load(v, opcode);
    case OP_iastore ... OP_sastore: return check_array_store(v, opcode);
    case OP_arraylength: return pop_array(v, 0) && verify_push(v, type_of_kind('I'));
    case OP_pop ... OP_swap: return check_shuffle(v, opcode);
    case OP_jsr:
    case OP_ret: return verify_fail(v, "Bad instruction", "Stack maps cannot describe subroutines.");
    case OP_tableswitch:
    case OP_lookupswitch: return check_switch(v, instruction);
    case OP_ireturn ... OP_return: return check_return(v, opcode);
    case OP_athrow: return verify_pop(v, type_named(SYMBOL("java/lang/Throwable")));
    case OP_getstatic ... OP_putfield: return verify_field_access(v, instruction);
    case OP_invokevirtual ... OP_invokedynamic: return verify_invoke(v, instruction);
    case OP_newarray: return check_primitive_array(v, instruction->value);
    case OP_new:
    case OP_anewarray:
    case OP_multianewarray:
    case OP_checkcast:
    case OP_instanceof: return check_class_instruction(v, instruction);
    default: return check_as_listed(v, instruction);
    }
}
