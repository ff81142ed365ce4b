/* linking_lock guards the modules' grants and the loaders' lists of modules. */
#include "link/modules.h"

#include "base/saved.h"
#include "base/vector.h"
#include "heap/barrier.h"
#include "heap/roots.h"
#include "link/lifetime.h"
#include "model/well_known.h"

#include <string.h>

SAVED Module *java_base_module;

Module *module_of(Object *module) {
    MetaRef record = LOAD_ACQUIRE(FIELD(module, MetaRef, offsets.Module_vm_module));
    if (record || object_load_ref(module, offsets.Module_name)) return meta_pointer(record);
    return loader_of(object_load_ref(module, offsets.Module_loader))->unnamed_module;
}

void module_bind(Module *module, Object *object) {
    module->object = root_add(&module->loader->lifetime->roots, object);
    STORE_RELEASE(FIELD(object, MetaRef, offsets.Module_vm_module), meta_ref(module));
    if (module != java_base_module && module != boot_loader->unnamed_module) return;
    /* These two have classes before they have an object. */
    for (Lifetime *lifetime = LOAD_ACQUIRE(lifetimes); lifetime; lifetime = lifetime->next)
        for (Class *type = LOAD_ACQUIRE(lifetime->classes); type; type = type->next_in_lifetime)
            if (class_module(type) == module) object_store_ref(class_mirror(type), offsets.Class_module, object);
}

static bool is_granted(const Module *module, const void *what) {
    LOCK_SCOPE(&linking_lock);
    return table_get(&module->grants, what) != NULL;
}

static void grant(Module *module, const void *what, Module *owner) {
    LOCK_SCOPE(&linking_lock);
    table_put(&module->grants, what, owner);
}

bool module_reads(const Module *reader, const Module *module) {
    if (!reader->name || reader == module || module == java_base_module) return true;
    return (!module->name && reader->reads_all_unnamed) || is_granted(reader, module);
}

bool package_is_exported_to(const Package *package, const Module *module) {
    const Module *owner = package->module;
    if (!owner->name || owner->is_open || owner == module || package->is_exported) return true;
    return (!module->name && package->is_exported_to_unnamed) || is_granted(module, package);
}

void module_add_reads(Module *reader, Module *module) {
    if (!module)
        reader->reads_all_unnamed = true;
    else if (!module_reads(reader, module))
        grant(reader, module, module);
}

void package_export_to(Package *package, Module *module) {
    if (!package_is_exported_to(package, module)) grant(module, package, package->module);
}

Package *package_find(Loader *loader, const Symbol *name) {
    LOCK_SCOPE(&loader->lock);
    return table_get(&loader->packages, name);
}

/* The caller holds the loader's lock. */
static Package *package_add(Module *module, Symbol *name) {
    Package *package = ARENA_NEW(&module->loader->lifetime->arena, Package);
    package->name = symbol_retain(name);
    package->module = module;
    table_put(&module->loader->packages, name, package);
    return package;
}

Package *package_of_class(Loader *loader, const Symbol *class_name) {
    const char *slash = strrchr(class_name->text, '/');
    SCOPED_SYMBOL *name = symbol_intern(class_name->text, slash ? (size_t)(slash - class_name->text) : 0);
    LOCK_SCOPE(&loader->lock);
    Package *package = table_get(&loader->packages, name);
    if (package) return package;
    /* Until java.base is defined, the boot loader has no other module. */
    return package_add(loader == boot_loader && !java_base_module->object ? java_base_module : loader->unnamed_module,
                       name);
}

static const char *copy_text(Loader *loader, const char *text) {
    return text ? arena_copy(&loader->lifetime->arena, text, strlen(text) + 1) : NULL;
}

static const char *find_conflict(Arena *scratch, const Loader *loader, const ModuleDefinition *definition) {
    const char *name = definition->name;
    for (const Module *other = loader->named_modules; other; other = other->next)
        if (strcmp(other->name, name) == 0) return arena_format(scratch, "Module %s is already defined", name);
    for (int i = 0; i < definition->package_count; i++) {
        const Package *package = table_get(&loader->packages, definition->packages[i]);
        if (!package || (package->module == java_base_module && !java_base_module->object)) continue;
        if (!package->module->name)
            return arena_format(scratch,
                                "Package %s for module %s is already in the unnamed module defined to the class loader",
                                package->name->text, name);
        return arena_format(scratch,
                            "Package %s for module %s is already in another module, %s, defined to the class loader",
                            package->name->text, name, package->module->name);
    }
    return NULL;
}

const char *module_define(Arena *scratch, Loader *loader, const ModuleDefinition *definition) {
    LOCK_SCOPE(&linking_lock);
    lock_acquire(&loader->lock);
    const char *conflict = find_conflict(scratch, loader, definition);
    if (conflict) {
        lock_release(&loader->lock);
        return conflict;
    }
    bool is_base = loader == boot_loader && strcmp(definition->name, java_base_module->name) == 0;
    Module *module = is_base ? java_base_module : ARENA_NEW(&loader->lifetime->arena, Module);
    module->loader = loader;
    module->name = copy_text(loader, definition->name);
    module->version = copy_text(loader, definition->version);
    module->location = copy_text(loader, definition->location);
    module->is_open = definition->is_open;
    module->next = loader->named_modules;
    loader->named_modules = module;
    for (int i = 0; i < definition->package_count; i++)
        if (!table_get(&loader->packages, definition->packages[i])) package_add(module, definition->packages[i]);
    lock_release(&loader->lock);
    module_bind(module, definition->object);
    return NULL;
}

static void forget_dead_grants(Module *module) {
    VECTOR(const void *) stale = {0};
    TABLE_FOR_EACH(&module->grants, entry) {
        if (((const Module *)entry->value)->loader->lifetime->is_dead) VECTOR_PUSH(&stale, entry->key);
    }
    for (uint32_t i = 0; i < stale.count; i++) table_remove(&module->grants, stale.items[i]);
    VECTOR_FREE(&stale);
}

bool modules_have_grants(const Loader *loader) { return loader->named_modules || loader->unnamed_module->grants.count; }

void modules_forget_dead(Loader *loader) {
    LOCK_SCOPE(&linking_lock);
    forget_dead_grants(loader->unnamed_module);
    for (Module *module = loader->named_modules; module; module = module->next) forget_dead_grants(module);
}

void modules_free(Loader *loader) {
    table_free(&loader->unnamed_module->grants);
    for (Module *module = loader->named_modules; module; module = module->next) table_free(&module->grants);
    TABLE_FOR_EACH(&loader->packages, entry) symbol_release((Symbol *)entry->key);
    table_free(&loader->packages);
}
