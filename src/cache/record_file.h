/* A file of records: a header, then records and indices in the order in which they were appended.
 *
 * - Only the header is ever overwritten, to name a newer index. So any number of processes may read and append at
 *   once, with no lock, and one that dies at any point leaves a sound file.
 * - The header, the index and each record have a checksum, so nothing needs to be synced. */
#pragma once

#include "base/descriptor.h"
#include "cache/record_index.h"
#include "classfile/classfile.h"

#define RECORD_CHECKSUM_BYTES sizeof(uint64_t)
#define LONGEST_RECORD_FILE ((uint32_t)INT32_MAX)

typedef struct {
    Descriptor descriptor; /* Not open if there is no file. */
    /* Random, and part of each checksum, so that the bytes of another file are no record. */
    uint64_t salt;
} RecordFile;

typedef enum { INDEX_COPIED, INDEX_MAPPED } IndexAccess; /* A mapped one is read-only, and shared between processes. */

/* `name` is relative to the open `folder`. Returns NULL, or why the file is of no use. */
const char *record_file_open(RecordFile *file, RecordIndex *index, int folder, const char *name, uint64_t identity,
                             IndexAccess access);
Bytes record_file_read(const RecordFile *file, Arena *arena, RecordEntry entry);

/* What a record takes in a file, and its form there. */
static inline size_t record_stored_bytes(size_t length) { return length + RECORD_CHECKSUM_BYTES; }
void record_store(uint8_t *to, uint64_t salt, uint64_t key, Bytes content);

/* These take a descriptor for writing. */
bool record_file_begin(const Descriptor *file);
uint32_t record_file_append(const Descriptor *file, const void *data, size_t bytes); /* The offset, or 0 on failure. */
bool record_file_commit(const Descriptor *file, uint64_t identity, uint64_t salt, const RecordIndex *index);
