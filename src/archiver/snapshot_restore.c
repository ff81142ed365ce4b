/* Restoring a snapshot.
 *
 * - The image is mapped in place, so processes share the pages that they do not write to. But a larger program writes
 *   to most of them, and a fault for each costs more than a copy of all. If one is expected, the image is read into a
 *   huge page, whose rest is for further classes.
 * - The objects are copied, and become young ones like any others, so any collector and heap will do. */
#include "archiver/snapshot_format.h"

#include "arch/calls.h"
#include "base/flags.h"
#include "classfile/archive.h"
#include "heap/allocate.h"
#include "heap/roots.h"
#include "link/build.h"

#include <string.h>
#include <sys/mman.h>

typedef struct {
    Arena scratch;
    const File *file;
    uint64_t start; /* In the file. */
    SnapshotHeader header;
    bool is_copied;
    size_t bytes;      /* At SNAPSHOT_START. */
    uint64_t checksum; /* Of the content so far. */
    char **pieces;
} Restorer;

static SnapshotStatus find(Restorer *r, uint64_t conditions) {
    if (r->start == r->file->length) return SNAPSHOT_ABSENT;
    for (; r->start != r->file->length; r->start += r->header.bytes) {
        if (!file_read(r->file, r->start, &r->header, sizeof r->header) ||
            r->header.checksum != snapshot_header_checksum(&r->header) ||
            !file_has_range(r->file, r->start, r->header.bytes))
            return SNAPSHOT_DAMAGED;
        if (r->header.conditions == conditions) return SNAPSHOT_RESTORED;
    }
    return SNAPSHOT_OTHER_CONDITIONS;
}

static SnapshotStatus map_image(Restorer *r) {
    if (r->is_copied) os_populate_huge_page((void *)SNAPSHOT_START);
    for (const Run *run = r->header.runs; run != r->header.runs + MOST_RUNS && run->bytes; run++) {
        char *start = (char *)SNAPSHOT_START + run->start;
        uint64_t offset = r->start + SNAPSHOT_HEADER_BYTES + run->start;
        if (r->is_copied) {
            if (!file_read(r->file, offset, start, run->bytes)) return SNAPSHOT_DAMAGED;
        } else if (mmap(start, run->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, r->file->descriptor.number,
                        (off_t)offset) == MAP_FAILED) {
            return SNAPSHOT_NO_ROOM;
        }
        r->checksum = hash_content(r->checksum, start, run->bytes);
    }
    return r->checksum == r->header.image_checksum ? SNAPSHOT_RESTORED : SNAPSHOT_DAMAGED;
}

/* After a failure, what it has taken of the heap is garbage, which nothing looks at. */
static SnapshotStatus read_objects(Restorer *r) {
    r->pieces = ARENA_ARRAY(&r->scratch, char *, r->header.pieces_count);
    for (size_t i = 0; i < r->header.pieces_count; i++) {
        size_t bytes = r->header.pieces[i];
        char *start = r->pieces[i] = heap_allocates_old(bytes) ? NULL : heap_try_allocate(bytes);
        if (!start) return SNAPSHOT_NO_ROOM;
        os_populate(start, bytes);
        if (!file_read(r->file, r->start + SNAPSHOT_HEADER_BYTES + r->header.image_bytes + i * OBJECT_PIECE_BYTES,
                       start, bytes))
            return SNAPSHOT_DAMAGED;
        r->checksum = hash_content(r->checksum, start, bytes);
    }
    return r->checksum == r->header.objects_checksum ? SNAPSHOT_RESTORED : SNAPSHOT_DAMAGED;
}

static SnapshotStatus load(Restorer *r) {
    SnapshotStatus status = map_image(r);
    if (status == SNAPSHOT_RESTORED) status = read_objects(r);
    if (status != SNAPSHOT_RESTORED) return status;
    if (!archive_retake(boot_loader_image(), r->header.classes, r->header.classes_count)) return SNAPSHOT_DAMAGED;
    /* Only compiled code calls a method's entry. */
    return !flags.UseCompiler || arch_copy_interpreter_entry((void *)SNAPSHOT_ENTRY_PAGE) ? status : SNAPSHOT_NO_ROOM;
}

static void *heap_address(const Restorer *r, size_t place) {
    return r->pieces[place / OBJECT_PIECE_BYTES] + place % OBJECT_PIECE_BYTES;
}

static void relocate(const Restorer *r) {
    const SnapshotHeader *header = &r->header;
    uintptr_t library = (uintptr_t)library_start();
    for (size_t i = 0; i < header->pointers_count; i++) *(uintptr_t *)meta_pointer(header->pointers[i]) += library;
    for (size_t word = 0; word < header->references_count; word++) {
        Ref *slots = heap_address(r, word * 64 * sizeof(Ref));
        for (uint64_t bits = header->references[word]; bits; bits &= bits - 1) {
            Ref *slot = &slots[__builtin_ctzll(bits)];
            *slot = ref_encode(heap_address(r, *slot));
        }
    }
}

static void install(const Restorer *r) {
    const SnapshotHeader *header = &r->header;
    snapshot_bytes = r->bytes;
    arch_enter_interpreter = (const void *)SNAPSHOT_ENTRY_PAGE;
    memcpy(__start_saved_variables, header->variables, saved_variables_bytes());
    size_t rest = r->bytes - header->image_bytes;
    metaspace_count_snapshot(r->bytes, header->used_bytes + rest);
    if (rest) {
        Arena *arena = &boot_loader->lifetime->arena;
        arena->top = (char *)SNAPSHOT_START + header->image_bytes;
        arena->end = arena->top + rest;
        arena->bytes += rest;
    }
    for (const SavedRoot *root = header->roots; root != header->roots + header->roots_count; root++)
        root_store(meta_pointer(root->slot), heap_address(r, root->object));
}

SnapshotStatus snapshot_restore(uint64_t conditions) {
    Restorer r = {0};
    r.file = archive_appendix(&r.start);
    SnapshotStatus status = r.file ? find(&r, conditions) : SNAPSHOT_ABSENT;
    if (status != SNAPSHOT_RESTORED) return status;
    if (r.header.first_variables != hash_saved_variables()) return SNAPSHOT_TOO_LATE;
    if (flags.MaxMetaspaceSize && flags.MaxMetaspaceSize < r.header.image_bytes) return SNAPSHOT_NO_ROOM;
    /* The rest of the huge page counts as used, which must not bring a limit nearer. */
    r.is_copied = metaspace_expected_bytes() >= OS_HUGE_PAGE_BYTES && !flags.MaxMetaspaceSize;
    r.bytes = MAX(r.header.image_bytes, r.is_copied ? OS_HUGE_PAGE_BYTES : 0);
    if (!os_map(AREA_METASPACE, (void *)SNAPSHOT_START, r.bytes)) return SNAPSHOT_NO_ROOM;
    status = load(&r);
    if (status == SNAPSHOT_RESTORED) {
        relocate(&r);
        install(&r);
    } else {
        os_unmap(AREA_METASPACE, (void *)SNAPSHOT_START, r.bytes);
    }
    arena_free(&r.scratch);
    return status;
}
