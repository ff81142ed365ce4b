#include "link/access.h"

#include "link/errors.h"
#include "link/modules.h"
#include "link/resolve.h"
#include "runtime/objects.h"
#include "runtime/strings.h"

bool class_can_access(const Class *accessor, const Class *type) {
    if (class_same_package(accessor, type) || accessor->is_reflection_accessor) return true;
    if (!(type->access & ACC_PUBLIC)) return false;
    if (class_element(type)->primitive || !java_base_module->object) return true;
    const Module *from = class_module(accessor);
    return module_reads(from, class_module(type)) && package_is_exported_to(type->package, from);
}

static const char *describe_module(Arena *scratch, const Module *module) {
    if (module->name) return arena_format(scratch, "module %s", module->name);
    Object *object = module_object(module);
    return arena_format(scratch, "unnamed module @0x%x", object ? object_identity_hash(current_thread, object) : 0);
}

const char *class_explain_module_denial(Arena *scratch, const Class *accessor, const Class *type) {
    if (!(type->access & ACC_PUBLIC)) return NULL;
    const char *from = describe_module(scratch, class_module(accessor));
    const char *to = describe_module(scratch, class_module(type));
    const char *name = class_external_name(scratch, class_element(type));
    const char *reason =
        module_reads(class_module(accessor), class_module(type))
            ? arena_format(scratch, "%s does not export %.*s to %s", to, type->package->name->length, name, from)
            : arena_format(scratch, "%s does not read %s", from, to);
    return arena_format(scratch, "class %s (in %s) cannot access class %s (in %s) because %s",
                        class_external_name(scratch, accessor), from, name, to, reason);
}

bool class_check_access(Thread *t, const Class *accessor, const Class *type) {
    if (class_can_access(accessor, type)) return true;
    SCRATCH_ARENA(scratch);
    const char *denial = class_explain_module_denial(&scratch, accessor, type);
    if (denial) return throw_new(t, ILLEGAL_ACCESS_ERROR, "%s", denial);
    type = class_element(type);
    return throw_new(t, ILLEGAL_ACCESS_ERROR, "failed to access class %s from class %s (%s)",
                     class_external_name(&scratch, type), class_external_name(&scratch, accessor),
                     class_describe_places(&scratch, type, accessor));
}

static bool lists_nest_member(const Class *host, const Class *member) {
    Bytes members = attribute_find(host->file->attributes, ATTRIBUTE_NestMembers);
    for (uint32_t at = 2; members.data && at < members.length; at += 2)
        if (constant_text(&host->file->constants, read_u16(members.data + at)) == member->name) return true;
    return false;
}

/* The constant that the NestHost attribute names, or 0. */
static int claimed_host(const Class *type) {
    Bytes claim =
        type->file && !type->is_hidden ? attribute_find(type->file->attributes, ATTRIBUTE_NestHost) : (Bytes){0};
    return claim.data ? read_u16(claim.data) : 0;
}

Class *class_nest_host(Thread *t, Class *type) {
    Class *host = LOAD_ACQUIRE(type->nest_host);
    if (host) return host;
    int claim = claimed_host(type);
    if (claim) {
        host = resolve_class(t, type->pool, claim);
        if (!host && exception_pending_is(t, "java/lang/VirtualMachineError")) return NULL;
        if (!host) exception_take(t);
    }
    if (!host || !host->file || !class_same_package(host, type) || !lists_nest_member(host, type)) host = type;
    STORE_RELEASE(type->nest_host, host);
    return host;
}

/* NULL unless the class has been refused by the nest that it claims. */
MAY_GC static const char *explain_lone_class(Thread *t, Arena *scratch, Class *type) {
    if (!claimed_host(type) || class_nest_host(t, type) != type) {
        exception_take(t); /* The error that is being explained takes its place. */
        return NULL;
    }
    const char *name = class_external_name(scratch, type);
    HANDLE_SCOPE(t);
    pool_hold(t, type->pool);
    int claim = claimed_host(type);
    const Symbol *claimed = constant_text(&type->file->constants, claim);
    const Class *host = resolve_class(t, type->pool, claim);
    if (host)
        return arena_format(scratch, "Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s", name,
                            loader_describe(scratch, type->loader), class_external_name(scratch, host),
                            loader_describe(scratch, host->loader),
                            !host->file                      ? "host is not an instance class"
                            : class_same_package(host, type) ? "current type is not listed as a nest member"
                                                             : "types are in different packages");
    const Object *error = exception_take(t), *message = object_load_ref(error, offsets.Throwable_detailMessage);
    return arena_format(scratch, "Nest host resolution of %s with host %s failed: %s: %s", name,
                        name_with_dots(scratch, claimed), class_external_name(scratch, object_class(error)),
                        message ? string_to_utf8(scratch, message) : "");
}

const char *class_explain_nests(Thread *t, Arena *scratch, Class *a, Class *b) {
    const char *first = explain_lone_class(t, scratch, a), *second = explain_lone_class(t, scratch, b);
    if (first && second) return arena_format(scratch, ", (%s, %s)", first, second);
    return first || second ? arena_format(scratch, ", (%s)", first ? first : second) : "";
}

bool class_are_nestmates(Thread *t, Class *a, Class *b) {
    if (a == b) return true;
    if (!class_same_package(a, b)) return false;
    const Class *host = TRY(class_nest_host(t, a));
    return host == class_nest_host(t, b);
}

bool member_is_accessible(Thread *t, Class *accessor, Class *named, Class *holder, uint16_t access) {
    if (access & ACC_PUBLIC || accessor == holder || accessor->is_reflection_accessor) return true;
    if (access & ACC_PRIVATE) return class_are_nestmates(t, accessor, holder);
    if (class_same_package(accessor, holder)) return true;
    if (!(access & ACC_PROTECTED) || !class_is_subtype(accessor, holder)) return false;
    return access & ACC_STATIC || class_is_subtype(accessor, named) || class_is_subtype(named, accessor);
}
