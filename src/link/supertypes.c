/* Loading the direct supertypes of a new class, and checking that it may have them (JVMS 5.3.5). */
#include "link/access.h"
#include "link/build.h"
#include "link/errors.h"
#include "link/modules.h"
#include "link/package_access.h"

#include <string.h>

typedef struct Draft {
    const Class *type;
    struct Draft *outer;
} Draft;

static __thread Draft *drafts; /* The classes whose supertypes this thread is loading. */

bool supertypes_check_circularity(Thread *t, const Loader *loader, const Symbol *name) {
    for (const Draft *draft = drafts; draft; draft = draft->outer)
        if (draft->type->name == name && draft->type->loader == loader && !draft->type->is_hidden)
            return throw_new(t, "java/lang/ClassCircularityError", "%s", name->text);
    return true;
}

static bool permits(const Class *super, const Class *type) {
    Bytes permitted = attribute_find(super->file->attributes, ATTRIBUTE_PermittedSubclasses);
    if (!permitted.data) return true;
    if (type->is_hidden || class_module(type) != class_module(super)) return false;
    if (!(type->access & ACC_PUBLIC) && !class_same_package(type, super)) return false;
    for (uint32_t at = 2; at < permitted.length; at += 2)
        if (constant_text(&super->file->constants, read_u16(permitted.data + at)) == type->name) return true;
    return false;
}

/* What such a class extends could free it from verification and access checks. */
static bool is_forbidden_accessor(const Class *type, const Class *super) {
    return super->loader == boot_loader && super->package->name == SYMBOL("jdk/internal/reflect") &&
           type->loader != boot_loader && !type->loader->is_for_reflection;
}

MAY_GC_ON_FAILURE static bool throw_inaccessible(Thread *t, const Class *type, const Class *super) {
    SCRATCH_ARENA(scratch);
    const char *denial = class_explain_module_denial(&scratch, type, super);
    bool is_interface = class_is_interface(super);
    if (denial)
        return throw_new(t, ILLEGAL_ACCESS_ERROR, "%s check failed: %s",
                         is_interface ? "superinterface" : "superclass access", denial);
    const char *relation = is_interface                   ? "superinterface"
                           : super->access & ACC_ABSTRACT ? "abstract superclass"
                                                          : "superclass";
    return throw_new(t, ILLEGAL_ACCESS_ERROR, "class %s cannot access its %s %s (%s)",
                     class_external_name(&scratch, type), relation, class_external_name(&scratch, super),
                     class_describe_places(&scratch, type, super));
}

/* `format` has two %s, for the names of the class and of its supertype. */
#define THROW_INCOMPATIBLE(t, format, type, super)                                       \
    throw_new(t, INCOMPATIBLE_CHANGE_ERROR, format, class_external_name(&scratch, type), \
              class_external_name(&scratch, super))

static MAY_THROW bool check_superclass(Thread *t, const Class *type, const Class *super) {
    SCRATCH_ARENA(scratch);
    if (class_is_interface(super))
        return THROW_INCOMPATIBLE(t, "class %s has interface %s as super class", type, super);
    if (super->access & ACC_FINAL)
        return THROW_INCOMPATIBLE(t, "class %s cannot inherit from final class %s", type, super);
    if (!permits(super, type))
        return THROW_INCOMPATIBLE(t, "class %s cannot inherit from sealed class %s", type, super);
    if (is_forbidden_accessor(type, super))
        return throw_new(t, ILLEGAL_ACCESS_ERROR,
                         "class %s loaded by %s cannot access jdk/internal/reflect superclass %s",
                         class_external_name(&scratch, type), loader_describe(&scratch, type->loader),
                         class_external_name(&scratch, super));
    return class_can_access(type, super) || throw_inaccessible(t, type, super);
}

static MAY_THROW bool check_superinterface(Thread *t, const Class *type, const Class *super) {
    SCRATCH_ARENA(scratch);
    if (!class_is_interface(super))
        return throw_new(t, INCOMPATIBLE_CHANGE_ERROR,
                         "class %s can not implement %s, because it is not an interface (%s)",
                         class_external_name(&scratch, type), class_external_name(&scratch, super),
                         class_describe_place(&scratch, super));
    if (!permits(super, type))
        return class_is_interface(type)
                   ? THROW_INCOMPATIBLE(t, "class %s cannot extend sealed interface %s", type, super)
                   : THROW_INCOMPATIBLE(t, "class %s cannot implement sealed interface %s", type, super);
    return class_can_access(type, super) || throw_inaccessible(t, type, super);
}

static MAY_THROW bool check_final_methods(Thread *t, const Class *type) {
    const ClassFile *file = type->file;
    for (int i = 0; i < file->method_count; i++) {
        const Symbol *name = constant_utf8(&file->constants, file->methods[i].name);
        const Symbol *descriptor = constant_utf8(&file->constants, file->methods[i].descriptor);
        if (file->methods[i].access & (ACC_PRIVATE | ACC_STATIC) || name == SYMBOL("<init>")) continue;
        for (const Class *super = type->super; super; super = super->super) {
            const Method *other = super->has_final_methods ? class_declared_method(super, name, descriptor) : NULL;
            if (!other || (other->access & (ACC_FINAL | ACC_PRIVATE | ACC_STATIC)) != ACC_FINAL) continue;
            if (!(other->access & (ACC_PUBLIC | ACC_PROTECTED)) && !class_same_package(type, super)) continue;
            SCRATCH_ARENA(scratch);
            return throw_new(t, INCOMPATIBLE_CHANGE_ERROR, "class %s overrides final method %s.%s%s",
                             class_external_name(&scratch, type), class_external_name(&scratch, super), name->text,
                             descriptor->text);
        }
    }
    return true;
}

static MAY_THROW Class *load_supertype(Thread *t, const Class *type, int index, Handle protection_domain) {
    Class *super = TRY(class_load(t, type->loader, constant_text(&type->file->constants, index)));
    if (protection_domain.slot) TRY(class_check_package_access(t, type->loader, super, handle_get(protection_domain)));
    return super;
}

/* Interfaces come first, as with HotSpot: loaders can see the order. */
static MAY_THROW bool load_all(Thread *t, Class *type, Handle protection_domain) {
    const ClassFile *file = type->file;
    type->interface_count = file->interface_count;
    if (file->interface_count) type->interfaces = ARENA_ARRAY(&type->lifetime->arena, Class *, file->interface_count);
    for (int i = 0; i < file->interface_count; i++)
        type->interfaces[i] = TRY(load_supertype(t, type, file->interfaces[i], protection_domain));
    type->super = TRY(load_supertype(t, type, file->super_class, protection_domain));
    return true;
}

bool supertypes_resolve(Thread *t, Class *draft, Handle protection_domain) {
    if (!draft->file->super_class) return true;
    TRY(check_recursion(t));
    if (!draft->is_hidden) TRY(supertypes_check_circularity(t, draft->loader, draft->name));
    Draft own = {draft, drafts};
    drafts = &own;
    PendingLoad load;
    if (!draft->is_hidden) loader_begin_load(t, draft->loader, draft->name, &load);
    bool are_loaded = load_all(t, draft, protection_domain);
    if (!draft->is_hidden) loader_end_load(t, draft->loader, &load);
    drafts = own.outer;
    if (!are_loaded) return false;

    draft->is_reflection_accessor =
        draft->super->is_reflection_accessor ||
        (draft->loader == boot_loader && draft->name == SYMBOL("jdk/internal/reflect/MagicAccessorImpl"));
    TRY(check_superclass(t, draft, draft->super));
    for (int i = 0; i < draft->interface_count; i++) TRY(check_superinterface(t, draft, draft->interfaces[i]));
    return check_final_methods(t, draft);
}
