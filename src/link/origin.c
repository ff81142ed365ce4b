#include "link/origin.h"

#include "base/hash.h"
#include "base/text.h"
#include "link/build.h"
#include "link/sources.h"

#include <string.h>

uint64_t class_fingerprint(const Class *type) {
    if (type->component) return hash_word(type->component->fingerprint, '[');
    uint64_t hash = hash_content(0, type->name->text, type->name->length);
    if (!type->file) return hash;
    const Loader *loader = type->loader;
    uint64_t traits = (loader == boot_loader) | loader->is_privileged << 1 | loader_is_trusted(loader) << 2 |
                      type->is_hidden << 3 | type->has_vm_annotations << 4;
    uint64_t padding =
        flags.EnableContended ? (uint64_t)flags.ContendedPaddingWidth << 2 | flags.RestrictContended << 1 | 1 : 0;
    uint64_t parts[] = {type->file->content_hash, traits, padding, type->super ? type->super->fingerprint : 0};
    hash = hash_content(hash, parts, sizeof parts);
    for (int i = 0; i < type->interface_count; i++) hash = hash_word(hash, type->interfaces[i]->fingerprint);
    /* Run-time packages decide what overrides what, and so the vtable's layout. */
    for (const Class *super = type->super; super; super = super->super)
        hash = hash_word(hash, super->package == type->package);
    return hash;
}

/* What these hold of a method handle is its shape. Its bound values are in objects. */
static bool is_lambda_form(const Class *type) {
    return type->loader == boot_loader &&
           (starts_with(type->name->text, "java/lang/invoke/LambdaForm$") ||
            starts_with(type->name->text, "java/lang/invoke/BoundMethodHandle$Species_"));
}

void class_note_origin(Class *type, const ClassDefinition *definition) {
    const char *source = definition->source;
    if (definition->transformation) {
        type->origin = ORIGIN_RUN_TIME;
    } else if (definition->is_from_file || is_lambda_form(type)) {
        type->origin = ORIGIN_FILE;
    } else if (definition->is_for_call_site) {
        type->origin = ORIGIN_HOST;
        type->source = meta_ref(definition->lookup);
    } else if (!definition->lookup && source && strchr(source, ':') && strlen(source) <= SYMBOL_MAX_LENGTH) {
        type->origin = ORIGIN_CLAIMED;
        type->source = meta_ref(symbol_intern(source, strlen(source)));
    }
    type->has_source_symbol = type->origin == ORIGIN_CLAIMED;
}

void class_forget_origin(const Class *type) {
    if (type->has_source_symbol) symbol_release(meta_pointer(type->source));
}

bool class_is_from_file(const Class *type) {
    Class *element = (Class *)class_element(type);
    if (element->primitive) return true;
    uint8_t origin = LOAD_ORDERED_BY(safepoint_end, element->origin);
    if (origin == ORIGIN_HOST) return class_is_from_file(meta_pointer(element->source));
    if (origin == ORIGIN_CLAIMED) {
        const Symbol *url = meta_pointer(element->source);
        bool is_there =
            source_has_class(url->text, element->name, LOAD_ORDERED_BY(safepoint_end, element->file)->content_hash);
        COMPARE_AND_SET(element->origin, ORIGIN_CLAIMED, is_there ? ORIGIN_FILE : ORIGIN_RUN_TIME);
    }
    return LOAD_ORDERED_BY(safepoint_end, element->origin) == ORIGIN_FILE;
}
