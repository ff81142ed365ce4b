/* The thread that takes records to the disk. It starts with the first record, and holds descriptors only while it
 * writes, since a program may close them all in between and give their numbers to its own files. */
#include "base/flags.h"
#include "base/helper_thread.h"
#include "base/ledger.h"
#include "base/os.h"
#include "cache/folder.h"
#include "cache/store.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define LEAST_BATCH_BYTES (64 * KB)
#define LARGE_BATCH_BYTES (256 * KB)
#define BATCH_JOBS 32
#define MOST_JOBS 20000
#define TRIM_BYTES MB
#define SPARED_DISK_BYTES (64 * MB) /* The program's own files come first. */
#define FIRST_COMMIT_NANOS ((int64_t)NANOS_PER_SECOND)
#define LONGEST_COMMIT_NANOS (32 * FIRST_COMMIT_NANOS)
#define LONGEST_EXIT_NANOS (FIRST_COMMIT_NANOS / 2)       /* Only a disk in trouble needs that long. */
#define LONGEST_JOBS_AT_EXIT_NANOS (20 * NANOS_PER_MILLI) /* The next run does the rest. */
#define LONGEST_AWAITED_JOBS_NANOS (120 * FIRST_COMMIT_NANOS)

static pid_t process;
static uint8_t
    *spare_data; /* The last batch's memory, until the next commit. Fresh pages would cost more than a write. */

static size_t batch_capacity(void) { return store.is_for_jdk ? 256 * MB : 4 * MB; }

/* A run that writes much wakes the flusher less often. */
static size_t batch_due_bytes(void) { return store.filling.start < MB ? LEAST_BATCH_BYTES : LARGE_BATCH_BYTES; }

static uint8_t *batch_memory(void) {
    uint8_t *data = spare_data;
    spare_data = NULL;
    return data ?: os_map(AREA_CACHE, NULL, batch_capacity());
}

uint8_t *flusher_reserve(size_t bytes) {
    Batch *batch = &store.filling;
    if (batch->bytes + bytes > batch_capacity() || batch->start + batch->bytes + bytes >= OFFSET_PENDING) return NULL;
    TRY(ledger_take(bytes, LINE_OPTIONAL));
    if (!batch->data) batch->data = TRY(batch_memory());
    uint8_t *place = batch->data + batch->bytes;
    if (batch->bytes < batch_due_bytes() && batch->bytes + bytes >= batch_due_bytes())
        condition_broadcast(&store.changed);
    batch->bytes += (uint32_t)bytes;
    return place;
}

static const char *append_batch(const Descriptor *file) {
    const Batch *batch = &store.leaving;
    if (!batch->bytes) return NULL;
    uint32_t offset = record_file_append(file, batch->data, batch->bytes);
    if (!offset) return "the file cannot be written";
    LOCK_SCOPE(&store.lock);
    RECORD_INDEX_FOR_EACH(&store.index, entry) {
        uint32_t place = entry->offset - OFFSET_PENDING - batch->start;
        if (entry->offset & OFFSET_PENDING && place < batch->bytes) entry->offset = offset + place;
    }
    return NULL;
}

static const char *commit(const Descriptor *file) {
    RecordIndex snapshot = {0};
    lock_acquire(&store.lock);
    bool is_done = compaction_snapshot(&snapshot);
    store.is_dirty = store.filling.bytes != 0 || store.first_job;
    lock_release(&store.lock);
    is_done = is_done && record_file_commit(file, store.identity, store.salt, &snapshot);
    record_index_free(&snapshot);
    return is_done ? NULL : "the file cannot be written";
}

Descriptor flusher_reopen(const Descriptor *folder, int options) {
    Descriptor file = descriptor_keep(cache_open(descriptor_number(folder), store.name, options));
    if (!descriptors_share_file(&file, &store.file.descriptor)) descriptor_close(&file);
    return file;
}

/* Others are pushed out at the first write, which is seldom at the exit, and then as the file grows. */
static void trim_folder(int folder) {
    static size_t next_position;
    size_t position = store.leaving.start + store.leaving.bytes;
    if (store.is_for_jdk || position < next_position) return;
    next_position = position + TRIM_BYTES;
    cache_folder_trim(folder, store.name, flags.CacheFolderSize);
}

static const char *write_in(const Descriptor *folder, bool commits) {
    static const char lost[] = "the file is read-only, or was removed or replaced";
    struct statvfs disk;
    if (fstatvfs(folder->number, &disk) == 0 && disk.f_blocks && disk.f_bavail * disk.f_frsize < SPARED_DISK_BYTES)
        return "the disk is nearly full";
    bool is_new = !store.file.descriptor.is_open;
    if (is_new && !compaction_replace_file(folder)) return "the file cannot be made";
    Descriptor file = flusher_reopen(folder, O_WRONLY);
    if (file.is_open && compaction_is_due((size_t)lseek(file.number, 0, SEEK_END))) {
        descriptor_close(&file);
        if (!compaction_replace_file(folder)) return "the file cannot be made";
        file = flusher_reopen(folder, O_WRONLY);
    }
    if (!file.is_open) return lost;
    const char *problem = append_batch(&file) ?: commits ? commit(&file) : NULL;
    descriptor_close(&file);
    trim_folder(descriptor_number(folder));
    return problem;
}

static const char *write_leaving(bool commits) {
    if (!store.file.descriptor.is_open) cache_folder_make(store.folder);
    /* The JDK's part lies with the VM, whose folder is trusted as it is. */
    Descriptor folder =
        descriptor_keep(store.is_for_jdk ? open(store.folder, O_PATH | O_CLOEXEC) : cache_folder_open(store.folder));
    if (!folder.is_open) return "the folder cannot be made, or another user could write to it";
    const char *problem = write_in(&folder, commits);
    descriptor_close(&folder);
    return problem;
}

static void batch_free(Batch *batch, bool expects_more) {
    if (spare_data) os_unmap(AREA_CACHE, spare_data, batch_capacity());
    spare_data = expects_more && batch->bytes <= 2 * LARGE_BATCH_BYTES ? batch->data : NULL;
    if (batch->data && !spare_data) os_unmap(AREA_CACHE, batch->data, batch_capacity());
    *batch = (Batch){.start = batch->start + batch->bytes};
}

static bool has_room_for_jobs(void) { return store.is_written && store.used_bytes < store_budget() / 2; }

bool records_have_room_for_large(void) {
    LOCK_SCOPE(&store.lock);
    return has_room_for_jobs();
}

/* With the lock, which it gives up meanwhile. */
static void run_job(void) {
    Job *job = store.first_job;
    store.first_job = job->next;
    bool is_wanted = has_room_for_jobs();
    lock_release(&store.lock);
    if (is_wanted) job->make(job->context);
    os_free(job);
    lock_acquire(&store.lock);
    if (--store.job_count == 0) condition_broadcast(&store.changed);
}

void record_make_later(RecordMaker *make, const void *context, size_t bytes) {
    LOCK_SCOPE(&store.lock);
    if (!has_room_for_jobs() || store.job_count == MOST_JOBS) return;
    flusher_note_change();
    if (!store.has_flusher) return;
    Job *job = os_allocate(sizeof *job + bytes);
    job->make = make;
    memcpy(job->context, context, bytes);
    *(store.first_job ? &store.last_job->next : &store.first_job) = job;
    store.last_job = job;
    if (++store.job_count == BATCH_JOBS) condition_broadcast(&store.changed);
}

/* Returns whether the index is due as well as the batch. */
static bool await_work(int64_t *deadline, int64_t interval) {
    for (;;) {
        while (store.first_job && store.filling.bytes < LARGE_BATCH_BYTES) run_job();
        if (store.is_dirty && !*deadline) *deadline = os_nanos() + interval;
        int64_t left = *deadline ? os_nanos_until(*deadline) : -1;
        if (store.is_ending || left == 0) return true;
        if (store.filling.bytes >= batch_due_bytes()) return false;
        condition_wait(&store.changed, &store.lock, left);
    }
}

static void *run_flusher(UNUSED void *argument) {
    prctl(PR_SET_NAME, "Cache writer");
    int64_t deadline = 0, interval = FIRST_COMMIT_NANOS;
    const char *problem = write_leaving(false); /* Nothing yet, so that the exit finds the file ready. */
    LOCK_SCOPE(&store.lock);
    while (!problem) {
        bool commits = await_work(&deadline, interval);
        if (!store.is_dirty) break;
        store.leaving = store.filling;
        store.filling = (Batch){.start = store.leaving.start + store.leaving.bytes};
        lock_release(&store.lock);
        problem = write_leaving(commits);
        lock_acquire(&store.lock);
        batch_free(&store.leaving, !commits);
        if (!commits) continue;
        deadline = 0;
        interval = MIN(2 * interval, LONGEST_COMMIT_NANOS);
    }
    store_stop_writing(problem);
    while (store.first_job) run_job();
    batch_free(&store.filling, false);
    store.has_flusher = false;
    condition_broadcast(&store.changed);
    return NULL;
}

static bool start_flusher(void) {
    process = getpid();
    return helper_thread_start(run_flusher, ON_ANY_PROCESSOR);
}

void flusher_note_change(void) {
    if (store.is_dirty || store.is_ending || !(store.is_written || store.has_flusher)) return;
    store.is_dirty = true;
    if (store.has_flusher)
        condition_broadcast(&store.changed);
    else
        store.is_dirty = store.has_flusher = start_flusher(); /* After a refusal, the next change tries again. */
}

void flusher_finish(void) {
    if (getpid() != process) return; /* There is no flusher, or it stayed with the parent of a fork. */
    LOCK_SCOPE(&store.lock);
    if (!store.has_flusher) flusher_note_change(); /* Its thread may have been refused. */
    condition_broadcast(&store.changed);
    int64_t patience = store.is_awaited ? LONGEST_AWAITED_JOBS_NANOS : LONGEST_JOBS_AT_EXIT_NANOS;
    for (int64_t end = os_nanos() + patience; store.job_count && os_nanos() < end;)
        condition_wait(&store.changed, &store.lock, os_nanos_until(end));
    store_stop_writing(store.is_written && !store.has_flusher ? "no thread can be started" : NULL);
    store.is_ending = true;
    condition_broadcast(&store.changed);
    int64_t deadline = os_nanos() + LONGEST_EXIT_NANOS;
    while (store.has_flusher) {
        int64_t left = store.is_awaited ? NANOS_PER_SECOND : deadline - os_nanos();
        if (left <= 0) break;
        condition_wait(&store.changed, &store.lock, left);
    }
}
