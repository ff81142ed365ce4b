/* Reading the archive.
 *
 * The file holds parsed classes as C structs, whose pointers are right because it is always mapped at the same address.
 * So taking a class needs no parsing, and as a rule no copy. Two things are left to do at run time:
 *
 * - The file may be damaged, and checking all of it would slow every start. Each page has a checksum, and is "opened"
 *   (checked and made readable, see base/checked_map.h) only before its first use. The "core", which every run
 *   needs, is opened at once. Another class opens its own pages and those of its symbols when it is taken.
 * - Symbols are compared by address, so each text must have only one. The core's symbols enter the empty symbol
 *   table at the start. Those of another class enter when it is taken. If this run has made one of them already,
 *   the class gets a copy of its constants that names that one. */
#include "classfile/archive_format.h"

#include "base/hash.h"
#include "base/hooks.h"
#include "base/os.h"

#include <string.h>

#define SYMBOLS_AT_ONCE 64

static CheckedMap map;
static ArchiveHeader *header; /* NULL unless the archive is open. */
static File whole_file;
static bool compares_sources;
static uint32_t taken_count;
static MetaRef *adopted; /* For each entry of the index: the ClassFile to use, once its symbols are in the table. */
static Arena copies = {.in_metaspace = true};

uint32_t archive_context(const char *module, const ParseOptions *options) {
    return (uint32_t)hash_text(options->trusted | options->relaxed_names << 1 | options->privileged << 2, module);
}

static size_t header_bytes(size_t block_count) {
    return offsetof(ArchiveHeader, block_checksums) + block_count * sizeof *header->block_checksums;
}

uint64_t archive_header_checksum(const ArchiveHeader *own) {
    return hash_content(0, &own->key, header_bytes(own->block_count) - offsetof(ArchiveHeader, key));
}

static bool open_span(Span span, PageUse use) {
    return checked_map_open(&map, meta_pointer(span.start), span.bytes, use);
}

static ArchiveStatus map_core(File file, size_t block_count, ArchiveHeader *own) {
    if (!file_read(&file, 0, own, header_bytes(block_count)) || own->block_count != block_count ||
        own->checksum != archive_header_checksum(own))
        return ARCHIVE_DAMAGED;
    file.length = block_count * CHECKED_BLOCK_BYTES;
    if (!checked_map_create(&map, file, (void *)ARCHIVE_START, own->block_checksums)) return ARCHIVE_NO_ROOM;
    MetaRef start = own->parts[PART_INDEX].start;
    if (open_span((Span){start, own->parts[PART_SYMBOLS].start - start}, PAGES_RESIDENT) &&
        open_span(own->core_cold, PAGES_UNTOUCHED))
        return ARCHIVE_OPEN;
    checked_map_destroy(&map);
    return ARCHIVE_DAMAGED;
}

ArchiveStatus archive_open(File file, ArchiveKey key) {
    ArchiveHeader start;
    if (!file_read(&file, 0, &start, sizeof start)) return ARCHIVE_DAMAGED;
    if (start.key.identity != key.identity) return ARCHIVE_STALE;
    size_t bytes = start.block_count * CHECKED_BLOCK_BYTES;
    if (!bytes || bytes > MIN(file.length, ARCHIVE_MOST_BYTES)) return ARCHIVE_DAMAGED;
    ArchiveHeader *own = os_allocate(header_bytes(start.block_count));
    ArchiveStatus status = map_core(file, start.block_count, own);
    if (status != ARCHIVE_OPEN) {
        os_free(own);
        return status;
    }
    header = own;
    whole_file = file;
    adopted = os_allocate(header->parts[PART_INDEX].bytes / sizeof(IndexEntry) * sizeof *adopted);
    compares_sources = header->key.image_state != key.image_state;
    symbols_seed(meta_pointer(header->parts[PART_CORE_SYMBOLS].start), header->parts[PART_CORE_SYMBOLS].bytes);
    return ARCHIVE_OPEN;
}

static void report_damage(void) {
    if (base_hooks.archive_damaged) base_hooks.archive_damaged();
}

static void note_failure(void) {
    if (LOAD_WHOLE(map.is_damaged)) report_damage();
}

ArchiveSource archive_source(const Jimage *image, JimageRange range) {
    SCRATCH_ARENA(scratch);
    Bytes stored = jimage_read_range(image, &scratch, range);
    return (ArchiveSource){range, hash_content(0, stored.data, stored.length)};
}

bool archive_source_holds(const Jimage *image, const ArchiveSource *source) {
    if (!compares_sources || archive_source(image, source->range).hash == source->hash) return true;
    report_damage();
    return false;
}

static bool is_core(const void *address) { return meta_ref(address) < header->parts[PART_SYMBOLS].start; }

static bool open_symbol(const Symbol *symbol) {
    return checked_map_open(&map, symbol, sizeof *symbol, PAGES_RESIDENT) &&
           checked_map_open(&map, symbol->text, symbol->length + 1u, PAGES_RESIDENT);
}

/* Whether the word would be the address of a symbol that is neither in the core nor with its class. */
static bool is_elsewhere(const ArchivedClass *archived, MetaRef word) {
    return word >= header->parts[PART_SYMBOLS].start && word < archived->hot.start;
}

static bool open_class(const ArchivedClass *archived) {
    if (is_core(archived)) return true;
    TRY(checked_map_open(&map, archived, sizeof *archived, PAGES_RESIDENT));
    TRY(open_span(archived->hot, PAGES_RESIDENT) && open_span(archived->cold, PAGES_UNTOUCHED));
    const Constants *constants = &archived->file.constants;
    for (int i = 1; i < constants->count; i++)
        if (is_elsewhere(archived, constants->words[i]) && constants->tags[i] == CONSTANT_Utf8)
            TRY(open_symbol(constant_utf8(constants, i)));
    return true;
}

static const IndexEntry *index_entries(void) { return meta_pointer(header->parts[PART_INDEX].start); }

/* The entry of an opened class. Without a name, the first with that hash will do. */
static const IndexEntry *find(uint32_t name_hash, const Symbol *name) {
    if (!header) return NULL;
    const IndexEntry *index = index_entries();
    uint32_t capacity = header->parts[PART_INDEX].bytes / sizeof *index;
    for (uint32_t i = archive_index_home(name_hash, capacity); index[i].archived; i = (i + 1) % capacity) {
        if (index[i].name_hash != name_hash) continue;
        const ArchivedClass *archived = meta_pointer(index[i].archived);
        if (!LOAD_ACQUIRE(adopted[i]) && !open_class(archived)) {
            note_failure();
            return NULL;
        }
        const ClassFile *file = &archived->file;
        if (!name || strcmp(constant_text(&file->constants, file->this_class)->text, name->text) == 0) return &index[i];
    }
    return NULL;
}

bool archive_has(const Symbol *name) { return find(name->hash, name) != NULL; }

/* Where this run already has a symbol of the same text, the class gets constants of its own, which name that one. */
static const ClassFile *adopt_symbols(const ClassFile *file) {
    const Constants *constants = &file->constants;
    uint32_t *words = NULL;
    for (int next = 1; next < constants->count;) {
        Symbol *symbols[SYMBOLS_AT_ONCE];
        int indices[SYMBOLS_AT_ONCE], count = 0;
        for (; next < constants->count && count < SYMBOLS_AT_ONCE; next++) {
            symbols[count] = constant_utf8(constants, next);
            indices[count] = next;
            count += (constants->tags[next] == CONSTANT_Utf8) & !is_core(symbols[count]);
        }
        symbols_adopt(symbols, count);
        for (int i = 0; i < count; i++) {
            if (symbols[i] == constant_utf8(constants, indices[i])) continue;
            if (!words) words = arena_copy(&copies, constants->words, constants->count * sizeof *words);
            words[indices[i]] = meta_ref(symbols[i]);
        }
    }
    if (!words) return file;
    ClassFile *copy = arena_copy(&copies, file, sizeof *file);
    copy->constants.words = words;
    return copy;
}

/* Threads that race get equal results. */
static const ClassFile *usable_file(const IndexEntry *entry) {
    const ArchivedClass *archived = meta_pointer(entry->archived);
    if (is_core(archived)) return &archived->file;
    MetaRef *file = &adopted[entry - index_entries()];
    if (!LOAD_ACQUIRE(*file)) STORE_RELEASE(*file, meta_ref(adopt_symbols(&archived->file)));
    return meta_pointer(LOAD_ACQUIRE(*file));
}

void archive_prepare(uint32_t name_hash) {
    const IndexEntry *entry = find(name_hash, NULL);
    if (entry) usable_file(entry);
}

bool archive_is_core(const ClassFile *file) { return meta_ref(file) >= ARCHIVE_START && is_core(file); }

const ClassFile *archive_take(const ArchiveQuery *query) {
    const IndexEntry *entry = TRY(find(query->name->hash, query->name));
    const ArchivedClass *archived = meta_pointer(entry->archived);
    JimageRange range = archived->source.range;
    TRY(archived->context == archive_context(query->module, &query->options));
    TRY(!query->range.bytes || (query->range.offset == range.offset && query->range.bytes == range.bytes));
    TRY(archive_source_holds(query->image, &archived->source));
    __atomic_add_fetch(&taken_count, 1, RELAXED_COUNT);
    return usable_file(entry);
}

MetaRef archive_place_of(const Symbol *name) { return TRY(find(name->hash, name))->archived; }

bool archive_retake(const Jimage *image, const MetaRef *places, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const ArchivedClass *archived = meta_pointer(places[i]);
        TRY(open_class(archived) && archive_source_holds(image, &archived->source));
    }
    __atomic_add_fetch(&taken_count, count, RELAXED_COUNT);
    return true;
}

uint64_t archive_checksum(void) { return header ? header->checksum : 0; }
bool archive_is_of_this_image(void) { return !compares_sources; }

const File *archive_appendix(uint64_t *start) {
    *start = map.file.length;
    return header ? &whole_file : NULL;
}

Bytes archive_read_graph(void) {
    if (!header || !header->parts[PART_GRAPH].bytes) return (Bytes){0};
    Span span = header->parts[PART_GRAPH];
    size_t bytes = align_up(span.bytes, CHECKED_BLOCK_BYTES);
    uint8_t *copy = os_map(AREA_INTERNAL, NULL, bytes);
    if (!copy) return (Bytes){0};
    os_populate(copy, bytes);
    Bytes graph = {copy, span.bytes};
    if (checked_map_read(&map, meta_pointer(span.start), bytes, copy)) return graph;
    archive_release_graph(graph);
    note_failure();
    return (Bytes){0};
}

void archive_release_graph(Bytes graph) {
    if (graph.data) os_unmap(AREA_INTERNAL, (void *)graph.data, align_up(graph.length, CHECKED_BLOCK_BYTES));
}

uint32_t archive_taken_count(void) { return LOAD_HINT(taken_count); }
