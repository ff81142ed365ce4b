/* The state that the files of the record store share. Other rooms use records.h and session.h. */
#pragma once

#include "cache/record_file.h"
#include "cache/records.h"

/* Records that wait for the flusher, in their stored form. */
typedef struct {
    uint8_t *data; /* NULL until the first. */
    uint32_t start, bytes;
} Batch;

/* In an entry's offset: the rest counts the bytes that this run had written before, as a batch's `start` does. */
#define OFFSET_PENDING ((uint32_t)1 << 31)

typedef struct Job {
    struct Job *next;
    RecordMaker *make;
    uint64_t context[];
} Job;

typedef struct {
    uint32_t read, read_from_jdk, damaged, refused, written, dropped;
} RecordCounts;

typedef struct {
    /* Set before other threads exist. */
    uint64_t identity, salt;
    const char *folder, *name; /* Of the file that is written. */
    bool is_for_jdk;
    bool is_awaited; /* The run is made for its records, so its exit waits for all of them. */
    RecordFile jdk_file;
    RecordIndex jdk_index;

    StoreLock lock; /* Guards the rest. Nobody holds it while they wait for the disk. */
    Condition changed;
    RecordFile file; /* Only the flusher changes it. */
    RecordIndex index;
    Batch filling, leaving; /* The flusher is appending `leaving`. */
    Job *first_job, *last_job;
    uint32_t job_count; /* With the one that is running. */
    size_t used_bytes;  /* Of the records that this run has used or written. */
    bool is_written;    /* Also read without the lock. */
    bool is_dirty;      /* The index has news that the file lacks. */
    bool has_flusher, is_ending;
    const char *failure; /* Why nothing is written. */
    RecordCounts counts[RECORD_KIND_MASK + 1];
} Store;

extern Store store;

/* What an application's records may take: the rest of its file is room for replaced records and older indices. */
size_t store_budget(void);
void store_stop_writing(const char *reason); /* With the lock. */

/* flusher.c. With the lock: the room for a record at the end of `filling`, or NULL if the disk does not keep up. */
uint8_t *flusher_reserve(size_t bytes);
void flusher_note_change(void); /* With the lock. */
void flusher_finish(void);
Descriptor flusher_reopen(const Descriptor *folder, int options); /* Not open if the name has gone to another file. */

/* compaction.c, for the flusher: puts a file with only the records that are worth keeping in place of the old one, if
 * there is any. */
bool compaction_is_due(size_t file_bytes);
bool compaction_replace_file(const Descriptor *folder);
/* With the lock: the entries that a later run should see. */
bool compaction_snapshot(RecordIndex *snapshot);
