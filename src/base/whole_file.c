#include "base/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

char *whole_file_check(const char *path) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    /* Opening and closing a pipe would end it for its reader. */
    if (exists && S_ISFIFO(status.st_mode)) return realpath(path, NULL) ?: strdup(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) return NULL;
    close(descriptor);
    char *target = realpath(path, NULL);
    if (target && !exists) unlink(target);
    return target;
}

/* It lies beside the target, and is as private as that. */
static FILE *open_draft(WholeFile *file, const struct stat *old) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int folder_length = (int)(strrchr(file->target, '/') - file->target);
    char *draft;
    if (asprintf(&draft, "%.*s/.tenure-%d-%ld", folder_length, file->target, getpid(), now.tv_nsec) < 0) return NULL;
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    if (descriptor < 0) {
        free(draft);
        return NULL;
    }
    file->draft = draft;
    if (old) {
        bool has_same_group =
            fchown(descriptor, old->st_uid, old->st_gid) == 0 || fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
        fchmod(descriptor, old->st_mode & (has_same_group ? 0777 : 0707));
    }
    return fdopen(descriptor, "w");
}

static void release(WholeFile *file) {
    int error = errno;
    if (file->draft) unlink(file->draft);
    free(file->draft);
    free(file->target);
    errno = error;
}

bool whole_file_begin(WholeFile *file, const char *path) {
    *file = (WholeFile){.target = whole_file_check(path)};
    if (!file->target) return false;
    struct stat old;
    bool exists = stat(file->target, &old) == 0, takes_draft = !exists || S_ISREG(old.st_mode);
    if (takes_draft) file->out = open_draft(file, exists ? &old : NULL);
    if (!file->out && (!takes_draft || errno == EACCES || errno == EROFS)) file->out = fopen(file->target, "we");
    if (!file->out) release(file);
    return file->out != NULL;
}

static bool close_checked(FILE *stream) {
    bool has_failed = ferror(stream);
    return fclose(stream) == 0 && !has_failed;
}

/* For a target that cannot be renamed over, such as one that is mounted into a container. */
static bool copy_over(const WholeFile *file) {
    FILE *in = fopen(file->draft, "re");
    if (!in) return false;
    FILE *out = fopen(file->target, "we");
    char buffer[BUFSIZ];
    while (out && !feof(in) && !ferror(in)) fwrite(buffer, 1, fread(buffer, 1, sizeof buffer, in), out);
    bool is_read = close_checked(in);
    return out && close_checked(out) && is_read;
}

bool whole_file_end(WholeFile *file) {
    bool is_written = close_checked(file->out);
    if (is_written && file->draft && rename(file->draft, file->target) != 0)
        is_written = (errno == EBUSY || errno == EPERM) && copy_over(file);
    release(file);
    return is_written;
}
