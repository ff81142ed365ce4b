#include "link/archived.h"

#include "base/hash.h"
#include "link/build.h"
#include "link/modules.h"

void definition_use_archive(ClassDefinition *definition, JimageRange range) {
    Loader *loader = definition->loader;
    if (!definition->name || !loader->lifetime->is_permanent) return;
    const char *module = loader_module_name_for(loader, definition->name);
    if (!module) return;
    ArchiveQuery query = {boot_loader_image(), definition->name, module, loader_parse_options(loader), range};
    definition->parsed = archive_take(&query, &loader->lifetime->arena);
    definition->is_from_file |= definition->parsed != NULL;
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
