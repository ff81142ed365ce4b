/* Restoring a snapshot. Each piece is read to where it belongs. Mapping it would gain nothing, since every page is
 * checked, and most are written to. The objects become young ones like any others, so any collector and heap will do.
 */
#include "archiver/snapshot_format.h"

#include "classfile/archive.h"
#include "heap/allocate.h"
#include "heap/roots.h"
#include "link/build.h"

#include <string.h>

#define AS_LIST(Type, name) const Type *name;
typedef struct {
    Arena scratch;
    const File *file;
    uint64_t position; /* Of what is read next. */
    SnapshotHeader header;
    SNAPSHOT_LISTS(AS_LIST)
    char **starts;        /* Parallel to `pieces`; NULL for one that has no memory yet. */
    char **object_starts; /* The part of those that is for objects. */
} Restorer;
#undef AS_LIST

static bool read_next(Restorer *r, void *buffer, size_t bytes) {
    r->position += bytes;
    return file_has_range(r->file, r->position - bytes, bytes) &&
           file_read(r->file, r->position - bytes, buffer, bytes);
}

static SnapshotStatus find(Restorer *r, uint64_t conditions) {
    if (r->position == r->file->length) return SNAPSHOT_ABSENT;
    for (; r->position != r->file->length; r->position += r->header.bytes - sizeof r->header) {
        if (!read_next(r, &r->header, sizeof r->header) || r->header.checksum != snapshot_header_checksum(&r->header))
            return SNAPSHOT_DAMAGED;
        if (r->header.conditions == conditions) return SNAPSHOT_RESTORED;
    }
    return SNAPSHOT_OTHER_CONDITIONS;
}

static bool read_lists(Restorer *r) {
    const char *next = arena_allocate(&r->scratch, r->header.lists_bytes);
    TRY(read_next(r, (void *)next, r->header.lists_bytes));
    TRY(hash_content(0, next, r->header.lists_bytes) == r->header.lists_checksum);
#define TAKE(Type, name)          \
    r->name = (const void *)next; \
    next += r->header.count.name * sizeof(Type);
    SNAPSHOT_LISTS(TAKE)
#undef TAKE
    r->starts = ARENA_ARRAY(&r->scratch, char *, r->header.count.pieces);
    return true;
}

static char *take_memory(Restorer *r, Piece piece) {
    switch ((PieceKind)piece.kind) {
    case PIECE_METHOD_AREA: return meta_pointer(piece.address);
    case PIECE_VARIABLES: return arena_allocate(&r->scratch, piece.bytes);
    case PIECE_ALLOCATED: return os_allocate(piece.bytes);
    case PIECE_MAPPED: return os_map_anyway(AREA_INTERNAL, piece.bytes);
    case PIECE_OBJECTS: return heap_allocates_old(piece.bytes) ? NULL : heap_try_allocate(piece.bytes);
    }
    UNREACHABLE();
}

/* What it has taken of the heap is garbage, which nothing looks at. */
static void give_back_memory(const Restorer *r) {
    for (uint32_t i = 0; i < r->header.count.pieces && r->starts[i]; i++) {
        if (r->pieces[i].kind == PIECE_ALLOCATED) os_free(r->starts[i]);
        if (r->pieces[i].kind == PIECE_MAPPED) os_unmap(AREA_INTERNAL, r->starts[i], r->pieces[i].bytes);
    }
    os_unmap(AREA_METASPACE, (void *)SNAPSHOT_START, r->header.method_area_bytes);
}

static SnapshotStatus read_pieces(Restorer *r) {
    uint64_t checksum = 0;
    for (uint32_t i = 0; i < r->header.count.pieces; i++) {
        Piece piece = r->pieces[i];
        char *start = r->starts[i] = take_memory(r, piece), *page = (char *)((uintptr_t)start & -OS_PAGE_BYTES);
        if (!start) return SNAPSHOT_NO_ROOM;
        if (piece.kind == PIECE_OBJECTS && !r->object_starts) r->object_starts = &r->starts[i];
        if (piece.bytes > 2 * OS_PAGE_BYTES) os_populate(page, (size_t)(start + piece.bytes - page));
        if (!read_next(r, start, piece.bytes)) return SNAPSHOT_DAMAGED;
        checksum = hash_content(checksum, start, piece.bytes);
    }
    return checksum == r->header.content_checksum ? SNAPSHOT_RESTORED : SNAPSHOT_DAMAGED;
}

static void *heap_address(const Restorer *r, size_t place) {
    return r->object_starts[place / OBJECT_PIECE_BYTES] + place % OBJECT_PIECE_BYTES;
}

static void relocate(const Restorer *r) {
    for (const Pointer *pointer = r->pointers; pointer != r->pointers + r->header.count.pointers; pointer++) {
        const char *target = pointer->target == THE_LIBRARY ? library_start() : r->starts[pointer->target];
        *(uintptr_t *)(r->starts[pointer->piece] + pointer->offset) += (uintptr_t)target;
    }
    for (size_t word = 0; word < r->header.count.references; word++) {
        Ref *slots = heap_address(r, word * 64 * sizeof(Ref));
        for (uint64_t bits = r->references[word]; bits; bits &= bits - 1) {
            Ref *slot = &slots[__builtin_ctzll(bits)];
            *slot = ref_encode(heap_address(r, *slot));
        }
    }
}

static void install(const Restorer *r) {
    for (uint32_t i = 0; i < r->header.count.pieces; i++)
        if (r->pieces[i].kind == PIECE_VARIABLES) memcpy(__start_saved_variables, r->starts[i], r->pieces[i].bytes);
    metaspace_count_snapshot(r->header.method_area_bytes, r->header.used_bytes);
    for (const SavedRoot *root = r->roots; root != r->roots + r->header.count.roots; root++)
        root_store(meta_pointer(root->slot), heap_address(r, root->object));
}

static SnapshotStatus restore(Restorer *r, uint64_t conditions) {
    SnapshotStatus status = find(r, conditions);
    if (status != SNAPSHOT_RESTORED) return status;
    if (r->header.first_variables != hash_saved_variables()) return SNAPSHOT_TOO_LATE;
    if (!read_lists(r)) return SNAPSHOT_DAMAGED;
    if (!os_map(AREA_METASPACE, (void *)SNAPSHOT_START, r->header.method_area_bytes)) return SNAPSHOT_NO_ROOM;
    status = read_pieces(r);
    if (status == SNAPSHOT_RESTORED && !archive_retake(boot_loader_image(), r->classes, r->header.count.classes))
        status = SNAPSHOT_DAMAGED;
    if (status != SNAPSHOT_RESTORED) {
        give_back_memory(r);
        return status;
    }
    relocate(r);
    install(r);
    return SNAPSHOT_RESTORED;
}

SnapshotStatus snapshot_restore(uint64_t conditions) {
    Restorer r = {0};
    r.file = archive_appendix(&r.position);
    SnapshotStatus status = r.file ? restore(&r, conditions) : SNAPSHOT_ABSENT;
    arena_free(&r.scratch);
    return status;
}
