/* The rules for instructions that name a field or a method, with those for protected members and constructors. */
#include "classfile/descriptor.h"
#include "classfile/names.h"
#include "classfile/verify_method.h"

typedef struct {
    int holder; /* A Class constant. */
    const Symbol *name, *descriptor;
} Member;

static Member member_at(const Verifier *v, int index) {
    return (Member){constant_first(v->constants, index), constant_member_name(v->constants, index),
                    constant_member_descriptor(v->constants, index)};
}

/* JVMS 4.10.1.8: a class reaches what is protected in another package only through its own kind of object, which has
 * just been popped. */
MAY_GC static bool check_protected(Verifier *v, const Member *member, Type object, const char *headline) {
    if (member->holder == v->file->this_class || type_equals(object, v->own_type)) return true;
    const Symbol *holder = constant_text(v->constants, member->holder);
    if (object.rank && member->name == SYMBOL("clone")) return true; /* An array's is public. */
    if (!v->host->is_protected_elsewhere(v->host, holder, member->name, member->descriptor)) return true;
    /* Any object passes for an interface, so a plain Object must be refused by name. */
    bool is_plain = type_equals(object, type_named(SYMBOL("java/lang/Object")));
    Assignability answer = is_plain ? NOT_ASSIGNABLE : type_assignability(v->host, object, v->own_type);
    if (answer != NOT_ASSIGNABLE) return answer == ASSIGNABLE;
    return verify_fail_type(v, headline, object, "stack", v->depth, type_describe(v->scratch, v->own_type));
}

static bool declares_field(const Verifier *v, const Member *member) {
    for (const MemberInfo *field = v->file->fields, *end = field + v->file->field_count; field < end; field++)
        if (constant_utf8(v->constants, field->name) == member->name &&
            constant_utf8(v->constants, field->descriptor) == member->descriptor)
            return true;
    return false;
}

MAY_GC static bool pop_field_holder(Verifier *v, const Member *field, bool is_write) {
    Type holder = verify_class_type(v, field->holder);
    if (holder.rank)
        return verify_fail(v, "Expecting reference to class", "Type %s has no fields.",
                           type_describe(v->scratch, holder));
    /* A constructor may set its class's own fields before it calls another. */
    if (is_write && v->depth && v->stack[v->depth - 1].kind == KIND_UNINITIALIZED_THIS &&
        type_equals(holder, v->own_type) && declares_field(v, field))
        return verify_pop_reference(v);
    return verify_pop(v, holder) && check_protected(v, field, v->stack[v->depth],
                                                    is_write ? "Bad access to protected data in putfield"
                                                             : "Bad access to protected data in getfield");
}

bool verify_field_access(Verifier *v, const Instruction *instruction) {
    TRY(verify_constant(v, instruction->index, 1 << CONSTANT_Fieldref));
    Member field = member_at(v, instruction->index);
    const char *descriptor = field.descriptor->text;
    Type type = type_take(&descriptor);
    switch (instruction->opcode) {
    case OP_getstatic: return verify_push(v, type);
    case OP_putstatic: return verify_pop(v, type);
    case OP_getfield: return pop_field_holder(v, &field, false) && verify_push(v, type);
    default: return verify_pop(v, type) && pop_field_holder(v, &field, true);
    }
}

static void replace_type(Type *slots, int count, Type old, Type new) {
    for (int i = 0; i < count; i++)
        if (type_is_identical(slots[i], old)) slots[i] = new;
}

static bool is_own_or_super(const Verifier *v, Type type) {
    return type_equals(type, v->own_type) ||
           (v->file->super_class && type_equals(type, verify_class_type(v, v->file->super_class)));
}

MAY_GC static bool check_construction(Verifier *v, const Member *constructor) {
    TRY(verify_pop_reference(v));
    Type blank = v->stack[v->depth], holder = verify_class_type(v, constructor->holder), made = v->own_type;
    if (blank.kind == KIND_UNINITIALIZED_THIS) {
        if (!is_own_or_super(v, holder))
            return verify_fail(v, "Bad <init> method call", "Type %s is neither %s nor its superclass",
                               type_describe(v->scratch, holder), type_describe(v->scratch, made));
    } else if (blank.kind == KIND_UNINITIALIZED) {
        int index = read_u16(v->code->bytes + blank.name + 1);
        TRY(verify_constant(v, index, 1 << CONSTANT_Class));
        made = verify_class_type(v, index);
        if (!type_equals(holder, made))
            return verify_fail(v, "Call to wrong <init> method", "Type %s is not %s", type_describe(v->scratch, holder),
                               type_describe(v->scratch, made));
        TRY(check_protected(v, constructor, made, "Bad access to protected <init> method"));
    } else {
        return verify_fail_type(v, "Bad operand type when invoking <init>", blank, "stack", v->depth,
                                "an uninitialized object");
    }
    replace_type(v->locals, v->locals_used, blank, made);
    replace_type(v->stack, v->depth, blank, made);
    /* A constructor may throw half way, so a handler must accept the object both uninitialized and initialized. */
    TRY(verify_handlers(v));
    if (blank.kind == KIND_UNINITIALIZED_THIS) v->is_this_uninitialized = false;
    v->have_locals_changed = true;
    return true;
}

MAY_GC static bool check_special_holder(Verifier *v, int index, Type holder) {
    if (is_own_or_super(v, holder)) return true;
    for (int i = 0; i < v->file->interface_count; i++)
        if (type_equals(holder, verify_class_type(v, v->file->interfaces[i]))) return true;
    Assignability answer = type_assignability(v->host, v->own_type, holder);
    if (answer == LOADING_FAILED) return false;
    if (answer == ASSIGNABLE && v->constants->tags[index] == CONSTANT_Methodref) return true;
    const char *headline =
        answer == ASSIGNABLE
            ? "Bad invokespecial instruction: interface method reference is in an indirect superinterface."
            : "Bad invokespecial instruction: current class isn't assignable to reference class.";
    return verify_fail(v, headline, "Type %s is neither a superclass nor a direct superinterface of %s",
                       type_describe(v->scratch, holder), type_describe(v->scratch, v->own_type));
}

MAY_GC static bool pop_receiver(Verifier *v, const Instruction *instruction, const Member *method) {
    if (method->name->text[0] == '<') return check_construction(v, method);
    Type holder = verify_class_type(v, method->holder);
    if (instruction->opcode == OP_invokespecial)
        return check_special_holder(v, instruction->index, holder) && verify_pop(v, v->own_type);
    TRY(verify_pop(v, holder));
    return instruction->opcode == OP_invokeinterface ||
           check_protected(v, method, v->stack[v->depth], "Bad access to protected data in invokevirtual");
}

static uint32_t callable_tags(const Verifier *v, Opcode opcode) {
    switch (opcode) {
    case OP_invokevirtual: return 1 << CONSTANT_Methodref;
    case OP_invokeinterface: return 1 << CONSTANT_InterfaceMethodref;
    case OP_invokedynamic: return 1 << CONSTANT_InvokeDynamic;
    default: return 1 << CONSTANT_Methodref | (v->file->major >= JAVA_8) << CONSTANT_InterfaceMethodref;
    }
}

static bool check_last_operands(Verifier *v, Opcode opcode, int parameter_slots) {
    const uint8_t *bytes = v->code->bytes + v->bci;
    if (opcode == OP_invokedynamic && read_u16(bytes + 3))
        return verify_fail(v, "Third and fourth operand bytes of invokedynamic must be zero", "They are not.");
    if (opcode != OP_invokeinterface) return true;
    if (bytes[3] != parameter_slots + 1)
        return verify_fail(v, "Inconsistent args count operand in invokeinterface", "It is %d, and should be %d.",
                           bytes[3], parameter_slots + 1);
    return !bytes[4] || verify_fail(v, "Fourth operand byte of invokeinterface must be zero", "It is %d.", bytes[4]);
}

bool verify_invoke(Verifier *v, const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    TRY(verify_constant(v, instruction->index, callable_tags(v, opcode)));
    Member method = member_at(v, instruction->index);
    if (method.name->text[0] == '<' && (opcode != OP_invokespecial || method.name != SYMBOL("<init>")))
        return verify_fail(v, "Illegal call to internal method", "It calls %s.", method.name->text);

    Type parameters[MAX_ARGUMENT_SLOTS];
    int count = 0, slots = 0;
    const char *p = method.descriptor->text + 1;
    while (*p != ')') {
        slots += type_slots(*p);
        if (slots > MAX_ARGUMENT_SLOTS) return verify_fail_format(v, "Too many arguments in a call");
        parameters[count++] = type_take(&p);
    }
    TRY(check_last_operands(v, opcode, slots));
    while (count) TRY(verify_pop(v, parameters[--count]));
    if (opcode != OP_invokestatic && opcode != OP_invokedynamic) TRY(pop_receiver(v, instruction, &method));
    return *++p == 'V' || verify_push(v, type_take(&p));
}
