/* A snapshot in a file: a header, one array for each of its lists, and then the content of each piece. */
#pragma once

#include "archiver/snapshot.h"
#include "base/hash.h"
#include "base/own_variables.h"
#include "base/saved.h"

/* The objects are cut into pieces of at most this size. A saved reference is what it would be if piece N of them lay at
 * N times this address. */
#define OBJECT_PIECE_BYTES (64 * KB)

typedef enum {
    PIECE_METHOD_AREA,
    PIECE_VARIABLES,
    PIECE_ALLOCATED, /* By os_allocate. */
    PIECE_MAPPED,    /* By os_map, for AREA_INTERNAL. */
    PIECE_OBJECTS,   /* These come last. */
} PieceKind;

typedef struct {
    uint32_t kind, bytes;
    MetaRef address; /* Of a piece of the method area. */
} Piece;

/* A word of a piece that holds an offset in `target`, which is a piece or THE_LIBRARY. */
typedef struct {
    uint32_t offset;
    uint16_t piece, target;
} Pointer;

#define THE_LIBRARY UINT16_MAX

typedef struct {
    MetaRef slot;
    uint32_t object;
} SavedRoot;

/* The one with the widest alignment comes first. */
#define SNAPSHOT_LISTS(X)                                                              \
    X(uint64_t, references) /* A bit for each slot of the objects that is not null. */ \
    X(Piece, pieces)                                                                   \
    X(Pointer, pointers)                                                               \
    X(SavedRoot, roots)                                                                \
    X(MetaRef, classes) /* What it uses of the archive: see archive_retake. */

#define AS_COUNT(Type, name) uint32_t name;
typedef struct {
    uint64_t checksum; /* Of the rest of the header. */
    uint64_t lists_checksum, content_checksum;
    uint64_t conditions;
    uint64_t first_variables; /* See hash_saved_variables. */
    uint32_t bytes;           /* Of the whole snapshot. */
    uint32_t lists_bytes;
    uint32_t method_area_bytes, used_bytes;
    struct {
        SNAPSHOT_LISTS(AS_COUNT)
    } count;
} SnapshotHeader;
#undef AS_COUNT

/* NOLINTBEGIN: the linker's names for the ends of a section. */
extern char __start_saved_variables[] __attribute__((visibility("hidden")));
extern char __stop_saved_variables[] __attribute__((visibility("hidden")));
/* NOLINTEND */

static inline size_t saved_variables_bytes(void) { return (size_t)(__stop_saved_variables - __start_saved_variables); }

/* A snapshot replaces them, so it must find them as its own making did. */
static inline uint64_t hash_saved_variables(void) {
    return hash_content(0, __start_saved_variables, saved_variables_bytes());
}

static inline uint64_t snapshot_header_checksum(const SnapshotHeader *header) {
    return hash_content(0, &header->lists_checksum, sizeof *header - offsetof(SnapshotHeader, lists_checksum));
}
