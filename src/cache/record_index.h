/* Where each record lies: an open-addressed table that is the same in memory and in a file. Zero-filled memory is an
 * empty index. Its user does the locking. */
#pragma once

#include "base/base.h"

#define LONGEST_RECORD ((1 << 24) - 1)

typedef struct __attribute__((packed)) {
    uint64_t key;    /* 0 in a free slot. */
    uint32_t offset; /* 0 if the record was dropped. */
    uint32_t length : 24;
    uint32_t idle_runs : 7; /* How many runs in a row have written the file without using the record. */
    uint32_t is_used : 1;   /* By this run. */
} RecordEntry;

typedef struct {
    RecordEntry *slots;
    uint32_t capacity, count;
} RecordIndex;

RecordEntry *record_index_find(const RecordIndex *index, uint64_t key); /* NULL if absent. */
/* Makes room for `count` entries in all. False if there is no memory. */
bool record_index_reserve(RecordIndex *index, uint32_t count);
bool record_index_put(RecordIndex *index, RecordEntry entry);
/* Gives an empty index `capacity` free slots. */
bool record_index_allocate(RecordIndex *index, uint32_t capacity);
void record_index_free(RecordIndex *index);

static inline size_t record_index_bytes(const RecordIndex *index) { return index->capacity * sizeof(RecordEntry); }

#define RECORD_INDEX_FOR_EACH(index, entry)                                                         \
    for (RecordEntry *entry = (index)->slots; entry != (index)->slots + (index)->capacity; entry++) \
        if (entry->key)
