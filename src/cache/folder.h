/* The folder that holds a file for each application. The `tenure` command links this too, so it uses only libc. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#define CACHE_FILE_SUFFIX ".tenure-cache"
#define CACHE_DRAFT_SUFFIX ".tenure-draft"

bool cache_is_off(void);
/* Fills in the absolute path that the environment chooses. Returns NULL, or why there is none. */
const char *cache_folder_path(char path[PATH_MAX]);
/* Whether only this user and root can have written the file or folder. */
bool cache_can_trust(const struct stat *status);
/* From now on, also trusts what nobody can have written who could not write this file too: the VM of an image. */
void cache_trust_like(const struct stat *status);
/* Returns -1, with errno EPERM for a folder that cannot be trusted. */
int cache_folder_open(const char *path);
/* Makes it and the missing folders above it, but none inside another user's. */
bool cache_folder_make(const char *path);
/* As openat, but it follows no link, and never returns the number of a standard stream that happens to be closed. */
int cache_open(int folder, const char *name, int options);

typedef struct {
    char name[NAME_MAX + 1];
    uint64_t bytes;
    time_t used; /* To the day, on most file systems. */
    bool is_draft;
} CacheFile;

/* The cache's files, the latest used first; the folder may hold others. The caller frees the result. */
CacheFile *cache_folder_list(int folder, int *count);
/* Removes abandoned drafts, and the files longest unused but `kept` until the rest fits. */
void cache_folder_trim(int folder, const char *kept, uint64_t most_bytes);
