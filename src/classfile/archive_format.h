/* The archive's file, which is also its form in memory. Each part starts on a block of base/checked_map.h.
 * The header and the whole file end with a page of the largest size.
 *
 *   header       with a checksum for each block of the other parts
 *   index        from the hash of a name to its class
 *   core symbols those of the core classes, and those that many others use; every run interns them at once
 *   core classes
 *   symbols      the others that several classes use; a run interns them as it takes those classes
 *   classes      each with the symbols that only it and its neighbours use
 *   cold         line numbers, local variables and stack maps, which most runs never read
 *   graph
 *
 * Snapshots may follow in the file. They are not mapped. */
#pragma once

#include "base/checked_map.h"
#include "base/saved.h"
#include "base/symbol_archive.h"
#include "classfile/archive.h"

#define ARCHIVE_MOST_BYTES (SNAPSHOT_ENTRY_PAGE - ARCHIVE_START)

typedef enum {
    PART_HEADER,
    PART_INDEX,
    PART_CORE_SYMBOLS,
    PART_CORE_CLASSES,
    PART_SYMBOLS,
    PART_CLASSES,
    PART_COLD,
    PART_GRAPH,
    PART_COUNT
} Part;

typedef struct {
    MetaRef start;
    uint32_t bytes;
} Span;

typedef struct {
    uint64_t checksum; /* Of the rest, with the blocks' checksums. */
    ArchiveKey key;
    Span parts[PART_COUNT];
    Span core_cold;
    uint32_t block_count;
    uint32_t block_checksums[];
} ArchiveHeader;

/* The index is a hash table with linear probing and at least one free entry. Its capacity is no power of two. */
typedef struct {
    uint32_t name_hash;
    MetaRef archived; /* An ArchivedClass; 0 in a free entry. */
} IndexEntry;

typedef struct {
    ClassFile file;
    Span hot, cold; /* All that `file` leads to, but for symbols. */
    ArchiveSource source;
    uint32_t context; /* See archive_context. */
} ArchivedClass;

static inline uint32_t archive_index_home(uint32_t name_hash, uint32_t capacity) {
    return (uint32_t)((uint64_t)name_hash * capacity >> 32);
}

/* What a parsed class depends on beside its name. */
uint32_t archive_context(const char *module, const ParseOptions *options);
uint64_t archive_header_checksum(const ArchiveHeader *header);
