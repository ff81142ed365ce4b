/* ObjectMethods.bootstrap: a record's equals, hashCode and toString. */
#include "indy/common.h"
#include "runtime/objects.h"

#include <string.h>

#define MOST_COMPONENTS 255
#define MAX_STACK 5
#define HASH_MULTIPLIER 31

#define OBJECT "Ljava/lang/Object;"
#define STRING "Ljava/lang/String;"
#define OBJECTS "java/util/Objects"
#define BUILDER "java/lang/StringBuilder"

enum { THIS, OTHER };

typedef struct {
    const Field *fields[MOST_COMPONENTS];
    int count;
} Components;

/* The static arguments are the record, its components' names with semicolons between, and a getter for each. */
static bool read_components(CommonSite *site, Components *components) {
    const Constants *constants = site->constants;
    const Class *record = site->caller;
    TRY(constant_text(constants, TRY(site_take_argument(site, CONSTANT_Class))) == record->name);
    const char *names = constant_text(constants, TRY(site_take_argument(site, CONSTANT_String)))->text;
    TRY(site->end - site->arguments <= MOST_COMPONENTS);
    for (components->count = 0; site->arguments != site->end;) {
        int getter = TRY(site_take_argument(site, CONSTANT_MethodHandle)), member = constant_second(constants, getter);
        TRY(constant_first(constants, getter) == REF_getField);
        TRY(constant_text(constants, constant_first(constants, member)) == record->name);
        const Field *field = TRY(class_declared_field(record, constant_member_name(constants, member),
                                                      constant_member_descriptor(constants, member)));
        if (components->count) TRY(*names++ == ';');
        if (field->access & ACC_STATIC || strncmp(names, field->name->text, field->name->length) != 0) return false;
        names += field->name->length;
        components->fields[components->count++] = field;
    }
    return !*names;
}

static void emit_component(ClassWriter *w, int local, const Field *field) {
    writer_load(w, 'L', local);
    if (local == OTHER) writer_class_op(w, OP_checkcast, field->holder->name->text);
    writer_member_op(w, OP_getfield, field->holder->name->text, field->name->text, field->descriptor->text);
}

static Branch emit_branch_if_different(ClassWriter *w, char type) {
    switch (type) {
    case 'L':
        writer_member_op(w, OP_invokestatic, OBJECTS, "equals", "(" OBJECT OBJECT ")Z");
        return writer_branch(w, OP_ifeq);
    case 'J': writer_op(w, OP_lcmp); break;
    case 'F':
    case 'D': writer_member_op(w, OP_invokestatic, box_name(type), "compare", type == 'F' ? "(FF)I" : "(DD)I"); break;
    default: return writer_branch(w, OP_if_icmpne);
    }
    return writer_branch(w, OP_ifne);
}

/* The last component is compared first, as the JDK does it. */
static void emit_equals(ClassWriter *w, const Class *record, const Components *components) {
    Branch unequal[MOST_COMPONENTS + 1];
    writer_load(w, 'L', THIS);
    writer_load(w, 'L', OTHER);
    Branch same = writer_branch(w, OP_if_acmpeq);
    writer_load(w, 'L', OTHER);
    writer_class_op(w, OP_instanceof, record->name->text);
    unequal[components->count] = writer_branch(w, OP_ifeq);
    for (int i = components->count; i-- > 0;) {
        emit_component(w, THIS, components->fields[i]);
        emit_component(w, OTHER, components->fields[i]);
        unequal[i] = emit_branch_if_different(w, components->fields[i]->type);
    }
    writer_landing(w, same);
    writer_op(w, OP_iconst_1);
    writer_return(w, 'Z');
    for (int i = 0; i <= components->count; i++) writer_landing(w, unequal[i]);
    writer_op(w, OP_iconst_0);
    writer_return(w, 'Z');
}

static void emit_hash_code(ClassWriter *w, const Components *components) {
    if (!components->count) writer_op(w, OP_iconst_0);
    for (int i = 0; i < components->count; i++) {
        char type = components->fields[i]->type;
        if (i) {
            writer_int(w, HASH_MULTIPLIER);
            writer_op(w, OP_imul);
        }
        emit_component(w, THIS, components->fields[i]);
        if (type == 'L')
            writer_member_op(w, OP_invokestatic, OBJECTS, "hashCode", "(" OBJECT ")I");
        else if (strchr("ZJFD", type))
            writer_member_op(w, OP_invokestatic, box_name(type), "hashCode", arena_format(w->scratch, "(%c)I", type));
        if (i) writer_op(w, OP_iadd);
    }
    writer_return(w, 'I');
}

static void emit_append(ClassWriter *w, const char *parameter) {
    writer_member_op(w, OP_invokevirtual, BUILDER, "append", arena_format(w->scratch, "(%s)L" BUILDER ";", parameter));
}

static void emit_append_text(ClassWriter *w, const char *text) {
    writer_string(w, text);
    emit_append(w, STRING);
}

static void emit_to_string(ClassWriter *w, const Class *record, const Components *components) {
    writer_class_op(w, OP_new, BUILDER);
    writer_op(w, OP_dup);
    writer_class_op(w, OP_ldc_w, record->name->text);
    writer_member_op(w, OP_invokevirtual, "java/lang/Class", "getSimpleName", "()" STRING);
    writer_member_op(w, OP_invokespecial, BUILDER, "<init>", "(" STRING ")V");
    for (int i = 0; i < components->count; i++) {
        const Field *field = components->fields[i];
        emit_append_text(w, i ? ", " : "[");
        emit_append_text(w, field->name->text);
        emit_append_text(w, "=");
        emit_component(w, THIS, field);
        emit_append(w, field->type == 'L' ? OBJECT : strchr("BS", field->type) ? "I" : field->descriptor->text);
    }
    emit_append_text(w, components->count ? "]" : "[]");
    writer_member_op(w, OP_invokevirtual, BUILDER, "toString", "()" STRING);
    writer_return(w, 'L');
}

bool link_record_method(Thread *t, CommonSite *site, DynamicLink *link) {
    Class *record = site->caller;
    const Signature *type = &site->type;
    Components components;
    if (record->is_hidden || !type->count || type->parameters[THIS] != record || !read_components(site, &components))
        return false;
    for (int i = 0; i < components.count; i++)
        TRY(dynamic_load_type(t, record, components.fields[i]->descriptor->text, true));

    ClassWriter w = site_begin_class(site, "Record");
    if (site->name == SYMBOL("equals") && type->count == 2 && type->parameters[OTHER] == known.Object &&
        type->result->primitive == 'Z')
        emit_equals(&w, record, &components);
    else if (site->name == SYMBOL("hashCode") && type->count == 1 && type->result->primitive == 'I')
        emit_hash_code(&w, &components);
    else if (site->name == SYMBOL("toString") && type->count == 1 && type->result == known.String)
        emit_to_string(&w, record, &components);
    else
        return false;
    writer_add_method(&w, ACC_STATIC, site->name->text, site->descriptor->text, MAX_STACK, type->count);
    *link = (DynamicLink){.adapter = TRY(site_define_class(t, site->pool, &w))->methods};
    return true;
}
