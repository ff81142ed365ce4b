/* Which records are kept, and the copying of those to a new file. */
#include "base/os.h"
#include "cache/folder.h"
#include "cache/store.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define MOST_IDLE_RUNS 30
#define TOLERATED_WASTE_BYTES MB

static bool is_stored(const RecordEntry *entry) { return entry->offset && entry->offset < OFFSET_PENDING; }

/* The entry of a dropped record matters only while it hides one of the JDK's. */
static bool is_worth_keeping(const RecordEntry *entry) {
    if (!entry->is_used && entry->idle_runs >= MOST_IDLE_RUNS && !store.is_for_jdk) return false;
    return entry->offset ? is_stored(entry) : record_index_find(&store.jdk_index, entry->key) != NULL;
}

static int idle_runs(const RecordEntry *entry) { return entry->is_used || store.is_for_jdk ? 0 : entry->idle_runs + 1; }

static size_t kept_bytes(const RecordEntry *entry) {
    return (entry->offset ? record_stored_bytes(entry->length) : 0) + 2 * sizeof *entry;
}

/* Leaves out the records that have gone unused for the most runs, until the rest fits the budget. It first adds up the
 * bytes of each age, then shares out the budget from the youngest age on, and then keeps records within those shares.
 */
bool compaction_snapshot(RecordIndex *snapshot) {
    size_t bytes[MOST_IDLE_RUNS + 1] = {0}, room = store_budget();
    uint32_t count = 0;
    RECORD_INDEX_FOR_EACH(&store.index, entry) {
        if (!is_worth_keeping(entry)) continue;
        bytes[idle_runs(entry)] += kept_bytes(entry);
        count++;
    }
    for (int age = 0; age <= MOST_IDLE_RUNS; age++) {
        bytes[age] = MIN(bytes[age], room);
        room -= bytes[age];
    }
    TRY(record_index_reserve(snapshot, count));
    RECORD_INDEX_FOR_EACH(&store.index, entry) {
        if (!is_worth_keeping(entry) || bytes[idle_runs(entry)] < kept_bytes(entry)) continue;
        bytes[idle_runs(entry)] -= kept_bytes(entry);
        record_index_put(snapshot, (RecordEntry){entry->key, entry->offset, entry->length, idle_runs(entry), false});
    }
    return true;
}

bool compaction_is_due(size_t file_bytes) {
    if (file_bytes <= MIN(TOLERATED_WASTE_BYTES, store_budget() / 2)) return false;
    LOCK_SCOPE(&store.lock);
    size_t live = 0;
    RECORD_INDEX_FOR_EACH(&store.index, entry) live += is_worth_keeping(entry) ? kept_bytes(entry) : 0;
    size_t coming = store.leaving.bytes + store.index.count * 2 * sizeof(RecordEntry);
    return file_bytes + coming > 2 * store_budget() || file_bytes > 2 * live + TOLERATED_WASTE_BYTES;
}

static int by_offset(const void *a, const void *b) {
    uint32_t first = (*(RecordEntry *const *)a)->offset, second = (*(RecordEntry *const *)b)->offset;
    return (first > second) - (first < second);
}

/* Records that lie next to each other are copied by one system call. Gives the entries their new offsets. */
static bool copy_records(const Descriptor *from, const Descriptor *to, RecordIndex *index) {
    SCRATCH_ARENA(scratch);
    RecordEntry **order = ARENA_ARRAY(&scratch, RecordEntry *, index->count);
    size_t count = 0;
    RECORD_INDEX_FOR_EACH(index, entry) if (entry->offset) order[count++] = entry;
    qsort(order, count, sizeof *order, by_offset);
    off_t position = lseek(descriptor_number(to), 0, SEEK_CUR);
    for (size_t i = 0; i < count;) {
        off_t start = order[i]->offset;
        size_t bytes = 0;
        for (; i < count && order[i]->offset == start + bytes; i++) {
            order[i]->offset = (uint32_t)(position + bytes);
            bytes += record_stored_bytes(order[i]->length);
        }
        TRY(sendfile(descriptor_number(to), descriptor_number(from), &start, bytes) == (ssize_t)bytes);
        position += (off_t)bytes;
    }
    return true;
}

/* A thread may be about to read with the old descriptor, so its number must not become another file's. */
static void switch_to(RecordFile file, const RecordIndex *kept) {
    int number = descriptor_number(&store.file.descriptor);
    /* The last close of the old file frees its pages, which is slow. This copy puts that off until after the lock. */
    Descriptor old = descriptor_keep(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    lock_acquire(&store.lock);
    number = descriptor_number(&store.file.descriptor);
    if (number >= 0 && dup3(descriptor_number(&file.descriptor), number, O_CLOEXEC) >= 0) {
        descriptor_close(&file.descriptor);
        file.descriptor = descriptor_keep(number);
    }
    store.file = file;
    RECORD_INDEX_FOR_EACH(&store.index, entry) {
        if (!is_stored(entry)) continue;
        const RecordEntry *moved = record_index_find(kept, entry->key);
        entry->offset = moved ? moved->offset : 0;
    }
    lock_release(&store.lock);
    descriptor_close(&old);
}

static bool fill_draft(const Descriptor *folder, const Descriptor *draft, RecordIndex *kept) {
    lock_acquire(&store.lock);
    bool has_snapshot = compaction_snapshot(kept);
    lock_release(&store.lock);
    TRY(has_snapshot && record_file_begin(draft));
    Descriptor old = flusher_reopen(folder, O_RDONLY);
    bool is_copied = copy_records(&old, draft, kept);
    descriptor_close(&old);
    return is_copied && record_file_commit(draft, store.identity, store.salt, kept) &&
           (!store.is_for_jdk || fchmod(descriptor_number(draft), 0644) == 0);
}

bool compaction_replace_file(const Descriptor *folder) {
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%d-%jx" CACHE_DRAFT_SUFFIX, getpid(), (uintmax_t)os_nanos());
    Descriptor draft = descriptor_keep(cache_open(descriptor_number(folder), name, O_RDWR | O_CREAT | O_EXCL));
    TRY(draft.is_open);
    RecordIndex kept = {0};
    bool is_done =
        fill_draft(folder, &draft, &kept) && renameat(descriptor_number(folder), name, folder->number, store.name) == 0;
    if (is_done) {
        switch_to((RecordFile){draft, store.salt}, &kept);
    } else {
        unlinkat(descriptor_number(folder), name, 0);
        descriptor_close(&draft);
    }
    record_index_free(&kept);
    return is_done;
}
