/* Restoring a snapshot.
 *
 * - The image is read into a huge page. Even the smallest program writes to almost half of its pages, and a fault for
 *   each costs more than a copy of all. If a larger program is expected, the rest of that page is for further classes.
 * - Under a memory limit, or for a small program that gets no huge page, the image is mapped instead.
 * - The objects are copied, and become young ones like any others, so any collector and heap will do. */
#include "archiver/snapshot_format.h"

#include "arch/calls.h"
#include "base/flags.h"
#include "base/ledger.h"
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
    bool keeps_rest;   /* Of the huge page. */
    size_t bytes;      /* In use at SNAPSHOT_START. */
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

static bool take_huge_page(void) {
    TRY(!ledger_is_kept());
    os_populate_huge_page((void *)SNAPSHOT_START);
    return os_resident_bytes_of_huge_page((void *)SNAPSHOT_START) == OS_HUGE_PAGE_BYTES;
}

static void discard_between(size_t start, size_t end) {
    if (start < end) os_discard((char *)SNAPSHOT_START + start, end - start);
}

static void discard_all_but_runs(const Restorer *r) {
    size_t end = 0;
    for (const Run *run = r->header.runs; run != r->header.runs + MOST_RUNS && run->bytes; run++) {
        discard_between(end, run->start);
        end = run->start + run->bytes;
    }
    discard_between(end, OS_HUGE_PAGE_BYTES);
}

static SnapshotStatus map_image(Restorer *r) {
    bool is_copied = take_huge_page() || r->keeps_rest;
    if (is_copied && !r->keeps_rest) discard_all_but_runs(r);
    for (const Run *run = r->header.runs; run != r->header.runs + MOST_RUNS && run->bytes; run++) {
        char *start = (char *)SNAPSHOT_START + run->start;
        uint64_t offset = r->start + OS_PAGE_BYTES + run->start;
        if (is_copied) {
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
        size_t into_page = (uintptr_t)start % OS_PAGE_BYTES;
        os_populate(start - into_page, into_page + bytes);
        if (!file_read(r->file, r->start + OS_PAGE_BYTES + r->header.image_bytes + i * OBJECT_PIECE_BYTES, start,
                       bytes))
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
    /* The rest of the huge page counts as used, which must not bring a limit nearer. */
    r.keeps_rest = metaspace_expected_bytes() >= OS_HUGE_PAGE_BYTES && !flags.MaxMetaspaceSize;
    size_t mapped_bytes = MAX(r.header.image_bytes, OS_HUGE_PAGE_BYTES);
    r.bytes = r.keeps_rest ? mapped_bytes : r.header.image_bytes;
    if (!os_map(AREA_METASPACE, (void *)SNAPSHOT_START, mapped_bytes)) return SNAPSHOT_NO_ROOM;
    status = load(&r);
    if (status == SNAPSHOT_RESTORED) {
        relocate(&r);
        install(&r);
    } else {
        os_unmap(AREA_METASPACE, (void *)SNAPSHOT_START, mapped_bytes);
    }
    arena_free(&r.scratch);
    return status;
}
