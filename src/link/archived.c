#include "link/archived.h"

#include "base/hash.h"
#include "heap/roots.h"
#include "link/build.h"
#include "link/modules.h"
#include "link/package_access.h"
#include "link/read_ahead.h"
#include "runtime/calls.h"
#include "runtime/strings.h"

#include <string.h>

#define IMAGE_SCHEME "jrt:/"

void definition_use_archive(ClassDefinition *definition, JimageRange range) {
    Loader *loader = definition->loader;
    if (!definition->name || !loader->lifetime->is_permanent) return;
    const char *module = loader_module_name_for(loader, definition->name);
    if (!module) return;
    ArchiveQuery query = {boot_loader_image(), definition->name, module, loader_parse_options(loader), range};
    definition->parsed = archive_take(&query);
    if (definition->parsed && !archive_is_core(definition->parsed)) read_ahead_note(definition->name);
    definition->is_from_file |= definition->parsed != NULL;
}

static MAY_THROW bool find_domain(Thread *t, Module *module) {
    if (LOAD_ACQUIRE(module->domain)) return true;
    const Class *url_class = TRY(boot_class(t, "java/net/URL"));
    const Class *source_class = TRY(boot_class(t, "java/security/CodeSource"));
    const Object *location = TRY(string_from_c(t, module->location));
    const Object *url = TRY(call_bound_constructor(t, url_class, URL_new, ARGS(slot_object(location))));
    const Object *source =
        TRY(call_bound_constructor(t, source_class, CodeSource_new, ARGS(slot_object(url), slot_object(NULL))));
    const Object *loader = loader_object(module->loader);
    Slot domain; /* The loader has one for each source, so threads that race agree. */
    TRY(call_bound(t, object_class(loader), SecureClassLoader_getProtectionDomain,
                   ARGS(slot_object(loader), slot_object(source)), &domain));
    STORE_RELEASE(module->domain, root_add(&permanent_roots, ref_decode(domain.ref)));
    return true;
}

Class *archived_class_define(Thread *t, Loader *loader, Symbol *name) {
    TRY(loader != boot_loader && loader->lifetime->is_permanent && !LOAD_ACQUIRE(loading_has_transformers));
    Module *module = TRY(loader_module_for(loader, name));
    TRY(module->location && strncmp(module->location, IMAGE_SCHEME, strlen(IMAGE_SCHEME)) == 0);
    TRY(!module_is_patched(module) && !has_security_manager());
    ClassDefinition definition = {.name = name, .loader = loader, .source = module->location};
    definition_use_archive(&definition, (JimageRange){0});
    TRY(definition.parsed && find_domain(t, module));
    definition.protection_domain = (Handle){module->domain};
    Class *type = TRY(class_define(t, &definition));
    TRY(call_bound(t, known.ClassLoader, ClassLoader_postDefineClass,
                   ARGS(slot_object(loader_object(loader)), slot_object(class_mirror(type)),
                        slot_handle(definition.protection_domain)),
                   NULL));
    return type;
}

static void add_item(Arena *scratch, ArchiveItems *items, const Class *type) {
    const char *problem, *module = class_module(type)->name;
    if (!type->file || type->is_hidden || !module) return;
    SCRATCH_ARENA(own);
    const Jimage *image = boot_loader_image();
    const char *resource = arena_format(&own, "%s.class", type->name->text);
    Bytes bytes = jimage_read(image, &own, module, resource, &problem);
    if (!bytes.data || hash_content(0, bytes.data, bytes.length) != type->file->content_hash) return;
    ArchiveSource source = archive_source(image, jimage_locate(image, &own, module, resource));
    VECTOR_PUSH_IN(scratch, items, ((ArchiveItem){type->file, module, loader_parse_options(type->loader), source}));
}

/* Both lists have the latest first. */
ArchiveItems archive_items_loaded(Arena *scratch) {
    VECTOR(const Class *) types = {0};
    for (const Lifetime *lifetime = LOAD_ACQUIRE(lifetimes); lifetime; lifetime = lifetime->next) {
        if (!lifetime->is_permanent) continue;
        for (const Class *type = LOAD_ACQUIRE(lifetime->classes); type; type = type->next_in_lifetime)
            VECTOR_PUSH_IN(scratch, &types, type);
    }
    ArchiveItems items = {0};
    while (types.count) add_item(scratch, &items, types.items[--types.count]);
    return items;
}

bool archive_save(int descriptor, ArchiveKey key, Bytes graph) {
    SCRATCH_ARENA(scratch);
    ArchiveItems items = archive_items_loaded(&scratch);
    ArchiveContent content = {.key = key, .items = items.items, .count = items.count, .graph = graph};
    for (; content.core_count < items.count; content.core_count++) {
        const ClassFile *file = items.items[content.core_count].file;
        if (!archive_has(constant_text(&file->constants, file->this_class))) break;
    }
    return archive_write(descriptor, &content);
}
