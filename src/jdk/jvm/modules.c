/* The JVM_ functions through which java.lang.Module tells the VM of modules, and those on the boot loader's packages.
 * Java code has checked the arguments, but for what only the VM knows. */
#include "link/modules.h"
#include "base/vector.h"
#include "jdk/jni/support.h"
#include "link/errors.h"
#include "link/loading.h"
#include "runtime/objects.h"
#include "runtime/strings.h"

#include <string.h>

#define ILLEGAL_ARGUMENT "java/lang/IllegalArgumentException"

static const char *text_of(Arena *scratch, const Object *string) {
    return string ? string_to_utf8(scratch, string) : NULL;
}

static bool is_java_package(const Symbol *name) {
    return strncmp(name->text, "java", strlen("java")) == 0 && strchr("/", name->text[strlen("java")]);
}

/* Counts the packages that it has filled in, even if it fails. */
static MAY_THROW MAY_GC_ON_FAILURE bool read_packages(Thread *t, const Loader *loader, const Object *strings,
                                                      Symbol **names, ModuleDefinition *definition) {
    for (int32_t i = 0; strings && i < array_length(strings); i++) {
        const Object *string = array_load_ref(strings, i);
        Symbol *name = object_is_instance(string, known.String) ? string_to_internal_name(string) : NULL;
        if (!name) return throw_new(t, ILLEGAL_ARGUMENT, "Bad package name");
        names[definition->package_count++] = name;
        if (loader->is_privileged || !is_java_package(name)) continue;
        SCRATCH_ARENA(scratch);
        return throw_new(
            t, ILLEGAL_ARGUMENT, "Class loader (instance of): %s tried to define prohibited package name: %s",
            class_external_name(&scratch, object_class(loader_object(loader))), name_with_dots(&scratch, name));
    }
    return true;
}

VM_EXPORT void JVM_DefineModule(JNIEnv *env, jobject module, jboolean is_open, jstring version, jstring location,
                                jobjectArray packages) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    Object *object = jni_object(module);
    Loader *loader = loader_of(object_load_ref(object, offsets.Module_loader));
    Symbol **names = ARENA_ARRAY(&scratch, Symbol *, packages ? array_length(jni_object(packages)) : 0);
    ModuleDefinition definition = {.object = object,
                                   .name = text_of(&scratch, object_load_ref(object, offsets.Module_name)),
                                   .version = text_of(&scratch, jni_object(version)),
                                   .location = text_of(&scratch, jni_object(location)),
                                   .is_open = is_open,
                                   .packages = names};
    if (!definition.name) {
        throw_new(t, ILLEGAL_ARGUMENT, "Module name cannot be null");
    } else if (read_packages(t, loader, jni_object(packages), names, &definition)) {
        const char *conflict = module_define(&scratch, loader, &definition);
        if (conflict) throw_new(t, "java/lang/IllegalStateException", "%s", conflict);
    }
    for (int i = 0; i < definition.package_count; i++) symbol_release(names[i]);
}

VM_EXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv *env, jobject module) {
    UNUSED VM_ENTRY(env);
    module_bind(boot_loader->unnamed_module, jni_object(module));
}

static MAY_THROW Module *defined_module(Thread *t, jobject object, const char *role) {
    if (!object) return THROW_NULL(t, "java/lang/NullPointerException", "%s is null", role);
    Module *module = module_of(jni_object(object));
    return module ? module : THROW_NULL(t, ILLEGAL_ARGUMENT, "%s is not valid", role);
}

/* NULL with nothing pending if the module exports everything as it is. */
MAY_GC static Package *package_to_export(Thread *t, jobject from, jstring name) {
    const Module *module = TRY(defined_module(t, from, "from_module"));
    if (!name) return THROW_NULL(t, "java/lang/NullPointerException", "package is null");
    if (!module->name || module->is_open) return NULL;
    SCOPED_SYMBOL *symbol = string_to_internal_name(jni_object(name));
    Package *package = symbol ? package_find(module->loader, symbol) : NULL;
    if (package && package->module == module) return package;
    return THROW_NULL(t, ILLEGAL_ARGUMENT, "Package %s not found in from_module %s", symbol ? symbol->text : "",
                      module->name);
}

VM_EXPORT void JVM_AddModuleExports(JNIEnv *env, jobject from, jstring name, jobject to) {
    VM_ENTRY(env);
    Module *reader = defined_module(t, to, "to_module");
    Package *package = reader ? package_to_export(t, from, name) : NULL;
    if (package) package_export_to(package, reader);
}

VM_EXPORT void JVM_AddModuleExportsToAll(JNIEnv *env, jobject from, jstring name) {
    VM_ENTRY(env);
    Package *package = package_to_export(t, from, name);
    if (package) package->is_exported = true;
}

VM_EXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv *env, jobject from, jstring name) {
    VM_ENTRY(env);
    Package *package = package_to_export(t, from, name);
    if (package) package->is_exported_to_unnamed = true;
}

VM_EXPORT void JVM_AddReadsModule(JNIEnv *env, jobject from, jobject to) {
    VM_ENTRY(env);
    Module *reader = defined_module(t, from, "from_module");
    Module *module = reader && to ? defined_module(t, to, "to_module") : NULL;
    if (module || (reader && !to)) module_add_reads(reader, module);
}

/* Where a package of the boot loader comes from, if a class of it is loaded. The name has slashes. */
VM_EXPORT jstring JVM_GetSystemPackage(JNIEnv *env, jstring name) {
    VM_ENTRY(env);
    SCOPED_SYMBOL *symbol = TRY(string_to_symbol(jni_object(name)));
    const Package *package = TRY(package_find(boot_loader, symbol));
    const char *location = TRY(LOAD_ACQUIRE(package->location));
    return jni_local(t, string_from_c(t, package->module->location ? package->module->location : location));
}

VM_EXPORT jobjectArray JVM_GetSystemPackages(JNIEnv *env) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    VECTOR(const Symbol *) names = {0};
    lock_acquire(&boot_loader->lock);
    TABLE_FOR_EACH(&boot_loader->packages, entry) {
        const Package *package = entry->value;
        if (LOAD_WHOLE(package->location) && package->name->length) VECTOR_PUSH_IN(&scratch, &names, package->name);
    }
    lock_release(&boot_loader->lock);
    jobjectArray result = TRY(jni_local(t, array_new(t, TRY(class_array_of(t, known.String)), (int32_t)names.count)));
    for (uint32_t i = 0; i < names.count; i++) {
        const Object *name = TRY(string_from_utf8(t, names.items[i]->text, names.items[i]->length));
        array_store_ref(jni_object(result), (int32_t)i, name);
    }
    return result;
}
