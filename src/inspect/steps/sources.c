/* Finding a class's source: the launched file, or its package's folder under the class path or a usual source root. */
#include "base/file.h"
#include "base/text.h"
#include "inspect/steps/recording.h"
#include "link/modules.h"

#include <string.h>

#define USUAL_ROOTS ".:src:src/main/java"
#define LARGEST_SOURCE_BYTES MB

const char *launched_source, *source_search_path;

static Table numbers; /* By the symbol of a path. */

static uint32_t record_file(Arena *scratch, const char *path, const char *name) {
    if (strlen(path) > SYMBOL_MAX_LENGTH) return 0;
    const Symbol *key = symbol_permanent(path);
    if (table_get(&numbers, key)) return (uint32_t)(uintptr_t)table_get(&numbers, key);
    File file;
    TRY(file_open(&file, path));
    char *text = file.length <= LARGEST_SOURCE_BYTES ? arena_allocate(scratch, file.length + 1) : NULL;
    bool is_read = text && file_read(&file, 0, text, file.length);
    file_close(&file);
    if (!is_read) return 0;
    uint32_t number = numbers.count + 1;
    table_put(&numbers, key, (void *)(uintptr_t)number);
    Json *json = entry_begin();
    json_text(json, "name", name);
    json_text(json, "text", text);
    entry_end('s', number);
    return number;
}

static bool is_file_named(const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    return strcmp(slash ? slash + 1 : path, name) == 0;
}

uint32_t source_record(const Class *type) {
    const uint8_t *attribute = TRY(attribute_find(type->file->attributes, ATTRIBUTE_SourceFile).data);
    const char *name = constant_utf8(&type->file->constants, read_u16(attribute))->text;
    SCRATCH_ARENA(scratch);
    if (launched_source && is_file_named(launched_source, name)) return record_file(&scratch, launched_source, name);
    /* The class file chooses the name, and must not get just any file copied into the page. */
    const char *package = type->package->name->text;
    if (strchr(name, '/') || strchr(package, '.') || !ends_with(name, ".java")) return 0;
    const char *roots = arena_format(&scratch, "%s:" USUAL_ROOTS, source_search_path ?: "");
    for (size_t length; *roots; roots += length + (roots[length] == ':')) {
        length = strcspn(roots, ":");
        const char *path = arena_format(&scratch, "%.*s/%s/%s", (int)length, roots, package, name);
        uint32_t number = length ? record_file(&scratch, path, name) : 0;
        if (number) return number;
    }
    return 0;
}
