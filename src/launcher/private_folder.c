/* Tenure runs programs from its cache, so nobody else may be able to write there, or to swap a folder above it. */
#include "launcher/launcher.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHARED_WRITE = S_IWGRP | S_IWOTH };

/* Whether only this user and the system can replace what this user keeps under the real path `folder`. */
static bool is_safe_ancestor(const char *folder) {
    struct stat status;
    if (lstat("/", &status) != 0) return false;
    uid_t system = status.st_uid; /* In a user namespace, root's files have another id. */
    uid_t user = geteuid();
    for (; strcmp(folder, "/") != 0; folder = parent_of(folder, 1)) {
        if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode)) return false;
        if (status.st_uid != user && status.st_uid != system && status.st_uid != 0) return false;
        if ((status.st_mode & SHARED_WRITE) && !(status.st_mode & S_ISVTX)) return false;
    }
    return true;
}

char *private_folder(const char *path) {
    const char *parent = parent_of(path, 1);
    const char *real_parent = realpath(parent, NULL);
    if (!real_parent && errno == ENOENT) real_parent = private_folder(parent);
    if (!real_parent || !is_safe_ancestor(real_parent)) return NULL;

    char *folder = text("%s%s", strcmp(real_parent, "/") == 0 ? "" : real_parent, strrchr(path, '/'));
    mkdir(folder, S_IRWXU); /* Whoever made it, the next check decides. */
    struct stat status;
    bool is_private = lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
                      !(status.st_mode & SHARED_WRITE);
    return is_private ? folder : NULL;
}
