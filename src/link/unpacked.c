#include "link/unpacked.h"

#include "cache/records.h"
#include "link/package_access.h"
#include "link/sources.h"

#include <string.h>

#define LONGEST_STREAM (256 * KB)
#define LONGEST_CLASS MB

typedef struct {
    uint64_t key, content_hash;
    char texts[]; /* The class's name, then the URL. */
} Wanted;

static __thread uint64_t missed_key;

static uint64_t key_of(Bytes deflated) {
    return record_key(RECORD_INFLATED, hash_content(0, deflated.data, deflated.length));
}

uint64_t unpacked_key(Bytes deflated) {
    return deflated.length > LONGEST_STREAM || has_security_manager() ? 0 : key_of(deflated);
}

void unpacked_note_miss(uint64_t key) { missed_key = key; }

static void make_record(const void *context) {
    const Wanted *wanted = context;
    SCRATCH_ARENA(scratch);
    const char *name = wanted->texts, *url = name + strlen(name) + 1;
    SourceCopy copy = source_find_class(&scratch, url, name, wanted->content_hash);
    if (copy.deflated.data && copy.bytes.length <= LONGEST_CLASS && key_of(copy.deflated) == wanted->key &&
        !record_exists(wanted->key))
        record_write(wanted->key, copy.bytes);
}

void unpacked_note_class(const ClassFile *file, const char *url) {
    if (!missed_key) return;
    SCRATCH_ARENA(scratch);
    const Symbol *name = constant_text(&file->constants, file->this_class);
    size_t bytes = sizeof(Wanted) + name->length + strlen(url) + 2;
    Wanted *wanted = arena_allocate(&scratch, bytes);
    *wanted = (Wanted){missed_key, file->content_hash};
    stpcpy(stpcpy(wanted->texts, name->text) + 1, url);
    record_make_later(make_record, wanted, bytes);
    missed_key = 0;
}
