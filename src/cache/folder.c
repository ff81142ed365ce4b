#include "cache/folder.h"

#include "base/standard_streams.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_FILES = 256, DRAFT_SECONDS = 600 };

static const char *absolute_variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

bool cache_is_off(void) { return strcasecmp(secure_getenv("TENURE_CACHE") ?: "", "off") == 0; }

const char *cache_folder_path(char path[PATH_MAX]) {
    const char *chosen = secure_getenv("TENURE_CACHE"), *base, *rest;
    const char *cache_home = absolute_variable("XDG_CACHE_HOME"), *home = absolute_variable("HOME");
    char current[PATH_MAX];
    if (chosen && chosen[0]) {
        if (cache_is_off()) return "TENURE_CACHE is off";
        base = chosen[0] == '/' ? "" : getcwd(current, sizeof current);
        if (!base) return "the working folder is gone";
        rest = chosen + (chosen[0] == '/');
    } else if (cache_home) {
        base = cache_home;
        rest = "tenure/applications";
    } else if (home && access(home, F_OK) == 0) {
        base = home;
        rest = ".cache/tenure/applications";
    } else {
        return "neither TENURE_CACHE, XDG_CACHE_HOME nor HOME names a folder";
    }
    return snprintf(path, PATH_MAX, "%s/%s", base, rest) < PATH_MAX ? NULL : "the folder's path is too long";
}

static bool has_trusted_owner(const struct stat *status) { return status->st_uid == 0 || status->st_uid == geteuid(); }

static const struct stat *model;

void cache_trust_like(const struct stat *status) { model = status; }

static bool is_like_model(const struct stat *status) {
    return model && status->st_uid == model->st_uid && !(status->st_mode & ~model->st_mode & (S_IWGRP | S_IWOTH)) &&
           (status->st_gid == model->st_gid || !(status->st_mode & S_IWGRP));
}

/* With an access control list, the group's bits are the most that any other user is granted. */
bool cache_can_trust(const struct stat *status) {
    return (has_trusted_owner(status) && !(status->st_mode & (S_IWGRP | S_IWOTH))) || is_like_model(status);
}

int cache_open(int folder, const char *name, int options) {
    return above_standard_streams(openat(folder, name, options | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600));
}

/* The folders above need no check: whoever swaps one can offer only what passes this, and the same check of a file. */
int cache_folder_open(const char *path) {
    int folder = above_standard_streams(open(path, O_PATH | O_DIRECTORY | O_CLOEXEC));
    struct stat status;
    if (folder < 0 || (fstat(folder, &status) == 0 && cache_can_trust(&status))) return folder;
    close(folder);
    errno = EPERM;
    return -1;
}

bool cache_folder_make(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0) return has_trusted_owner(&status);
    char parent[PATH_MAX];
    int length = (int)(strrchr(path, '/') - path);
    snprintf(parent, sizeof parent, "%.*s", length ?: 1, path);
    return errno == ENOENT && cache_folder_make(parent) && (mkdir(path, S_IRWXU) == 0 || errno == EEXIST);
}

static bool ends_with(const char *name, const char *suffix) {
    return strlen(name) > strlen(suffix) && strcmp(name + strlen(name) - strlen(suffix), suffix) == 0;
}

static int is_ours(const struct dirent *entry) {
    return ends_with(entry->d_name, CACHE_FILE_SUFFIX) || ends_with(entry->d_name, CACHE_DRAFT_SUFFIX);
}

static int latest_first(const void *a, const void *b) {
    const CacheFile *first = a, *second = b;
    return first->used == second->used ? strcmp(first->name, second->name) : first->used < second->used ? 1 : -1;
}

CacheFile *cache_folder_list(int folder, int *count) {
    struct dirent **entries;
    int entry_count = scandirat(folder, ".", &entries, is_ours, NULL);
    *count = 0;
    if (entry_count < 0) return NULL;
    CacheFile *files = calloc((size_t)entry_count + 1, sizeof *files);
    for (int i = 0; i < entry_count; i++) {
        const char *name = entries[i]->d_name;
        struct stat status;
        if (files && fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode)) {
            CacheFile *file = &files[(*count)++];
            snprintf(file->name, sizeof file->name, "%s", name);
            file->bytes = (uint64_t)status.st_size;
            file->used = status.st_atime > status.st_mtime ? status.st_atime : status.st_mtime;
            file->is_draft = ends_with(name, CACHE_DRAFT_SUFFIX);
        }
        free(entries[i]);
    }
    free(entries);
    if (files) qsort(files, (size_t)*count, sizeof *files, latest_first);
    return files;
}

void cache_folder_trim(int folder, const char *kept, uint64_t most_bytes) {
    int count, kept_count = 1;
    CacheFile *files = cache_folder_list(folder, &count);
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++)
        if (strcmp(files[i].name, kept) == 0) bytes = files[i].bytes;
    time_t now = time(NULL);
    for (const CacheFile *file = files; file != files + count; file++) {
        if (strcmp(file->name, kept) == 0) continue;
        if (!file->is_draft) bytes += file->bytes;
        if (file->is_draft ? now - file->used > DRAFT_SECONDS : bytes > most_bytes || ++kept_count > MOST_FILES)
            unlinkat(folder, file->name, 0);
    }
    free(files);
}
