/* LambdaMetafactory: a hidden class that implements an interface by calling one method. */
#include "classfile/descriptor.h"
#include "indy/common.h"
#include "link/access.h"
#include "link/loading.h"
#include "link/resolve.h"
#include "model/bindings.h"
#include "runtime/calls.h"
#include "runtime/objects.h"

#include <string.h>

#define OBJECT "Ljava/lang/Object;"
#define STRING "Ljava/lang/String;"
#define SERIALIZED "java/lang/invoke/SerializedLambda"

#define MOST_EXTRAS 8 /* Markers, and bridges. */
#define WRITE_REPLACE_STACK 16

enum { FLAG_SERIALIZABLE = 1, FLAG_MARKERS = 2, FLAG_BRIDGES = 4 };

typedef struct {
    const Symbol *descriptor;
    Signature type;
} MethodType;

typedef struct {
    CommonSite *site;
    ReferenceKind kind;
    Class *named;
    Method *target;
    Signature target_type; /* As its handle has it: with the receiver, and a constructor's result. */
    MethodType checked;    /* What each call's arguments are checked against. */
    MethodType methods[1 + MOST_EXTRAS];
    Class *interfaces[2 + MOST_EXTRAS];
    int method_count, interface_count;
    bool is_serializable;
} Lambda;

/* Reading the site. */

MAY_GC static bool take_method_type(Thread *t, CommonSite *site, MethodType *type) {
    type->descriptor = constant_text(site->constants, TRY(site_take_argument(site, CONSTANT_MethodType)));
    return site_load_signature(t, site, type->descriptor, &type->type);
}

/* Whether a member of the caller's nest can call it with an ordinary instruction. */
static bool is_callable(const Lambda *lambda) {
    const Method *target = lambda->target;
    const Class *caller = lambda->site->caller;
    if (method_is_signature_polymorphic(target) || method_is_static(target) != (lambda->kind == REF_invokeStatic))
        return false;
    if (target->access & ACC_PROTECTED && !class_same_package(caller, target->holder)) return false;
    switch (lambda->kind) {
    case REF_invokeSpecial: return lambda->named == caller && target->holder == caller && target->access & ACC_PRIVATE;
    case REF_newInvokeSpecial: return target->holder == lambda->named;
    default: return true;
    }
}

static bool has_receiver(const Lambda *lambda) {
    return lambda->kind != REF_invokeStatic && lambda->kind != REF_newInvokeSpecial;
}

MAY_GC static bool take_target(Thread *t, Lambda *lambda) {
    CommonSite *site = lambda->site;
    const Constants *constants = site->constants;
    int handle = TRY(site_take_argument(site, CONSTANT_MethodHandle)), member = constant_second(constants, handle);
    lambda->kind = constant_first(constants, handle);
    TRY(lambda->kind >= REF_invokeVirtual);
    Class *named = lambda->named = TRY(resolve_class(t, site->pool, constant_first(constants, member)));
    TRY(named->file && class_is_interface(named) == (constants->tags[member] == CONSTANT_InterfaceMethodref));
    Symbol *descriptor = constant_member_descriptor(constants, member);
    Signature *type = &lambda->target_type;
    TRY(site_load_signature(t, site, descriptor, type));
    lambda->target = resolve_method_in(t, site->caller, named, constant_member_name(constants, member), descriptor,
                                       class_is_interface(named));
    if (!lambda->target) return site_decline(t);
    if (lambda->kind == REF_newInvokeSpecial) type->result = named;
    if (has_receiver(lambda)) {
        Class **parameters = ARENA_ARRAY(site->scratch, Class *, type->count + 1);
        parameters[0] = named;
        memcpy(parameters + 1, type->parameters, type->count++ * sizeof *parameters);
        type->parameters = parameters;
    }
    return is_callable(lambda);
}

MAY_GC static bool take_basics(Thread *t, CommonSite *site, Lambda *lambda) {
    *lambda = (Lambda){.site = site, .interfaces = {site->type.result}, .interface_count = 1, .method_count = 1};
    return !site->caller->is_hidden && take_method_type(t, site, &lambda->methods[0]) && take_target(t, lambda) &&
           take_method_type(t, site, &lambda->checked);
}

static bool take_number(CommonSite *site, uint32_t most, uint32_t *number) {
    *number = site->constants->words[TRY(site_take_argument(site, CONSTANT_Integer))];
    return *number <= most;
}

/* The JDK's class would have that method twice, and so it is for the JDK to fail. */
static bool repeats_a_method(const Lambda *lambda) {
    for (int i = 0; i < lambda->method_count; i++)
        for (int j = 0; j < i; j++)
            if (lambda->methods[i].descriptor == lambda->methods[j].descriptor) return true;
    return false;
}

MAY_GC static bool take_options(Thread *t, Lambda *lambda) {
    CommonSite *site = lambda->site;
    uint32_t options, markers = 0, bridges = 0;
    TRY(take_number(site, FLAG_SERIALIZABLE | FLAG_MARKERS | FLAG_BRIDGES, &options));
    lambda->is_serializable = options & FLAG_SERIALIZABLE;
    if (options & FLAG_MARKERS) TRY(take_number(site, MOST_EXTRAS, &markers));
    while (markers--) {
        Class *marker = TRY(resolve_class(t, site->pool, TRY(site_take_argument(site, CONSTANT_Class))));
        lambda->interfaces[lambda->interface_count++] = marker;
    }
    if (options & FLAG_BRIDGES) TRY(take_number(site, MOST_EXTRAS, &bridges));
    while (bridges--) TRY(take_method_type(t, site, &lambda->methods[lambda->method_count++]));
    return !repeats_a_method(lambda);
}

/* The linkage invariants of LambdaMetafactory. */

static bool is_subtype(const Class *type, const Class *super) {
    return type == super || (!type->primitive && !super->primitive && class_is_subtype(type, super));
}

static bool widens(char from, char to) { return from == to || type_widens_to(from, to); }

MAY_GC static bool box_is_subtype(Thread *t, char primitive, const Class *super) {
    return is_subtype(TRY(class_load(t, boot_loader, symbol_permanent(box_name(primitive)))), super);
}

/* A result may need a cast, which a parameter may not. */
MAY_GC static bool is_adaptable(Thread *t, const Class *from, const Class *to, bool is_result) {
    if (to->primitive == 'V' || from->primitive == 'V') return to->primitive == 'V';
    if (from->primitive)
        return to->primitive ? widens(from->primitive, to->primitive) : box_is_subtype(t, from->primitive, to);
    if (!to->primitive) return is_result || is_subtype(from, to);
    if (box_type(from)) return widens(box_type(from), to->primitive);
    return is_result && box_is_subtype(t, to->primitive, from);
}

static bool specializes(const Signature *special, const Signature *general) {
    TRY(special->count == general->count);
    for (int i = 0; i < special->count; i++) TRY(is_subtype(special->parameters[i], general->parameters[i]));
    return is_subtype(special->result, general->result);
}

MAY_GC static bool types_agree(Thread *t, const Lambda *lambda) {
    const Signature *captured = &lambda->site->type, *checked = &lambda->checked.type, *target = &lambda->target_type;
    TRY(target->count == captured->count + checked->count);
    for (int i = 0; i < lambda->method_count; i++) TRY(specializes(checked, &lambda->methods[i].type));
    for (int i = 0; i < target->count; i++) {
        const Class *given = i < captured->count ? captured->parameters[i] : checked->parameters[i - captured->count];
        if (i == 0 && has_receiver(lambda))
            TRY(is_subtype(given, target->parameters[i]));
        else
            TRY(i < captured->count ? given == target->parameters[i]
                                    : is_adaptable(t, given, target->parameters[i], false));
    }
    return is_adaptable(t, target->result, checked->result, true);
}

static bool settle_interfaces(Lambda *lambda) {
    bool inherits_serializable = false;
    for (int i = 0; i < lambda->interface_count; i++) {
        TRY(class_is_interface(lambda->interfaces[i]));
        inherits_serializable |= class_is_subtype(lambda->interfaces[i], known.Serializable);
    }
    if (!lambda->is_serializable) return !inherits_serializable;
    if (!inherits_serializable) lambda->interfaces[lambda->interface_count++] = known.Serializable;
    /* The serial form of an inherited method follows rules of the JDK's own. */
    return lambda->target->holder == lambda->named;
}

/* Writing the class. */

static const char *field_name(ClassWriter *w, int index) { return arena_format(w->scratch, "arg$%d", index + 1); }

static const char *field_descriptor(ClassWriter *w, const Class *type) {
    if (type->primitive) return arena_format(w->scratch, "%c", type->primitive);
    return class_is_array(type) ? type->name->text : arena_format(w->scratch, "L%s;", type->name->text);
}

static void emit_field_op(ClassWriter *w, Opcode opcode, const Signature *captured, int index) {
    writer_member_op(w, opcode, w->name, field_name(w, index), field_descriptor(w, captured->parameters[index]));
}

static void emit_captured(ClassWriter *w, const Signature *captured, int index) {
    writer_load(w, 'L', 0);
    emit_field_op(w, OP_getfield, captured, index);
}

static void emit_widening(ClassWriter *w, char from, char to) {
    if (from == to || !strchr("JFD", to)) return;
    if (from == 'J' || from == 'F')
        writer_op(w, from == 'F' ? OP_f2d : to == 'F' ? OP_l2f : OP_l2d);
    else
        writer_op(w, to == 'J' ? OP_i2l : to == 'F' ? OP_i2f : OP_i2d);
}

static void emit_unboxing(ClassWriter *w, const char *holder, char type) {
    writer_member_op(w, OP_invokevirtual, holder, arena_format(w->scratch, "%sValue", primitive_name(type)),
                     arena_format(w->scratch, "()%c", type));
}

static void emit_conversion(ClassWriter *w, const Class *from, const Class *to) {
    char source = from->primitive, wanted = to->primitive;
    if (wanted == 'V' || is_subtype(from, to)) return;
    if (source && wanted) {
        emit_widening(w, source, wanted);
    } else if (source) {
        writer_member_op(w, OP_invokestatic, box_name(source), "valueOf",
                         arena_format(w->scratch, "(%c)L%s;", source, box_name(source)));
    } else if (!wanted) {
        writer_class_op(w, OP_checkcast, to->name->text);
    } else if (box_type(from)) {
        emit_unboxing(w, from->name->text, box_type(from));
        emit_widening(w, box_type(from), wanted);
    } else {
        const char *base = wanted == 'Z' || wanted == 'C' ? box_name(wanted) : "java/lang/Number";
        writer_class_op(w, OP_checkcast, base);
        emit_unboxing(w, base, wanted);
    }
}

static void emit_call(ClassWriter *w, const Lambda *lambda) {
    bool is_interface = class_is_interface(lambda->named);
    Opcode opcode = !has_receiver(lambda) ? (lambda->kind == REF_invokeStatic ? OP_invokestatic : OP_invokespecial)
                    : is_interface        ? OP_invokeinterface
                                          : OP_invokevirtual;
    (is_interface ? writer_interface_call : writer_member_op)(
        w, opcode, lambda->named->name->text, lambda->target->name->text, lambda->target->descriptor->text);
}

static void add_forwarder(ClassWriter *w, const Lambda *lambda, const MethodType *method) {
    const Signature *captured = &lambda->site->type, *target = &lambda->target_type;
    if (lambda->kind == REF_newInvokeSpecial) {
        writer_class_op(w, OP_new, lambda->named->name->text);
        writer_op(w, OP_dup);
    }
    for (int i = 0; i < captured->count; i++) emit_captured(w, captured, i);
    int local = 1;
    for (int i = 0; i < method->type.count; i++) {
        const Class *given = method->type.parameters[i], *checked = lambda->checked.type.parameters[i];
        writer_load(w, class_type(given), local);
        local += type_slots(class_type(given));
        emit_conversion(w, given, checked);
        emit_conversion(w, checked, target->parameters[captured->count + i]);
    }
    emit_call(w, lambda);
    emit_conversion(w, target->result, method->type.result);
    writer_return(w, class_type(method->type.result));
    writer_add_method(w, ACC_PUBLIC, lambda->site->name->text, method->descriptor->text,
                      lambda->target->argument_slots + 2, local);
}

static const char *constructor_descriptor(const CommonSite *site) {
    const char *text = site->descriptor->text;
    return arena_format(site->scratch, "%.*sV", (int)(descriptor_result(text) - text), text);
}

static void add_fields_and_constructor(ClassWriter *w, const CommonSite *site) {
    writer_load(w, 'L', 0);
    writer_member_op(w, OP_invokespecial, "java/lang/Object", "<init>", "()V");
    int local = 1;
    for (int i = 0; i < site->type.count; i++) {
        const Class *type = site->type.parameters[i];
        writer_add_field(w, ACC_PRIVATE | ACC_FINAL, field_name(w, i), field_descriptor(w, type));
        writer_load(w, 'L', 0);
        writer_load(w, class_type(type), local);
        emit_field_op(w, OP_putfield, &site->type, i);
        local += type_slots(class_type(type));
    }
    writer_return(w, 'V');
    writer_add_method(w, ACC_PRIVATE, "<init>", constructor_descriptor(site), 3, local);
}

static void add_factory(ClassWriter *w, const CommonSite *site) {
    writer_class_op(w, OP_new, w->name);
    writer_op(w, OP_dup);
    int local = 0;
    for (int i = 0; i < site->type.count; i++) {
        writer_load(w, class_type(site->type.parameters[i]), local);
        local += type_slots(class_type(site->type.parameters[i]));
    }
    writer_member_op(w, OP_invokespecial, w->name, "<init>", constructor_descriptor(site));
    writer_return(w, 'L');
    writer_add_method(w, ACC_PRIVATE | ACC_STATIC, LAMBDA_FACTORY, site->descriptor->text, local + 2, local);
}

static void add_write_replace(ClassWriter *w, const Lambda *lambda) {
    const CommonSite *site = lambda->site;
    writer_class_op(w, OP_new, SERIALIZED);
    writer_op(w, OP_dup);
    writer_class_op(w, OP_ldc_w, site->caller->name->text);
    writer_string(w, site->type.result->name->text);
    writer_string(w, site->name->text);
    writer_string(w, lambda->methods[0].descriptor->text);
    writer_int(w, lambda->kind);
    writer_string(w, lambda->named->name->text);
    writer_string(w, lambda->target->name->text);
    writer_string(w, lambda->target->descriptor->text);
    writer_string(w, lambda->checked.descriptor->text);
    writer_int(w, (int16_t)site->type.count);
    writer_class_op(w, OP_anewarray, "java/lang/Object");
    for (int i = 0; i < site->type.count; i++) {
        writer_op(w, OP_dup);
        writer_int(w, (int16_t)i);
        emit_captured(w, &site->type, i);
        emit_conversion(w, site->type.parameters[i], known.Object);
        writer_op(w, OP_aastore);
    }
    writer_member_op(w, OP_invokespecial, SERIALIZED, "<init>",
                     "(Ljava/lang/Class;" STRING STRING STRING "I" STRING STRING STRING STRING "[" OBJECT ")V");
    writer_return(w, 'L');
    writer_add_method(w, ACC_PRIVATE | ACC_FINAL, "writeReplace", "()" OBJECT, WRITE_REPLACE_STACK, 1);
}

MAY_GC static bool finish(Thread *t, Lambda *lambda, DynamicLink *link) {
    const CommonSite *site = lambda->site;
    TRY(site->arguments == site->end && site->name->text[0] != '<' && settle_interfaces(lambda));
    TRY(types_agree(t, lambda));
    ClassWriter w = site_begin_class(site, "Lambda");
    for (int i = 0; i < lambda->interface_count; i++) writer_add_interface(&w, lambda->interfaces[i]->name->text);
    add_fields_and_constructor(&w, site);
    for (int i = 0; i < lambda->method_count; i++) add_forwarder(&w, lambda, &lambda->methods[i]);
    if (lambda->is_serializable) add_write_replace(&w, lambda);
    if (site->type.count) add_factory(&w, site);
    Class *type = TRY(site_define_class(t, site->pool, &w));
    if (site->type.count) {
        *link = (DynamicLink){.adapter = &type->methods[type->method_count - 1]};
        return true;
    }
    /* With nothing captured, one instance serves, and any method that returns its argument can deliver it. */
    link->adapter = bound_method(TRY(boot_class(t, "java/util/Objects")), Objects_requireNonNull);
    link->appendix = TRY(call_new(t, &type->methods[0], NULL));
    return true;
}

bool link_lambda(Thread *t, CommonSite *site, DynamicLink *link) {
    Lambda lambda;
    return take_basics(t, site, &lambda) && finish(t, &lambda, link);
}

bool link_lambda_with_options(Thread *t, CommonSite *site, DynamicLink *link) {
    Lambda lambda;
    return take_basics(t, site, &lambda) && take_options(t, &lambda) && finish(t, &lambda, link);
}
