/* A snapshot in a file. Each part starts on a page of the largest size.
 *
 *   header
 *   image    mapped at SNAPSHOT_START: the method area, the blocks that it leads to, the variables, and the lists
 *   objects  copied into the heap */
#pragma once

#include "archiver/snapshot.h"
#include "base/hash.h"
#include "base/own_variables.h"
#include "base/saved.h"

/* The objects are cut into pieces of at most this size. A saved reference is an offset among the objects, where each
 * piece starts at a multiple of it. */
#define OBJECT_PIECE_BYTES (64 * KB)
#define SNAPSHOT_HEADER_BYTES LARGEST_PAGE_BYTES
#define MOST_RUNS 8

typedef struct {
    MetaRef slot;
    uint32_t object;
} SavedRoot;

#define SNAPSHOT_LISTS(X)                                                              \
    X(MetaRef, pointers)    /* The words that hold an offset in the library. */        \
    X(uint32_t, pieces)     /* The size of each piece of the objects. */               \
    X(uint64_t, references) /* A bit for each slot of the objects that is not null. */ \
    X(SavedRoot, roots)                                                                \
    X(MetaRef, classes) /* What it uses of the archive: see archive_retake. */

/* A part of the image, by its offset. */
typedef struct {
    uint32_t start, bytes;
} Run;

#define AS_LIST(Type, name) \
    const Type *name;       \
    size_t name##_count;
typedef struct {
    uint64_t checksum;                         /* Of the rest of the header. */
    uint64_t image_checksum, objects_checksum; /* The second goes on from the first. */
    uint64_t conditions;
    uint64_t first_variables; /* See hash_saved_variables. */
    uint64_t bytes;           /* Of the whole snapshot. */
    uint32_t image_bytes, used_bytes;
    Run runs[MOST_RUNS]; /* The image is zero outside these. */
    const char *variables;
    SNAPSHOT_LISTS(AS_LIST)
} SnapshotHeader;
#undef AS_LIST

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
    return hash_content(0, &header->image_checksum, sizeof *header - offsetof(SnapshotHeader, image_checksum));
}
