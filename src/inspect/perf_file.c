#include "inspect/perf_file.h"

#include "base/descriptor.h"
#include "base/lock.h"
#include "base/standard_streams.h"
#include "inspect/attach.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FOLDER_PREFIX TOOLS_FOLDER "/hsperfdata_"

typedef struct {
    uint8_t magic[4], is_little_endian, major, minor, is_ready;
    uint32_t used, overflow;
    int64_t changed_at; /* When entries were last added. */
    uint32_t first_entry, count;
} Prologue;

typedef struct {
    uint32_t bytes, name_offset, length; /* A number has no length. */
    uint8_t type, is_supported, unit, variability;
    uint32_t value_offset;
} Entry;

enum { VARIES = 3 };

static PerfFileLock lock; /* Orders the making of the file and its removal. */
static bool has_ended;
static Descriptor file;
static char *path;

void perf_table_restart(PerfTable *table) {
    table->used = sizeof(Prologue);
    table->count = 0;
}

static void *add_entry(PerfTable *table, const char *name, PerfUnit unit, size_t length) {
    size_t value_offset = align_up(sizeof(Entry) + strlen(name) + 1, sizeof(int64_t));
    size_t bytes = value_offset + align_up(length ?: 1, sizeof(int64_t));
    ASSERT(table->used + bytes <= PERF_FILE_BYTES);
    uint8_t *start = table->bytes + table->used;
    *(Entry *)start = (Entry){.bytes = (uint32_t)bytes,
                              .name_offset = sizeof(Entry),
                              .length = (uint32_t)length,
                              .type = length ? 'B' : 'J',
                              .is_supported = strncmp(name, "java.", strlen("java.")) == 0,
                              .unit = unit,
                              .variability = VARIES,
                              .value_offset = (uint32_t)value_offset};
    memcpy(start + sizeof(Entry), name, strlen(name) + 1);
    table->used += bytes;
    table->count++;
    return start + value_offset;
}

void perf_table_number(PerfTable *table, const char *name, PerfUnit unit, int64_t value) {
    *(int64_t *)add_entry(table, name, unit, 0) = value;
}

void perf_table_text(PerfTable *table, const char *name, const char *text, size_t capacity) {
    strncpy(add_entry(table, name, UNIT_TEXT, capacity), text, capacity - 1);
}

static bool write_table(const PerfTable *table, size_t bytes, bool is_ready) {
    *(Prologue *)table->bytes = (Prologue){.magic = {0xca, 0xfe, 0xc0, 0xc0},
                                           .is_little_endian = true,
                                           .major = 2,
                                           .is_ready = is_ready,
                                           .used = table->used,
                                           .first_entry = sizeof(Prologue),
                                           .count = table->count};
    return pwrite(descriptor_number(&file), table->bytes, bytes, 0) == (ssize_t)bytes;
}

/* -1 also if it is a link, or if others could write to it. */
static int open_folder_of(uid_t user, const char *folder_path) {
    int folder = open(folder_path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (folder < 0 || (fstat(folder, &status) == 0 && status.st_uid == user && !(status.st_mode & (S_IWGRP | S_IWOTH))))
        return folder;
    close(folder);
    return -1;
}

/* Its path is in `path`. */
static DIR *open_own_folder(void) {
    char names[4 * KB];
    struct passwd record, *user = NULL;
    getpwuid_r(geteuid(), &record, names, sizeof names, &user);
    int length =
        user ? asprintf(&path, FOLDER_PREFIX "%s", user->pw_name) : asprintf(&path, FOLDER_PREFIX "%u", geteuid());
    if (length < 0) return NULL;
    mkdir(path, 0755);
    int folder = open_folder_of(geteuid(), path);
    if (folder < 0) return NULL;
    DIR *listing = fdopendir(folder);
    if (!listing) close(folder);
    return listing;
}

static bool is_gone(pid_t process) { return kill(process, 0) != 0 && errno == ESRCH; }

/* A VM keeps its file locked, which shows that it lives even where the folder is shared between containers. */
static void remove_stale_files(DIR *folder) {
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *end;
        long process = strtol(entry->d_name, &end, 10);
        if (*end || process <= 0 || process > INT_MAX) continue;
        if (process != getpid() && !is_gone((pid_t)process)) continue;
        int other = openat(dirfd(folder), entry->d_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (other < 0 || flock(other, LOCK_EX | LOCK_NB) == 0) unlinkat(dirfd(folder), entry->d_name, 0);
        if (other >= 0) close(other);
    }
}

static const char *own_path(char name[PATH_MAX]) {
    snprintf(name, PATH_MAX, "%s/%d", path, getpid());
    return name;
}

static void discard(void) {
    char name[PATH_MAX];
    unlink(own_path(name));
}

static bool make_file(DIR *folder, const PerfTable *table) {
    char name[16];
    snprintf(name, sizeof name, "%d", getpid());
    LOCK_SCOPE(&lock);
    if (has_ended) return false;
    int made = openat(dirfd(folder), name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    file = descriptor_keep(above_standard_streams(made));
    TRY(file.is_open);
    flock(file.number, LOCK_EX | LOCK_NB);
    /* Readers insist on whole pages. The table is mapped, so it has those. */
    if (write_table(table, align_up(table->used, OS_PAGE_BYTES), false) && write_table(table, sizeof(Prologue), true))
        return true;
    discard();
    descriptor_close(&file);
    return false;
}

bool perf_file_create(const PerfTable *table) {
    DIR *folder = TRY(open_own_folder());
    remove_stale_files(folder);
    bool is_made = make_file(folder, table);
    closedir(folder);
    return is_made;
}

void perf_file_update(const PerfTable *table) {
    if (write_table(table, table->used, true) || errno != EBADF) return;
    char name[PATH_MAX];
    Descriptor again = descriptor_open_again(&file, own_path(name), O_RDWR | O_NOFOLLOW);
    if (!again.is_open) return;
    flock(again.number, LOCK_EX | LOCK_NB);
    LOCK_SCOPE(&lock);
    file = again;
}

void perf_file_remove(void) {
    LOCK_SCOPE(&lock);
    has_ended = true;
    if (file.is_open) discard();
}

/* Anybody can make a folder of that name and put a file in it. Only a process's own user may speak for it. */
static int open_file_of(uid_t user, const char *folder_path, const char *name, struct stat *status) {
    int folder = open_folder_of(user, folder_path);
    if (folder < 0) return -1;
    int other = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (other < 0 || (fstat(other, status) == 0 && S_ISREG(status->st_mode) && status->st_uid == user)) return other;
    close(other);
    return -1;
}

void *perf_file_map(int process, size_t *bytes) {
    char name[32];
    snprintf(name, sizeof name, "/proc/%d", process);
    struct stat owner, status, latest = {0};
    glob_t folders;
    /* One that is killed leaves its file behind. */
    if (stat(name, &owner) != 0 || glob(FOLDER_PREFIX "*", 0, NULL, &folders) != 0) return NULL;
    int newest = -1; /* The others are left over from earlier processes. */
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        int other = open_file_of(owner.st_uid, folders.gl_pathv[i], basename(name), &status);
        if (other < 0) continue;
        bool is_newer = status.st_ctime >= latest.st_ctime;
        int unwanted = is_newer ? newest : other;
        if (unwanted >= 0) close(unwanted);
        if (is_newer) {
            newest = other;
            latest = status;
        }
    }
    globfree(&folders);
    if (newest < 0) return NULL;
    *bytes = (size_t)MIN(latest.st_size, INT32_MAX);
    void *memory = *bytes >= sizeof(Prologue) ? mmap(NULL, *bytes, PROT_READ, MAP_SHARED, newest, 0) : MAP_FAILED;
    close(newest);
    return memory == MAP_FAILED ? NULL : memory;
}
