/* Finding the field or method that a symbolic reference means (JVMS 5.4.3.2 to 5.4.3.4). */
#include "link/access.h"
#include "link/build.h"
#include "link/dictionary.h"
#include "link/dynamic.h"
#include "link/errors.h"
#include "link/modules.h"
#include "link/resolve.h"

/* How many of the type's interfaces, itself included, declare the field; `found` gets one of them. */
static int count_interface_fields(const Class *type, const Symbol *name, const Symbol *descriptor, Field **found) {
    int count = 0;
    CLASS_FOR_EACH_SECONDARY(type, entry) {
        const Class *interface = meta_pointer(entry->type);
        Field *field = class_is_interface(interface) ? class_declared_field(interface, name, descriptor) : NULL;
        if (field) *found = field;
        count += field != NULL;
    }
    return count;
}

/* Goes only into a supertype that has the field, since many paths may lead to the same interface. */
Field *lookup_field(const Class *type, const Symbol *name, const Symbol *descriptor) {
    while (type) {
        Field *field = class_declared_field(type, name, descriptor);
        if (field) return field;
        const Class *next = type->super;
        for (int i = 0; i < type->interface_count && next == type->super; i++) {
            int count = count_interface_fields(type->interfaces[i], name, descriptor, &field);
            if (count == 1) return field;
            if (count) next = type->interfaces[i];
        }
        type = next;
    }
    return NULL;
}

static Method *lookup_in_interfaces(const Class *type, const Symbol *name, const Symbol *descriptor) {
    Method *found = NULL;
    if (find_default_methods(type, name, descriptor, &found, 1)) return found;
    /* The specification allows any of these methods. The most specific one gives the best error messages. */
    CLASS_FOR_EACH_SECONDARY(type, entry) {
        const Class *interface = meta_pointer(entry->type);
        Method *method = class_is_interface(interface) ? class_declared_method(interface, name, descriptor) : NULL;
        if (method && method->table_index >= 0 && (!found || class_is_subtype(interface, found->holder)))
            found = method;
    }
    return found;
}

Method *lookup_method(const Class *type, const Symbol *name, const Symbol *descriptor) {
    for (const Class *holder = type; holder; holder = holder->super) {
        Method *method = class_declared_method(holder, name, descriptor);
        if (!method) continue;
        if (holder == type || !class_is_interface(type) || (method->access & (ACC_PUBLIC | ACC_STATIC)) == ACC_PUBLIC)
            return method;
    }
    return lookup_in_interfaces(type, name, descriptor);
}

static Method *lookup_polymorphic(const Class *type, const Symbol *name) {
    for (; type; type = type->super) {
        Method *method = type->loader == boot_loader ? class_declared_method(type, name, NULL) : NULL;
        if (method && method_is_signature_polymorphic(method)) return method;
    }
    return NULL;
}

static const char *describe_access(uint16_t access) {
    return access & ACC_PROTECTED ? "protected " : access & ACC_PRIVATE ? "private " : "";
}

/* A reflection accessor's loader defers to its parent, so it has no view of its own to constrain. */
static const char *constrain(Arena *scratch, const Class *accessor, const Class *holder, const Symbol *descriptor) {
    return accessor->loader->is_for_reflection
               ? NULL
               : dictionary_constrain(scratch, accessor->loader, holder->loader, descriptor);
}

Field *resolve_field_in(Thread *t, Class *accessor, Class *type, Symbol *name, Symbol *descriptor) {
    Field *field = lookup_field(type, name, descriptor);
    if (!field) return THROW_NULL(t, "java/lang/NoSuchFieldError", "%s", name->text);
    if (!accessor) return field;
    SCRATCH_ARENA(scratch);
    Class *holder = field->holder;
    if (!member_is_accessible(t, accessor, type, holder, field->access)) {
        if (exception_is_pending(t)) return NULL;
        const char *nests = field->access & ACC_PRIVATE ? class_explain_nests(t, &scratch, accessor, holder) : "";
        return THROW_NULL(t, ILLEGAL_ACCESS_ERROR, "class %s tried to access %sfield %s.%s (%s)%s",
                          class_external_name(&scratch, accessor), describe_access(field->access),
                          class_external_name(&scratch, holder), name->text,
                          class_describe_places(&scratch, accessor, holder), nests);
    }
    const char *disputed = constrain(&scratch, accessor, holder, descriptor);
    if (!disputed) return field;
    return THROW_NULL(
        t, LINKAGE_ERROR,
        "loader constraint violation: when resolving field \"%s\" of type %s, the class loader %s of the "
        "current class, %s, and the class loader %s for the field's defining %s, %s, have different Class "
        "objects for type %s (%s; %s)",
        name->text, disputed, loader_describe(&scratch, accessor->loader), class_external_name(&scratch, accessor),
        loader_describe(&scratch, holder->loader), class_describe_kind(holder), class_external_name(&scratch, holder),
        disputed, class_describe_place_and_parent(&scratch, accessor),
        class_describe_place_and_parent(&scratch, holder));
}

static MAY_THROW bool check_method_access(Thread *t, Class *accessor, Class *named, const Method *method) {
    /* JLS 10.7: an array's clone is public. */
    if (class_is_array(named) && method->name == SYMBOL("clone")) return true;
    if (member_is_accessible(t, accessor, named, method->holder, method->access)) return true;
    if (exception_is_pending(t)) return false;
    SCRATCH_ARENA(scratch);
    const char *nests = method->access & ACC_PRIVATE ? class_explain_nests(t, &scratch, accessor, method->holder) : "";
    return throw_new(t, ILLEGAL_ACCESS_ERROR, "class %s tried to access %s%smethod '%s' (%s)%s",
                     class_external_name(&scratch, accessor), method->access & ACC_ABSTRACT ? "abstract " : "",
                     describe_access(method->access), method_external_name(&scratch, method),
                     class_describe_places(&scratch, accessor, method->holder), nests);
}

static MAY_THROW bool constrain_method(Thread *t, const Class *accessor, const Class *named, const Method *method) {
    SCRATCH_ARENA(scratch);
    const Class *holder = method->holder;
    const char *disputed = constrain(&scratch, accessor, holder, method->descriptor);
    return !disputed ||
           throw_new(t, LINKAGE_ERROR,
                     "loader constraint violation: when resolving %smethod '%s' the class loader %s of the current "
                     "class, %s, and the class loader %s for the method's defining class, %s, have different Class "
                     "objects for the type %s used in the signature (%s; %s)",
                     class_is_interface(named) ? "interface " : "",
                     method_describe(&scratch, named, method->name, method->descriptor),
                     loader_describe(&scratch, accessor->loader), accessor->name->text,
                     loader_describe(&scratch, holder->loader), holder->name->text, disputed,
                     class_describe_place_and_parent(&scratch, accessor),
                     class_describe_place_and_parent(&scratch, holder));
}

Method *resolve_method_in(Thread *t, Class *accessor, Class *type, Symbol *name, Symbol *descriptor,
                          bool is_interface_method) {
    SCRATCH_ARENA(scratch);
    if (class_is_interface(type) != is_interface_method)
        return THROW_NULL(t, INCOMPATIBLE_CHANGE_ERROR, "Found %s %s, but %s was expected",
                          is_interface_method ? "class" : "interface", class_external_name(&scratch, type),
                          is_interface_method ? "interface" : "class");
    Method *method = lookup_method(type, name, descriptor);
    if (!method) method = lookup_polymorphic(type, name);
    if (!method) return THROW_NULL(t, NO_SUCH_METHOD_ERROR, "'%s'", method_describe(&scratch, type, name, descriptor));
    if (accessor) TRY(check_method_access(t, accessor, type, method) && constrain_method(t, accessor, type, method));
    return method;
}
