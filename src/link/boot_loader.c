/* Where the boot loader finds classes. One of a named module comes from that module's patches or else from the JDK's
 * image; any other comes from the appended path. */
#include "base/file.h"
#include "classfile/jar.h"
#include "classfile/jimage.h"
#include "classfile/names.h"
#include "link/archived.h"
#include "link/build.h"
#include "link/errors.h"
#include "link/modules.h"
#include "model/hooks.h"

#include <string.h>
#include <sys/stat.h>

/* A folder or a jar. One that is neither is passed over, as on any class path. */
typedef struct PathEntry {
    struct PathEntry *next;
    const char *module; /* That it patches; NULL if it is appended. */
    const char *path;
    Jar *jar;
    bool is_opened, is_folder;
} PathEntry;

static Jimage *image;
static PathEntry *entries;
static BootPathLock opening_lock; /* Also guards the adding of entries. */
static Arena texts;

static void add_entry(const char *module, const char *path, int length) {
    static PathEntry **end = &entries;
    LOCK_SCOPE(&opening_lock);
    PathEntry *entry = ARENA_NEW(&texts, PathEntry);
    entry->module = module ? arena_format(&texts, "%s", module) : NULL;
    entry->path = arena_format(&texts, "%.*s", length, path);
    STORE_RELEASE(*end, entry);
    end = &entry->next;
}

static void add_entries(const char *module, const char *paths) {
    while (*paths) {
        int length = (int)strcspn(paths, ":");
        if (length) add_entry(module, paths, length);
        paths += length + (paths[length] == ':');
    }
}

void boot_path_append(const char *paths) { add_entries(NULL, paths); }
void boot_path_append_one(const char *path) { add_entry(NULL, path, (int)strlen(path)); }
void boot_path_patch_module(const char *module, const char *paths) { add_entries(module, paths); }

const char *boot_loader_open(const char *java_home) {
    SCRATCH_ARENA(scratch);
    const char *problem, *path = arena_format(&scratch, "%s/lib/modules", java_home);
    image = jimage_open(path, &problem);
    /* Nothing could be thrown yet, so an image that cannot be read, such as a compressed one, is refused here. */
    if (image && !jimage_read(image, &scratch, "java.base", "java/lang/Object.class", &problem).data && !problem)
        problem = "the module image has no java.lang.Object";
    return !problem ? NULL : arena_format(&texts, "%s: %s", path, problem);
}

const Jimage *boot_loader_image(void) { return image; }

static void open_entry(PathEntry *entry) {
    LOCK_SCOPE(&opening_lock);
    if (entry->is_opened) return;
    struct stat status;
    const char *problem;
    entry->is_folder = stat(entry->path, &status) == 0 && S_ISDIR(status.st_mode);
    if (!entry->is_folder) entry->jar = jar_open(entry->path, &problem);
    entry->is_opened = true;
}

static Bytes read_file(Arena *scratch, const char *path, const char **problem) {
    File file;
    if (!file_open(&file, path)) return (Bytes){0};
    uint8_t *data = file.length <= INT32_MAX ? arena_allocate(scratch, file.length) : NULL;
    bool is_read = data && file_read(&file, 0, data, file.length);
    file_close(&file);
    if (!is_read) *problem = "cannot read the file";
    return is_read ? (Bytes){data, (uint32_t)file.length} : (Bytes){0};
}

typedef struct {
    Bytes bytes;
    const char *problem;
    const char *path; /* NULL for the image. */
} Found;

static Found search_paths(Arena *scratch, const char *module, const char *resource) {
    Found found = {0};
    for (PathEntry *entry = LOAD_ACQUIRE(entries); entry; entry = LOAD_ACQUIRE(entry->next)) {
        if (module && entry->module ? strcmp(module, entry->module) != 0 : module != entry->module) continue;
        open_entry(entry);
        if (entry->jar)
            found.bytes = jar_read(entry->jar, scratch, resource, &found.problem);
        else if (entry->is_folder)
            found.bytes = read_file(scratch, arena_format(scratch, "%s/%s", entry->path, resource), &found.problem);
        if (!found.bytes.data && !found.problem) continue;
        found.path = entry->path;
        return found;
    }
    return found;
}

bool module_is_patched(const Module *module) {
    for (PathEntry *entry = LOAD_ACQUIRE(entries); entry; entry = LOAD_ACQUIRE(entry->next))
        if (entry->module && strcmp(entry->module, module->name) == 0) return true;
    return false;
}

Module *loader_module_for(Loader *loader, const Symbol *class_name) {
    if (loader == boot_loader && !java_base_module->object) return java_base_module;
    const char *slash = TRY(strrchr(class_name->text, '/'));
    const Symbol *name = TRY(symbol_find(class_name->text, (size_t)(slash - class_name->text)));
    return TRY(package_find(loader, name))->module;
}

const char *loader_module_name_for(Loader *loader, const Symbol *class_name) {
    return TRY(loader_module_for(loader, class_name))->name;
}

Class *boot_loader_load(Thread *t, Symbol *name) {
    /* This also keeps ".." out of the path of a file. */
    if (!class_name_is_valid(name->text, name->length)) return NULL;
    const char *module = loader_module_name_for(boot_loader, name);
    if (!module && hooks.boot_class_missing) hooks.boot_class_missing(name);
    if (!module && !LOAD_ACQUIRE(entries)) return NULL;
    SCRATCH_ARENA(scratch);
    char *resource = arena_allocate(&scratch, name->length + sizeof ".class");
    memcpy(stpcpy(resource, name->text), ".class", sizeof ".class");
    Found found = search_paths(&scratch, module, resource);
    ClassDefinition definition = {.name = name, .loader = boot_loader, .source = found.path, .is_from_file = true};
    if (module && !found.path) {
        if (!LOAD_ACQUIRE(loading_has_transformers)) definition_use_archive(&definition, (JimageRange){0});
        if (!definition.parsed) found.bytes = jimage_read(image, &scratch, module, resource, &found.problem);
    }
    if (found.problem)
        return THROW_NULL(t, NO_CLASS_DEF_FOUND_ERROR, "%s (%s: %s)", name->text,
                          found.path ? found.path : "lib/modules", found.problem);
    if (!found.bytes.data && !definition.parsed) return NULL;
    definition.bytes = found.bytes;
    if (loading_verbose && !found.path) definition.source = arena_format(&scratch, "jrt:/%s", module);
    Class *type = TRY(class_define(t, &definition));
    if (!LOAD_WHOLE(type->package->location)) STORE_RELEASE(type->package->location, found.path ? found.path : "");
    return type;
}
