#include "base/file.h"

#include "base/lock.h"
#include "base/vector.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Closing any descriptor of a file releases the locks that the process has on it, and a program may lock its own jar.
 * So that of a locked file is parked instead, until the file is opened again. */
static VECTOR(int) parked;
static Lock parked_lock;

static int take_parked(const char *path) {
    struct stat wanted, status;
    if (!LOAD_RELAXED(parked.count) || stat(path, &wanted) != 0) return -1;
    LOCK_SCOPE(&parked_lock);
    for (uint32_t i = 0; i < parked.count; i++) {
        int descriptor = parked.items[i];
        if (fstat(descriptor, &status) != 0 || status.st_dev != wanted.st_dev || status.st_ino != wanted.st_ino)
            continue;
        parked.items[i] = parked.items[--parked.count];
        return descriptor;
    }
    return -1;
}

bool file_open(File *file, const char *path) {
    file->descriptor = take_parked(path);
    if (file->descriptor < 0) file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0) return false;
    struct stat status;
    if (fstat(file->descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        file_close(file);
        return false;
    }
    file->length = (uint64_t)status.st_size;
    return true;
}

void file_close(File *file) {
    struct flock any = {.l_type = F_WRLCK}; /* This kind of query sees the process's own locks too. */
    if (fcntl(file->descriptor, F_OFD_GETLK, &any) != 0 || any.l_type == F_UNLCK) {
        close(file->descriptor);
        return;
    }
    LOCK_SCOPE(&parked_lock);
    VECTOR_PUSH(&parked, file->descriptor);
}

bool file_read(const File *file, uint64_t offset, void *buffer, size_t bytes) {
    if (!file_has_range(file, offset, bytes)) return false;
    for (size_t done = 0; done < bytes;) {
        ssize_t got = pread(file->descriptor, (char *)buffer + done, bytes - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    return true;
}

bool file_write(int descriptor, const void *data, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        ssize_t put = write(descriptor, (const char *)data + done, bytes - done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

const char *file_name_expand(Arena *arena, const char *name) {
    enum { VALUE_BYTES = 32 };
    char *result = arena_allocate(arena, strlen(name) * VALUE_BYTES / 2 + 1), *to = result;
    time_t now = time(NULL);
    while (*name) {
        if (name[0] != '%' || (name[1] != 'p' && name[1] != 't')) {
            *to++ = *name++;
            continue;
        }
        to += name[1] == 'p' ? (size_t)snprintf(to, VALUE_BYTES, "%d", getpid())
                             : strftime(to, VALUE_BYTES, "%F_%H-%M-%S", localtime_r(&now, &(struct tm){0}));
        name += 2;
    }
    return result;
}
