/* SwitchBootstraps.typeSwitch and enumSwitch. A site takes a selector and the label to start from. It returns -1 for
 * null, else the first label from there on that matches, else the number of labels. */
#include "indy/common.h"
#include "link/resolve.h"

#include <string.h>

#define MOST_LABELS 1000 /* Their code and constants fit one method and one class. */
#define MAX_STACK 3

#define STRING "Ljava/lang/String;"
#define CLASS_DESC "Ljava/lang/constant/ClassDesc;"
#define ENUM "java/lang/Enum"

enum { SELECTOR, RESTART };

typedef struct {
    enum { LABEL_CLASS, LABEL_STRING, LABEL_INTEGER, LABEL_ENUM_CONSTANT } kind;
    const Class *type; /* Of a class label or an enum constant. */
    const char *text;  /* The string, or the constant's name. */
    int32_t value;
} Label;

static bool is_enum(const Class *type) {
    return type->access & ACC_ENUM && type->super && type->super->name == SYMBOL(ENUM);
}

static bool is_handle_of(const Constants *constants, int handle, const char *holder, const char *name,
                         const char *descriptor) {
    if (constants->tags[handle] != CONSTANT_MethodHandle || constant_first(constants, handle) != REF_invokeStatic)
        return false;
    int member = constant_second(constants, handle);
    return strcmp(constant_text(constants, constant_first(constants, member))->text, holder) == 0 &&
           strcmp(constant_member_name(constants, member)->text, name) == 0 &&
           strcmp(constant_member_descriptor(constants, member)->text, descriptor) == 0;
}

/* If the constant is the result of `holder.of` with so many arguments, those; else NULL. */
static const uint16_t *arguments_of_factory(const CommonSite *site, int index, const char *holder,
                                            const char *descriptor, int count) {
    TRY(site->constants->tags[index] == CONSTANT_Dynamic);
    const BootstrapMethod *bootstrap = &site->pool->file->bootstraps[constant_first(site->constants, index)];
    TRY(is_handle_of(site->constants, bootstrap->method_handle, "java/lang/invoke/ConstantBootstraps", "invoke",
                     "(Ljava/lang/invoke/MethodHandles$Lookup;" STRING
                     "Ljava/lang/Class;Ljava/lang/invoke/MethodHandle;[Ljava/lang/Object;)Ljava/lang/Object;"));
    TRY(bootstrap->argument_count == count + 1 &&
        is_handle_of(site->constants, bootstrap->arguments[0], holder, "of", descriptor));
    return bootstrap->arguments + 1;
}

/* javac writes a constant of an enum as EnumDesc.of(ClassDesc.of(its class's name), its name). */
MAY_GC static bool read_enum_constant(Thread *t, const CommonSite *site, int index, Label *label) {
    const Constants *constants = site->constants;
    const uint16_t *constant =
        TRY(arguments_of_factory(site, index, ENUM "$EnumDesc", "(" CLASS_DESC STRING ")L" ENUM "$EnumDesc;", 2));
    const uint16_t *class_name =
        TRY(arguments_of_factory(site, constant[0], "java/lang/constant/ClassDesc", "(" STRING ")" CLASS_DESC, 1));
    TRY(constants->tags[constant[1]] == CONSTANT_String && constants->tags[*class_name] == CONSTANT_String);
    const Symbol *name = constant_text(constants, *class_name);
    TRY(name->length && !strpbrk(name->text, "/;["));
    char *descriptor = arena_format(site->scratch, "L%s;", name->text);
    for (char *dot = descriptor; *dot; dot++)
        if (*dot == '.') *dot = '/';
    const Class *type = dynamic_load_type(t, site->caller, descriptor, true);
    if (!type) return site_decline(t); /* The JDK loads it later, if at all. */
    *label = (Label){LABEL_ENUM_CONSTANT, .type = type, .text = constant_text(constants, constant[1])->text};
    return is_enum(type);
}

/* `enum_class` is that of an enumSwitch, else NULL. */
MAY_GC static bool read_label(Thread *t, const CommonSite *site, int index, const Class *enum_class, Label *label) {
    switch (site->constants->tags[index]) {
    case CONSTANT_Class:
        *label = (Label){LABEL_CLASS, .type = TRY(resolve_class(t, site->pool, index))};
        return !class_element(label->type)->is_hidden && (!enum_class || label->type == enum_class);
    case CONSTANT_String:
        *label = (Label){enum_class ? LABEL_ENUM_CONSTANT : LABEL_STRING, .type = enum_class,
                         .text = constant_text(site->constants, index)->text};
        return true;
    case CONSTANT_Integer:
        *label = (Label){LABEL_INTEGER, .value = (int32_t)site->constants->words[index]};
        return !enum_class;
    default: return !enum_class && read_enum_constant(t, site, index, label);
    }
}

static void emit_int(ClassWriter *w, int32_t value) {
    if (value == (int16_t)value) return writer_int(w, (int16_t)value);
    writer_int(w, (int16_t)(((uint32_t)value + 0x8000) >> 16));
    writer_int(w, 16);
    writer_op(w, OP_ishl);
    writer_int(w, (int16_t)value);
    writer_op(w, OP_iadd);
}

static Branch emit_branch_unless_instance(ClassWriter *w, const char *class_name) {
    writer_load(w, 'L', SELECTOR);
    writer_class_op(w, OP_instanceof, class_name);
    return writer_branch(w, OP_ifeq);
}

static void emit_selector_call(ClassWriter *w, const char *holder, const char *name, const char *descriptor) {
    writer_load(w, 'L', SELECTOR);
    writer_class_op(w, OP_checkcast, holder);
    writer_member_op(w, OP_invokevirtual, holder, name, descriptor);
}

static void emit_result(ClassWriter *w, int result) {
    writer_int(w, (int16_t)result);
    writer_return(w, 'I');
}

static void emit_value_test(ClassWriter *w, const char *box, const char *getter, const char *descriptor, int32_t value,
                            int result) {
    Branch other_class = emit_branch_unless_instance(w, box);
    emit_selector_call(w, box, getter, descriptor);
    emit_int(w, value);
    Branch other_value = writer_branch(w, OP_if_icmpne);
    emit_result(w, result);
    writer_landing(w, other_class);
    writer_landing(w, other_value);
}

/* Returns `result` if the label matches, and else goes on. */
static void emit_test(ClassWriter *w, const Label *label, int result) {
    if (label->kind == LABEL_INTEGER) {
        emit_value_test(w, "java/lang/Number", "intValue", "()I", label->value, result);
        emit_value_test(w, "java/lang/Character", "charValue", "()C", label->value, result);
        return;
    }
    Branch misses[2];
    int count = 0;
    if (label->type) misses[count++] = emit_branch_unless_instance(w, label->type->name->text);
    if (label->text) {
        writer_string(w, label->text);
        if (label->kind == LABEL_STRING)
            writer_load(w, 'L', SELECTOR);
        else
            emit_selector_call(w, ENUM, "name", "()" STRING);
        writer_member_op(w, OP_invokevirtual, "java/lang/String", "equals", "(Ljava/lang/Object;)Z");
        misses[count++] = writer_branch(w, OP_ifeq);
    }
    emit_result(w, result);
    while (count) writer_landing(w, misses[--count]);
}

static void emit_switch(ClassWriter *w, const Label *labels, int count) {
    writer_load(w, 'I', RESTART);
    writer_int(w, (int16_t)(count + 1));
    writer_member_op(w, OP_invokestatic, "java/util/Objects", "checkIndex", "(II)I");
    writer_op(w, OP_pop);
    writer_load(w, 'L', SELECTOR);
    Branch not_null = writer_branch(w, OP_ifnonnull);
    emit_result(w, -1);
    writer_landing(w, not_null);
    for (int i = 0; i < count; i++) {
        writer_load(w, 'I', RESTART);
        writer_int(w, (int16_t)i);
        Branch passed = writer_branch(w, OP_if_icmpgt);
        emit_test(w, &labels[i], i);
        writer_landing(w, passed);
    }
    emit_result(w, count);
}

MAY_GC static bool link_switch(Thread *t, CommonSite *site, bool is_over_enum, DynamicLink *link) {
    const Signature *type = &site->type;
    int count = (int)(site->end - site->arguments);
    if (type->count != 2 || type->parameters[SELECTOR]->primitive || type->parameters[RESTART]->primitive != 'I' ||
        type->result->primitive != 'I' || count > MOST_LABELS || (is_over_enum && !is_enum(type->parameters[SELECTOR])))
        return false;
    Label *labels = ARENA_ARRAY(site->scratch, Label, count);
    for (int i = 0; i < count; i++)
        TRY(read_label(t, site, site->arguments[i], is_over_enum ? type->parameters[SELECTOR] : NULL, &labels[i]));
    ClassWriter w = site_begin_class(site, "Switch");
    emit_switch(&w, labels, count);
    writer_add_method(&w, ACC_STATIC, "select", "(Ljava/lang/Object;I)I", MAX_STACK, type->count);
    *link = (DynamicLink){.adapter = TRY(site_define_class(t, site->pool, &w))->methods};
    return true;
}

bool link_type_switch(Thread *t, CommonSite *site, DynamicLink *link) { return link_switch(t, site, false, link); }
bool link_enum_switch(Thread *t, CommonSite *site, DynamicLink *link) { return link_switch(t, site, true, link); }
