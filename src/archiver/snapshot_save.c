/* Saving a snapshot. The result is the same in every run: addresses that vary are saved as offsets. */
#include "archiver/snapshot_format.h"

#include "arch/calls.h"
#include "base/hooks.h"
#include "classfile/archive.h"
#include "gc/slots.h"
#include "heap/roots.h"
#include "link/build.h"

#include <errno.h>
#include <string.h>

#define MOST_IMAGE_BYTES (LOW_MEMORY_END - SNAPSHOT_START)
#define LEAST_GAP_BYTES (16 * KB)
#define MOST_BLOCKS 4096
#define LOWEST_MAPPING \
    ((uintptr_t)1 << 44) /* Of those that the kernel places. Lower words are not taken for pointers. */

typedef struct {
    char *start;
    size_t bytes;
    MetaRef copy; /* In the image, or 0. */
} Block;

/* What snapshot_begin has found, and the blocks that have been allocated since. */
typedef struct {
    uint64_t saved_variables;
    char *all_variables;
    Arena class_records;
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
    list_block((Block){start, bytes, 0});
}

void snapshot_begin(void) {
    OwnVariables own = own_variables();
    watch = os_allocate(sizeof *watch);
    watch->saved_variables = hash_saved_variables();
    watch->all_variables = os_allocate((size_t)(own.end - own.start));
    watch->class_records.in_metaspace = true;
    class_records_apart = &watch->class_records;
    arch_enter_interpreter = (const void *)SNAPSHOT_ENTRY_PAGE;
    base_hooks.block_changed = follow_block;
    memcpy(watch->all_variables, own.start, (size_t)(own.end - own.start));
}

static bool is_saved_variable(const char *address) {
    return address >= __start_saved_variables && address < __stop_saved_variables;
}

/* It compares copies, as `visit` may change more. */
void snapshot_visit_unsaved(void (*visit)(size_t offset)) {
    OwnVariables own = own_variables();
    size_t bytes = (size_t)(own.end - own.start);
    char *now = memcpy(os_allocate(bytes), own.start, bytes);
    for (size_t i = 0; i < bytes; i++)
        if (now[i] != watch->all_variables[i] && !is_saved_variable(own.start + i))
            visit((size_t)(own.start + i - library_start()));
    os_free(now);
}

#define AS_LIST(Type, name) VECTOR(Type) name;
typedef struct {
    RefVisitor root_visitor;
    Arena scratch;
    const char *problem;
    char *image;
    size_t image_bytes;
    SNAPSHOT_LISTS(AS_LIST)
    Table places; /* From an object to its offset among the copies, plus one. */
    VECTOR(const Object *) objects;
    VECTOR(char *) copies; /* Parallel to `pieces`. */
} Saver;
#undef AS_LIST

static void refuse(Saver *s, const char *problem) {
    if (!s->problem) s->problem = problem;
}

/* Returns the address that the copy will have. */
static MetaRef add_to_image(Saver *s, const void *content, size_t bytes) {
    size_t offset = align_up(s->image_bytes, sizeof(void *));
    ASSERT(offset + bytes <= MOST_IMAGE_BYTES);
    if (bytes) memcpy(s->image + offset, content, bytes);
    s->image_bytes = offset + bytes;
    return (MetaRef)(SNAPSHOT_START + offset);
}

static char *copy_at(const Saver *s, uintptr_t place) {
    return s->copies.items[place / OBJECT_PIECE_BYTES] + place % OBJECT_PIECE_BYTES;
}

static void add_piece(Saver *s) {
    VECTOR_PUSH_IN(&s->scratch, &s->copies, arena_allocate(&s->scratch, OBJECT_PIECE_BYTES));
    VECTOR_PUSH_IN(&s->scratch, &s->pieces, 0);
    for (size_t i = 0; i < OBJECT_PIECE_BYTES / sizeof(Ref) / 64; i++) VECTOR_PUSH_IN(&s->scratch, &s->references, 0);
}

static uintptr_t place_of(Saver *s, const Object *object) {
    uintptr_t known_place = (uintptr_t)table_get(&s->places, object);
    if (known_place) return known_place - 1;
    size_t bytes = object_bytes(object);
    ASSERT(bytes <= OBJECT_PIECE_BYTES);
    if (!s->pieces.count || s->pieces.items[s->pieces.count - 1] + bytes > OBJECT_PIECE_BYTES) add_piece(s);
    size_t last = s->pieces.count - 1;
    uintptr_t place = last * OBJECT_PIECE_BYTES + s->pieces.items[last];
    s->pieces.items[last] += bytes;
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

static void list_mapping(MemoryArea area, const char *start, size_t bytes, UNUSED void *context) {
    if (area == AREA_INTERNAL) list_block((Block){(char *)start, bytes, 0});
}

static MetaRef copy_of(Saver *s, Block *block) {
    if (block->copy) return block->copy;
    add_to_image(s, &block->bytes, sizeof block->bytes);
    return block->copy = add_to_image(s, block->start, block->bytes);
}

static void save_word(Saver *s, size_t offset) {
    uintptr_t *word = (uintptr_t *)(s->image + offset);
    const char *target = (const char *)*word;
    if (*word < LOWEST_MAPPING || !os_is_all_mapped((void *)os_page_start(*word), 1)) return;
    Block *block = block_at(target);
    if (block) {
        *word = copy_of(s, block);
    } else if ((target >= library_start() && target < own_variables().start) || is_saved_variable(target)) {
        *word -= (uintptr_t)library_start();
        VECTOR_PUSH_IN(&s->scratch, &s->pointers, (MetaRef)(SNAPSHOT_START + offset));
    } else {
        refuse(s, arena_format(&s->scratch, "the pointer at %#zx leads out of it, to %p; the library is at %p",
                               SNAPSHOT_START + offset, target, library_start()));
    }
}

/* Some Arm kernels have an address space of only 39 or 42 bits. A pointer there could not be told from a number. */
static bool has_low_mappings(void) {
    for (uint32_t i = 0; i < watch->block_count; i++)
        if ((uintptr_t)watch->blocks[i].start < LOWEST_MAPPING) return true;
    return (uintptr_t)library_start() < LOWEST_MAPPING;
}

/* The image grows meanwhile, by the blocks that it leads to. */
static void copy_data(Saver *s, SnapshotHeader *header) {
    add_to_image(s, (const void *)SNAPSHOT_START, metaspace_extent());
    header->variables = meta_pointer(add_to_image(s, __start_saved_variables, saved_variables_bytes()));
    for (size_t offset = 0; offset < s->image_bytes && !s->problem; offset += sizeof(void *)) save_word(s, offset);
}

static void list_classes(Saver *s) {
    for (const Class *type = boot_loader->lifetime->classes; type; type = type->next_in_lifetime) {
        if (!type->file) continue;
        MetaRef archived = archive_place_of(type->name);
        if (!archived) refuse(s, arena_format(&s->scratch, "%s is not archived", type->name->text));
        VECTOR_PUSH_IN(&s->scratch, &s->classes, archived);
    }
}

static void add_lists(Saver *s, SnapshotHeader *header) {
#define ADD_LIST(Type, name)                                                                   \
    header->name = meta_pointer(add_to_image(s, s->name.items, s->name.count * sizeof(Type))); \
    header->name##_count = s->name.count;
    SNAPSHOT_LISTS(ADD_LIST)
#undef ADD_LIST
    header->image_bytes = (uint32_t)align_up(s->image_bytes, LARGEST_PAGE_BYTES);
}

static bool is_blank(const char *page) { return !*page && memcmp(page, page + 1, LARGEST_PAGE_BYTES - 1) == 0; }

/* The unused ends of arenas and slabs are left out, so that checking the image does not make them resident. */
static void find_runs(const Saver *s, SnapshotHeader *header) {
    Run *run = header->runs;
    for (uint32_t page = 0; page < header->image_bytes; page += LARGEST_PAGE_BYTES) {
        if (is_blank(s->image + page)) continue;
        if (run->bytes && page >= run->start + run->bytes + LEAST_GAP_BYTES && run + 1 != header->runs + MOST_RUNS)
            *++run = (Run){page, 0};
        run->bytes = page + LARGEST_PAGE_BYTES - run->start;
    }
}

static bool write_snapshot(Saver *s, int descriptor, SnapshotHeader *header) {
    for (const Run *run = header->runs; run != header->runs + MOST_RUNS && run->bytes; run++)
        header->image_checksum = hash_content(header->image_checksum, s->image + run->start, run->bytes);
    header->objects_checksum = header->image_checksum;
    for (uint32_t i = 0; i < s->pieces.count; i++)
        header->objects_checksum = hash_content(header->objects_checksum, s->copies.items[i], s->pieces.items[i]);
    header->bytes = SNAPSHOT_HEADER_BYTES + header->image_bytes + s->pieces.count * OBJECT_PIECE_BYTES;
    header->checksum = snapshot_header_checksum(header);
    TRY(file_write(descriptor, header, SNAPSHOT_HEADER_BYTES) && file_write(descriptor, s->image, header->image_bytes));
    for (uint32_t i = 0; i < s->pieces.count; i++) TRY(file_write(descriptor, s->copies.items[i], OBJECT_PIECE_BYTES));
    return true;
}

const char *snapshot_save(int descriptor, uint64_t conditions) {
    base_hooks.block_changed = NULL;
    os_for_each_mapping(list_mapping, NULL);
    if (has_low_mappings()) return "the kernel's address space is too small";
    boot_loader->lifetime->arena.bytes += watch->class_records.bytes;
    Saver s = {.root_visitor = {save_root}};
    s.image = arena_allocate(&s.scratch, MOST_IMAGE_BYTES);
    SnapshotHeader *header = arena_allocate(&s.scratch, SNAPSHOT_HEADER_BYTES);
    header->conditions = conditions;
    header->first_variables = watch->saved_variables;
    header->used_bytes = (uint32_t)metaspace_used_bytes();
    copy_objects(&s);
    copy_data(&s, header);
    list_classes(&s);
    if (s.problem) return s.problem;
    add_lists(&s, header);
    find_runs(&s, header);
    return write_snapshot(&s, descriptor, header) ? NULL : strerror(errno);
}
