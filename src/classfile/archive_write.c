/* Writing the archive: a deep copy of each ClassFile, with the addresses that it will have once mapped. Those depend on
 * the sizes of the parts, so it is all laid out twice. */
#include "classfile/archive_format.h"

#include "base/table.h"
#include "base/vector.h"
#include "classfile/attributes.h"

#include <string.h>

#define CORE_SYMBOL_USERS 24 /* A symbol that this many boot classes use goes into the core. */
#define NEIGHBOURS 4         /* Classes this close in the order are mostly loaded together. */

typedef struct {
    uint32_t first_user, last_user, boot_users;
    MetaRef address; /* 0 until it has been put. */
} SymbolUse;

typedef struct {
    Arena scratch;
    const ArchiveContent *content;
    Table uses; /* From a Symbol to its SymbolUse. */
    ArchiveHeader *header;
    VECTOR(uint8_t) parts[PART_COUNT];
    MetaRef starts[PART_COUNT];
    Part hot; /* Where the present class goes. */
} Writer;

static MetaRef top_of(const Writer *w, Part part) { return w->starts[part] + w->parts[part].count; }

static MetaRef put(Writer *w, Part part, const void *data, size_t bytes, size_t alignment) {
    if (!bytes) return 0;
    __auto_type list = &w->parts[part];
    size_t offset = align_up(list->count, alignment);
    while (offset + bytes > list->capacity) list->items = vector_grow(NULL, list->items, &list->capacity, 1);
    memset(list->items + list->count, 0, offset - list->count);
    memcpy(list->items + offset, data, bytes);
    list->count = (uint32_t)(offset + bytes);
    return w->starts[part] + (MetaRef)offset;
}

#define PUT_ARRAY(w, items, count) \
    meta_pointer(put(w, (w)->hot, items, (count) * sizeof *(items), _Alignof(__typeof__(*(items)))))

static void count_uses(Writer *w) {
    for (uint32_t user = 0; user < w->content->count; user++) {
        const ArchiveItem *item = &w->content->items[user];
        const Constants *constants = &item->file->constants;
        for (int i = 1; i < constants->count; i++) {
            if (constants->tags[i] != CONSTANT_Utf8) continue;
            SymbolUse *use = table_get(&w->uses, constant_utf8(constants, i));
            if (!use) {
                use = arena_copy(&w->scratch, &(SymbolUse){.first_user = user}, sizeof *use);
                table_put(&w->uses, constant_utf8(constants, i), use);
            }
            use->last_user = user;
            use->boot_users += item->options.trusted;
        }
    }
}

static Part part_for(const Writer *w, const SymbolUse *use) {
    if (use->first_user < w->content->core_count || use->boot_users >= CORE_SYMBOL_USERS) return PART_CORE_SYMBOLS;
    return use->last_user - use->first_user <= NEIGHBOURS ? PART_CLASSES : PART_SYMBOLS;
}

static MetaRef put_symbol(Writer *w, const Symbol *symbol) {
    SymbolUse *use = table_get(&w->uses, symbol);
    if (use->address) return use->address;
    Symbol *copy = arena_allocate(&w->scratch, symbol_bytes(symbol->length));
    *copy = (Symbol){.hash = symbol->hash, .references = SYMBOL_PERMANENT, .length = symbol->length};
    memcpy(copy->text, symbol->text, symbol->length);
    return use->address = put(w, part_for(w, use), copy, symbol_bytes(symbol->length), _Alignof(Symbol));
}

static void put_constants(Writer *w, Constants *constants) {
    uint32_t *words = arena_copy(&w->scratch, constants->words, constants->count * sizeof *words);
    for (int i = 1; i < constants->count; i++)
        if (constants->tags[i] == CONSTANT_Utf8) words[i] = put_symbol(w, constant_utf8(constants, i));
    constants->words = PUT_ARRAY(w, words, constants->count);
    constants->tags = PUT_ARRAY(w, constants->tags, constants->count);
}

static Attributes put_attributes(Writer *w, Part part, Attributes attributes) {
    return put(w, part, meta_pointer(attributes), attributes_bytes(attributes), 1);
}

static MetaRef put_bytecode(Writer *w, const Bytecode *code) {
    if (!code) return 0;
    Bytecode *copy = arena_copy(&w->scratch, code, bytecode_bytes(code));
    copy->attributes = put_attributes(w, PART_COLD, code->attributes);
    return put(w, w->hot, copy, bytecode_bytes(code), _Alignof(Bytecode));
}

static const MemberInfo *put_members(Writer *w, const MemberInfo *members, int count) {
    MemberInfo *copies = arena_copy(&w->scratch, members, count * sizeof *members);
    for (int i = 0; i < count; i++) {
        copies[i].attributes = put_attributes(w, w->hot, members[i].attributes);
        copies[i].bytecode = put_bytecode(w, meta_pointer(members[i].bytecode));
    }
    return PUT_ARRAY(w, copies, count);
}

static const BootstrapMethod *put_bootstraps(Writer *w, const BootstrapMethod *methods, int count) {
    BootstrapMethod *copies = ARENA_ARRAY(&w->scratch, BootstrapMethod, count);
    for (int i = 0; i < count; i++) {
        copies[i].method_handle = methods[i].method_handle;
        copies[i].argument_count = methods[i].argument_count;
        copies[i].arguments = PUT_ARRAY(w, methods[i].arguments, methods[i].argument_count);
    }
    return PUT_ARRAY(w, copies, count);
}

static MetaRef put_class(Writer *w, const ArchiveItem *item) {
    ArchivedClass *archived = ARENA_NEW(&w->scratch, ArchivedClass);
    ClassFile *file = memcpy(&archived->file, item->file, sizeof *file);
    MetaRef hot = put(w, w->hot, archived, sizeof *archived, _Alignof(ArchivedClass)), cold = top_of(w, PART_COLD);
    put_constants(w, &file->constants);
    file->attributes = put_attributes(w, w->hot, file->attributes);
    file->interfaces = PUT_ARRAY(w, file->interfaces, file->interface_count);
    file->fields = put_members(w, file->fields, file->field_count);
    file->methods = put_members(w, file->methods, file->method_count);
    file->components = put_members(w, file->components, file->component_count);
    file->bootstraps = put_bootstraps(w, file->bootstraps, file->bootstrap_count);
    archived->hot = (Span){hot, top_of(w, w->hot) - hot};
    archived->cold = (Span){cold, top_of(w, PART_COLD) - cold};
    archived->source = item->source;
    archived->context = archive_context(item->module, &item->options);
    memcpy(w->parts[w->hot].items + (hot - w->starts[w->hot]), archived, sizeof *archived);
    return hot;
}

static void lay_out(Writer *w) {
    const ArchiveContent *content = w->content;
    for (Part part = 0; part < PART_COUNT; part++) w->parts[part].count = 0;
    TABLE_FOR_EACH(&w->uses, entry)((SymbolUse *)entry->value)->address = 0;
    uint32_t capacity = content->count + content->count / 3 + 1;
    IndexEntry *index = ARENA_ARRAY(&w->scratch, IndexEntry, capacity);
    for (uint32_t i = 0; i < content->count; i++) {
        const ClassFile *file = content->items[i].file;
        uint32_t hash = constant_text(&file->constants, file->this_class)->hash;
        uint32_t place = archive_index_home(hash, capacity);
        while (index[place].archived) place = (place + 1) % capacity;
        w->hot = i < content->core_count ? PART_CORE_CLASSES : PART_CLASSES;
        index[place] = (IndexEntry){hash, put_class(w, &content->items[i])};
        if (i < content->core_count) w->header->core_cold = (Span){w->starts[PART_COLD], w->parts[PART_COLD].count};
    }
    put(w, PART_INDEX, index, capacity * sizeof *index, 1);
    put(w, PART_GRAPH, content->graph.data, content->graph.length, 1);
}

/* Returns the length of the file. */
static size_t place_parts(Writer *w) {
    size_t bytes = 0;
    for (Part part = 0; part < PART_COUNT; part++) bytes += align_up(w->parts[part].count, CHECKED_BLOCK_BYTES);
    size_t most_blocks = 2 * align_up(bytes, LARGEST_PAGE_BYTES) / CHECKED_BLOCK_BYTES;
    size_t end = align_up(sizeof(ArchiveHeader) + most_blocks * sizeof(uint32_t), LARGEST_PAGE_BYTES);
    for (Part part = PART_HEADER + 1; part < PART_COUNT; part++) {
        end = align_up(end, CHECKED_BLOCK_BYTES);
        w->starts[part] = (MetaRef)(ARCHIVE_START + end);
        w->header->parts[part] = (Span){w->starts[part], w->parts[part].count};
        end += w->parts[part].count;
    }
    return align_up(end, LARGEST_PAGE_BYTES);
}

static bool write_file(Writer *w, int descriptor, size_t bytes) {
    uint8_t *file = arena_allocate(&w->scratch, bytes);
    for (Part part = PART_HEADER + 1; part < PART_COUNT; part++) {
        ASSERT(w->parts[part].count == w->header->parts[part].bytes);
        if (w->parts[part].count)
            memcpy(file + w->starts[part] - ARCHIVE_START, w->parts[part].items, w->parts[part].count);
    }
    size_t block_count = bytes / CHECKED_BLOCK_BYTES;
    ArchiveHeader *header = memcpy(file, w->header, sizeof *header);
    for (size_t block = (w->starts[PART_INDEX] - ARCHIVE_START) / CHECKED_BLOCK_BYTES; block < block_count; block++)
        header->block_checksums[block] = checked_map_checksum(file + block * CHECKED_BLOCK_BYTES);
    header->block_count = (uint32_t)block_count;
    header->checksum = archive_header_checksum(header);
    return file_write(descriptor, file, bytes);
}

bool archive_write(int descriptor, const ArchiveContent *content) {
    Writer w = {.content = content, .header = &(ArchiveHeader){.key = content->key}};
    for (Part part = 0; part < PART_COUNT; part++) w.starts[part] = ARCHIVE_START;
    count_uses(&w);
    lay_out(&w);
    size_t bytes = place_parts(&w);
    lay_out(&w);
    bool is_written = bytes <= ARCHIVE_MOST_BYTES && write_file(&w, descriptor, bytes);
    for (Part part = 0; part < PART_COUNT; part++) VECTOR_FREE(&w.parts[part]);
    table_free(&w.uses);
    arena_free(&w.scratch);
    return is_written;
}
