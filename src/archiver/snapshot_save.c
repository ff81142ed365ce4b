/* Saving a snapshot. The result is the same in every run: addresses that vary are saved as offsets. */
#include "archiver/snapshot_format.h"

#include "base/hooks.h"
#include "classfile/archive.h"
#include "gc/slots.h"
#include "heap/roots.h"

#include <errno.h>
#include <string.h>

#define MOST_BLOCKS 4096
#define LOWEST_MAPPING \
    ((uintptr_t)1 << 44) /* Of those that the kernel places. Lower words are not taken for pointers. */

typedef struct {
    char *start;
    size_t bytes;
    PieceKind kind;
} Block;

/* What snapshot_begin has found, and the blocks that have been allocated since. */
typedef struct {
    uint64_t saved_variables;
    char *all_variables;
    Block blocks[MOST_BLOCKS];
    uint32_t block_count;
} Watch;

static Watch *watch;

static Block *block_at(const void *start) {
    for (uint32_t i = 0; i < watch->block_count; i++)
        if (watch->blocks[i].start == start) return &watch->blocks[i];
    return NULL;
}

/* A block that is not listed is refused, if the snapshot should lead to it. */
static void list_block(Block block) {
    if (watch->block_count < MOST_BLOCKS) watch->blocks[watch->block_count++] = block;
}

/* What a block gains by growing is cleared, since it is saved too. */
static void follow_block(uintptr_t old_start, void *start, size_t bytes) {
    Block *old = old_start ? block_at((void *)old_start) : NULL;
    if (old_start && !old) return;
    size_t kept_bytes = old ? MIN(old->bytes, bytes) : 0;
    if (old) *old = watch->blocks[--watch->block_count];
    if (!start) return;
    memset((char *)start + kept_bytes, 0, bytes - kept_bytes);
    list_block((Block){start, bytes, PIECE_ALLOCATED});
}

void snapshot_begin(void) {
    OwnVariables own = own_variables();
    watch = os_allocate(sizeof *watch);
    watch->saved_variables = hash_saved_variables();
    watch->all_variables = os_allocate((size_t)(own.end - own.start));
    base_hooks.block_changed = follow_block;
    memcpy(watch->all_variables, own.start, (size_t)(own.end - own.start));
}

static bool is_saved_variable(const char *address) {
    return address >= __start_saved_variables && address < __stop_saved_variables;
}

void snapshot_visit_unsaved(void (*visit)(size_t offset)) {
    OwnVariables own = own_variables();
    for (const char *byte = own.start; byte < own.end; byte++)
        if (*byte != watch->all_variables[byte - own.start] && !is_saved_variable(byte))
            visit((size_t)(byte - library_start()));
}

#define AS_LIST(Type, name) VECTOR(Type) name;
typedef struct {
    RefVisitor root_visitor;
    Arena scratch;
    const char *problem;
    SNAPSHOT_LISTS(AS_LIST)
    VECTOR(char *) contents; /* Parallel to `pieces`. */
    Table piece_numbers;     /* From a block's start to the number of its piece, plus one. */
    Table places;            /* From an object to the address that stands for it, plus one. */
    VECTOR(const Object *) objects;
    VECTOR(char *) object_pieces;
    VECTOR(uint32_t) object_piece_bytes;
} Saver;
#undef AS_LIST

static void refuse(Saver *s, const char *problem) {
    if (!s->problem) s->problem = problem;
}

static uint16_t add_piece(Saver *s, Piece piece, const void *content) {
    if (s->pieces.count >= THE_LIBRARY) refuse(s, "it has too many pieces");
    VECTOR_PUSH_IN(&s->scratch, &s->pieces, piece);
    VECTOR_PUSH_IN(&s->scratch, &s->contents, arena_copy(&s->scratch, content, piece.bytes));
    return (uint16_t)(s->pieces.count - 1);
}

static char *copy_at(const Saver *s, uintptr_t place) {
    return s->object_pieces.items[place / OBJECT_PIECE_BYTES] + place % OBJECT_PIECE_BYTES;
}

static uintptr_t place_of(Saver *s, const Object *object) {
    uintptr_t known_place = (uintptr_t)table_get(&s->places, object);
    if (known_place) return known_place - 1;
    size_t bytes = object_bytes(object);
    ASSERT(bytes <= OBJECT_PIECE_BYTES);
    uint32_t count = s->object_pieces.count;
    if (!count || s->object_piece_bytes.items[count - 1] + bytes > OBJECT_PIECE_BYTES) {
        VECTOR_PUSH_IN(&s->scratch, &s->object_pieces, arena_allocate(&s->scratch, OBJECT_PIECE_BYTES));
        VECTOR_PUSH_IN(&s->scratch, &s->object_piece_bytes, 0);
        for (size_t i = 0; i < OBJECT_PIECE_BYTES / sizeof(Ref) / 64; i++)
            VECTOR_PUSH_IN(&s->scratch, &s->references, 0);
        count++;
    }
    uintptr_t place = (count - 1) * OBJECT_PIECE_BYTES + s->object_piece_bytes.items[count - 1];
    s->object_piece_bytes.items[count - 1] += bytes;
    Object *copy = memcpy(copy_at(s, place), object, bytes);
    copy->header = meta_ref(object_class(object));
    table_put(&s->places, object, (void *)(place + 1));
    VECTOR_PUSH_IN(&s->scratch, &s->objects, object);
    return place;
}

/* The slot is left empty, so that restoring it can go through the collector's barrier. */
static void save_root(RefVisitor *self, Ref *slot) {
    Saver *s = (Saver *)self;
    SavedRoot root = {meta_ref(slot), (uint32_t)place_of(s, ref_decode(*slot))};
    VECTOR_PUSH_IN(&s->scratch, &s->roots, root);
    root_store(slot, NULL);
}

typedef struct {
    Saver *saver;
    const Object *object;
} Holder;

static void save_slot(void *context, Ref *slot) {
    if (!*slot) return;
    const Holder *holder = context;
    Saver *s = holder->saver;
    uintptr_t target = place_of(s, ref_decode(*slot));
    uintptr_t place = place_of(s, holder->object) + ((uintptr_t)slot - (uintptr_t)holder->object);
    *(Ref *)copy_at(s, place) = (Ref)target;
    s->references.items[place / sizeof(Ref) / 64] |= UINT64_C(1) << place / sizeof(Ref) % 64;
}

static void copy_objects(Saver *s) {
    roots_visit_all(&s->root_visitor);
    roots_watch_fewer();
    for (uint32_t i = 0; i < s->objects.count; i++) {
        Object *object = (Object *)s->objects.items[i];
        visit_slots(object, object_class(object), save_slot, &(Holder){s, object});
    }
}

static bool is_blank(const char *page) { return !*page && memcmp(page, page + 1, OS_PAGE_BYTES - 1) == 0; }

/* The ends of arenas and slabs are left out, and cost a run nothing until it uses them. */
static void add_method_area(Saver *s, size_t bytes) {
    for (char *start = (char *)SNAPSHOT_START, *end = start + bytes, *next; start < end; start = next + OS_PAGE_BYTES) {
        for (next = start; next < end && !is_blank(next);) next += OS_PAGE_BYTES;
        if (next > start) add_piece(s, (Piece){PIECE_METHOD_AREA, (uint32_t)(next - start), meta_ref(start)}, start);
    }
}

static void list_mapping(MemoryArea area, const char *start, size_t bytes, UNUSED void *context) {
    if (area == AREA_INTERNAL) list_block((Block){(char *)start, bytes, PIECE_MAPPED});
}

static uint16_t piece_for(Saver *s, const Block *block) {
    uintptr_t number = (uintptr_t)table_get(&s->piece_numbers, block->start);
    if (number) return (uint16_t)(number - 1);
    uint16_t piece = add_piece(s, (Piece){block->kind, (uint32_t)block->bytes, 0}, block->start);
    table_put(&s->piece_numbers, block->start, (void *)(piece + (uintptr_t)1));
    return piece;
}

static void save_word(Saver *s, uint16_t piece, uint32_t offset) {
    uintptr_t *word = (uintptr_t *)(s->contents.items[piece] + offset);
    const char *target = (const char *)*word;
    if (*word < LOWEST_MAPPING || !os_is_all_mapped((void *)(*word & -OS_PAGE_BYTES), OS_PAGE_BYTES)) return;
    const Block *block = block_at(target);
    bool is_in_library = (target >= library_start() && target < own_variables().start) || is_saved_variable(target);
    if (!block && !is_in_library) {
        Piece holder = s->pieces.items[piece];
        const char *kind = holder.kind == PIECE_METHOD_AREA ? "the method area"
                           : holder.kind == PIECE_VARIABLES ? "the saved variables"
                                                            : "a block";
        refuse(s, arena_format(&s->scratch, "a pointer in %s, at %#x, leads out of it: to %p, with the library at %p",
                               kind, holder.address + offset, target, library_start()));
        return;
    }
    *word = block ? 0 : (uintptr_t)(target - library_start());
    VECTOR_PUSH_IN(&s->scratch, &s->pointers, ((Pointer){offset, piece, block ? piece_for(s, block) : THE_LIBRARY}));
}

/* The list of pieces grows meanwhile. */
static void follow_pointers(Saver *s) {
    for (uint32_t piece = 0; piece < s->pieces.count && !s->problem; piece++)
        for (uint32_t offset = 0; offset + sizeof(void *) <= s->pieces.items[piece].bytes; offset += sizeof(void *))
            save_word(s, (uint16_t)piece, offset);
}

static bool write_snapshot(Saver *s, int descriptor, SnapshotHeader *header) {
#define MEASURE(Type, name)             \
    header->count.name = s->name.count; \
    header->lists_bytes += s->name.count * sizeof(Type);
#define COPY(Type, name) \
    if (s->name.count) end = mempcpy(end, s->name.items, s->name.count * sizeof(Type));
    SNAPSHOT_LISTS(MEASURE)
    char *lists = arena_allocate(&s->scratch, header->lists_bytes), *end = lists;
    SNAPSHOT_LISTS(COPY)
    header->lists_checksum = hash_content(0, lists, (size_t)(end - lists));
    header->bytes = sizeof *header + header->lists_bytes;
    for (uint32_t i = 0; i < s->pieces.count; i++) {
        header->content_checksum =
            hash_content(header->content_checksum, s->contents.items[i], s->pieces.items[i].bytes);
        header->bytes += s->pieces.items[i].bytes;
    }
    header->checksum = snapshot_header_checksum(header);
    TRY(file_write(descriptor, header, sizeof *header) && file_write(descriptor, lists, header->lists_bytes));
    for (uint32_t i = 0; i < s->pieces.count; i++)
        TRY(file_write(descriptor, s->contents.items[i], s->pieces.items[i].bytes));
    return true;
}

const char *snapshot_save(int descriptor, uint64_t conditions) {
    base_hooks.block_changed = NULL;
    os_for_each_mapping(list_mapping, NULL);
    Saver s = {.root_visitor = {save_root}};
    SnapshotHeader header;
    memset(&header, 0, sizeof header); /* With its padding. */
    header.conditions = conditions;
    header.first_variables = watch->saved_variables;
    header.method_area_bytes = (uint32_t)metaspace_extent();
    header.used_bytes = (uint32_t)metaspace_used_bytes();
    copy_objects(&s);
    add_method_area(&s, header.method_area_bytes);
    add_piece(&s, (Piece){PIECE_VARIABLES, (uint32_t)saved_variables_bytes(), 0}, __start_saved_variables);
    follow_pointers(&s);
    for (uint32_t i = 0; i < s.object_pieces.count; i++)
        add_piece(&s, (Piece){PIECE_OBJECTS, s.object_piece_bytes.items[i], 0}, s.object_pieces.items[i]);
    for (const Class *type = boot_loader->lifetime->classes; type; type = type->next_in_lifetime) {
        MetaRef archived = type->file ? archive_place_of(type->name) : 0;
        if (archived) VECTOR_PUSH_IN(&s.scratch, &s.classes, archived);
        if (type->file && !archived) refuse(&s, arena_format(&s.scratch, "%s is not archived", type->name->text));
    }
    return s.problem ?: write_snapshot(&s, descriptor, &header) ? NULL : strerror(errno);
}
