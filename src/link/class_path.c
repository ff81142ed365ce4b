#include "link/class_path.h"

#include "base/hash.h"
#include "base/ledger.h"
#include "link/build.h"
#include "link/class_path_index.h"
#include "link/dictionary.h"
#include "link/errors.h"
#include "link/package_access.h"
#include "link/read_ahead.h"
#include "link/unpacked.h"
#include "runtime/named_fields.h"
#include "runtime/string_layout.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"

#include <string.h>

#define REQUESTS_BEFORE_INDEX 8 /* A small program is spared the index. */
#define LONGEST_CLASS (4 * MB)

static ClassPathLock lock; /* Guards both. */
static Table forerunners;  /* From a hash of a package and a jar to the name of a class that was left to the loader. */
static Table failures;     /* Names that are left to it for good. */

static uint32_t defined_count;

/* A program may call findLoadedClass itself, which must then load nothing. The loader holds its lock for the name. */
static bool is_asked_by_loader(const Thread *t) {
    StackWalk walk = stack_walk_begin(t);
    TRY(stack_walk_next(&walk) && stack_walk_next(&walk) && stack_walk_next(&walk));
    return walk.method->name == SYMBOL("loadClassOrNull") && walk.method->holder->loader == boot_loader;
}

static bool is_from(const Class *type, const Loader *loader, const Object *url) {
    TRY(type && type->loader == loader && type->has_source_symbol);
    const Object *source = TRY(BOUND_REF(TRY(class_protection_domain(type)), ProtectionDomain_codesource));
    return BOUND_REF(source, CodeSource_location) == url;
}

/* A class of the same package that the loader has defined from the same jar. If there is none, this will be it. */
static const Class *forerunner_of(Loader *loader, Symbol *name, const ClassPlace *place) {
    const char *slash = memrchr(name->text, '/', name->length);
    uint64_t hash = hash_content(place->jar_number, name->text, slash ? (size_t)(slash - name->text) : 0);
    const void *key = (const void *)(uintptr_t)(hash | 1); /* NOLINT(performance-no-int-to-ptr) */
    LOCK_SCOPE(&lock);
    TRY(!table_get(&failures, name));
    Symbol *earlier = table_get(&forerunners, key);
    const Class *type = earlier ? dictionary_get(loader, earlier) : NULL;
    if (is_from(type, loader, place->url)) return type;
    table_put(&forerunners, key, symbol_retain(name));
    symbol_release(earlier);
    return NULL;
}

/* The loader asks its parents first. The platform loader has only modules, and whatever has been defined in it. */
MAY_GC static bool may_be_with_parent(Thread *t, const Loader *loader, Symbol *name) {
    Loader *platform = loader_of(object_load_ref(loader_object(loader), offsets.ClassLoader_parent));
    return loader_module_name_for(platform, name) || dictionary_get(platform, name) ||
           loader_module_name_for(boot_loader, name) || class_find(t, boot_loader, name) || exception_is_pending(t);
}

/* Gives the definition its bytes, or the class that has been parsed from them. */
static bool unpack(ClassDefinition *definition, Arena *scratch, const JarItem *item, Bytes packed) {
    if (!item->is_deflated) {
        definition->bytes = packed;
        return true;
    }
    uint64_t key = TRY(unpacked_key(packed));
    ParseOptions options = loader_parse_options(definition->loader);
    definition->parsed = read_ahead_take_parsed(key, &options, (ClassMatch){.deflated = packed, .bytes = item->bytes});
    if (!definition->parsed) definition->bytes = unpacked_inflate(scratch, key, packed, (uint32_t)item->bytes);
    return definition->parsed || definition->bytes.data;
}

MAY_GC static Bytes read_packed(Thread *t, Arena *scratch, const ClassPlace *place, const char *resource) {
    safe_region_enter(t);
    Bytes packed = {0};
    if (!class_path_is_shadowed(place, resource)) packed = jar_item_read(place->descriptor, scratch, &place->item);
    safe_region_leave(t);
    return packed;
}

MAY_GC static Class *define(Thread *t, Loader *loader, Symbol *name) {
    SCRATCH_ARENA(scratch);
    char *resource = arena_allocate(&scratch, name->length + sizeof ".class");
    size_t length = (size_t)(stpcpy(stpcpy(resource, name->text), ".class") - resource);
    GC_SAFE("Its URL is used only before anything can collect.") ClassPlace place;
    TRY(text_is_ascii(resource, length) && class_path_locate(loader, resource, length, &place));
    const Class *forerunner = TRY(forerunner_of(loader, name, &place));
    size_t bytes = MAX(place.item.bytes, place.item.packed_bytes);
    TRY(bytes <= LONGEST_CLASS && ledger_take(3 * bytes, LINE_GROWTH) && !may_be_with_parent(t, loader, name));
    Bytes packed = read_packed(t, &scratch, &place, resource);
    ClassDefinition definition = {.name = name,
                                  .loader = loader,
                                  .source = ((const Symbol *)meta_pointer(forerunner->source))->text,
                                  .is_from_file = true};
    TRY(packed.data && unpack(&definition, &scratch, &place.item, packed));
    HANDLE_SCOPE(t);
    definition.protection_domain = handle_new(t, class_protection_domain(forerunner));
    return class_define(t, &definition);
}

Class *class_path_define(Thread *t, Loader *loader, Symbol *name) {
    static uint32_t requests;
    TRY(loader->lifetime->is_permanent && !loader->is_privileged && !LOAD_ACQUIRE(loading_has_transformers));
    TRY(LOAD_HINT(requests) >= REQUESTS_BEFORE_INDEX ||
        __atomic_add_fetch(&requests, 1, RELAXED_COUNT) >= REQUESTS_BEFORE_INDEX);
    TRY(!has_security_manager() && is_asked_by_loader(t));
    Class *type = define(t, loader, name);
    if (type) __atomic_add_fetch(&defined_count, 1, RELAXED_COUNT);
    if (type || !exception_is_pending(t)) return type;
    TRY(exception_pending_is(t, LINKAGE_ERROR) || exception_pending_is(t, "java/lang/SecurityException"));
    exception_take(t);
    LOCK_SCOPE(&lock);
    table_put(&failures, symbol_retain(name), name);
    return NULL;
}

uint32_t class_path_defined_count(void) { return LOAD_HINT(defined_count); }
