#include "runtime/describe.h"

#include "model/module.h"
#include "runtime/classes.h"
#include "runtime/objects.h"
#include "runtime/strings.h"

#include <string.h>

static const char *describe_loader_object(Arena *scratch, const Object *loader) {
    if (!loader) return "'bootstrap'";
    const Object *name = object_load_ref(loader, bound_field(known.ClassLoader, ClassLoader_nameAndId)->offset);
    return name ? string_to_utf8(scratch, name) : class_external_name(scratch, object_class(loader));
}

const char *loader_describe(Arena *scratch, const Loader *loader) {
    return describe_loader_object(scratch, loader_object(loader));
}

const char *class_describe_kind(const Class *type) {
    if (class_is_interface(type)) return "interface";
    return type->file && type->access & ACC_ABSTRACT ? "abstract class" : "class";
}

static bool starts_with(const char *text, const char *prefix) {
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The JDK's own modules all have its version, which would say nothing. */
static bool shows_version(const Module *module) {
    if (!module->version || starts_with(module->location, "jrt:/java.")) return false;
    return !(module->loader->is_privileged && starts_with(module->location, "jrt:/jdk."));
}

static const char *describe_module_and_loader(Arena *scratch, const Class *type) {
    const Module *module = class_module(type);
    const char *loader = loader_describe(scratch, type->loader);
    if (!module->name) return arena_format(scratch, "unnamed module of loader %s", loader);
    if (!shows_version(module)) return arena_format(scratch, "module %s of loader %s", module->name, loader);
    return arena_format(scratch, "module %s@%s of loader %s", module->name, module->version, loader);
}

const char *class_describe_place(Arena *scratch, const Class *type) {
    return arena_format(scratch, "%s is in %s", class_external_name(scratch, type),
                        describe_module_and_loader(scratch, type));
}

const char *class_describe_place_and_parent(Arena *scratch, const Class *type) {
    const char *place = class_describe_place(scratch, type);
    if (type->loader->lifetime->is_permanent) return place;
    const Object *parent = object_load_ref(loader_object(type->loader), offsets.ClassLoader_parent);
    return arena_format(scratch, "%s, parent loader %s", place, describe_loader_object(scratch, parent));
}

const char *class_describe_places(Arena *scratch, const Class *first, const Class *second) {
    if (class_module(first) != class_module(second))
        return arena_format(scratch, "%s; %s", class_describe_place(scratch, first),
                            class_describe_place(scratch, second));
    return arena_format(scratch, "%s and %s are in %s", class_external_name(scratch, first),
                        class_external_name(scratch, second), describe_module_and_loader(scratch, first));
}

const char *class_module_label(Arena *scratch, const Class *type) {
    const Module *module = class_module(type);
    return module->name && module->version ? arena_format(scratch, "%s@%s", module->name, module->version)
                                           : module->name;
}
