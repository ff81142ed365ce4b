#include "base/file.h"

#include "base/lock.h"
#include "base/standard_streams.h"
#include "base/vector.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Closing any descriptor of a file releases the locks that the process has on it, and a program may lock its own jar.
 * So the descriptor of a locked file is not closed. It is kept here, and used when the file is opened again. */
static VECTOR(Descriptor) parked;
static ParkedFilesLock parked_lock;

static Descriptor take_parked(const char *path) {
    struct stat wanted;
    if (!LOAD_RECHECKED_BY(parked_lock, parked.count) || stat(path, &wanted) != 0) return (Descriptor){0};
    LOCK_SCOPE(&parked_lock);
    for (uint32_t i = parked.count; i-- > 0;) {
        Descriptor descriptor = parked.items[i];
        if (descriptor.device != wanted.st_dev || descriptor.inode != wanted.st_ino) continue;
        parked.items[i] = parked.items[--parked.count];
        if (descriptor_number(&descriptor) >= 0) return descriptor;
    }
    return (Descriptor){0};
}

static void close_or_park(Descriptor descriptor) {
    int number = descriptor_number(&descriptor);
    if (number < 0) return;
    struct flock any = {.l_type = F_WRLCK}; /* This kind of query sees the process's own locks too. */
    if (fcntl(number, F_OFD_GETLK, &any) != 0 || any.l_type == F_UNLCK) {
        close(number);
        return;
    }
    LOCK_SCOPE(&parked_lock);
    VECTOR_PUSH(&parked, descriptor);
}

/* A relative path would go stale if the program changed its working folder, as a daemon does. The result is from
 * malloc, or NULL on failure. */
static char *absolute_path(const char *path) {
    if (path[0] == '/') return strdup(path);
    char *folder = TRY(getcwd(NULL, 0)), *result;
    if (asprintf(&result, "%s/%s", folder, path) < 0) result = NULL;
    free(folder);
    return result;
}

bool file_open(File *file, const char *path) {
    *file = (File){take_parked(path), 0, NULL};
    if (!file->descriptor.is_open) file->descriptor = descriptor_keep(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    TRY(file->descriptor.is_open);
    struct stat status;
    if (fstat(file->descriptor.number, &status) != 0 || !S_ISREG(status.st_mode)) {
        file_close(file);
        return false;
    }
    file->length = (uint64_t)status.st_size;
    file->path = absolute_path(path);
    return true;
}

void file_close(File *file) {
    close_or_park(file->descriptor);
    free(file->path);
    *file = (File){.length = file->length};
}

static bool read_at(int number, uint64_t offset, void *buffer, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        ssize_t got = pread(number, (char *)buffer + done, bytes - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    return true;
}

bool file_read(const File *file, uint64_t offset, void *buffer, size_t bytes) {
    TRY(file_has_range(file, offset, bytes));
    int number = descriptor_number_to_read(&file->descriptor);
    if (number >= 0 && read_at(number, offset, buffer, bytes)) return true;
    TRY(file->path);
    /* For this call alone, since other threads read `file` too. */
    Descriptor again = take_parked(file->path);
    if (!again.is_open) again = descriptor_open_again(&file->descriptor, file->path, O_RDONLY);
    bool is_read = descriptors_share_file(&again, &file->descriptor) && read_at(again.number, offset, buffer, bytes);
    close_or_park(again);
    return is_read;
}

bool file_begin_appending(File *file, int number, const char *path) {
    Descriptor descriptor = descriptor_keep(above_standard_streams(number));
    TRY(descriptor.is_open);
    descriptor_close(&file->descriptor);
    free(file->path);
    *file = (File){descriptor, 0, absolute_path(path)};
    return true;
}

bool file_append(File *file, const void *data, size_t bytes) {
    int number = descriptor_number(&file->descriptor);
    if (number >= 0) return file_write(number, data, bytes);
    /* Without blocking, since a named pipe may have lost its reader. */
    Descriptor again = descriptor_open_again(&file->descriptor, file->path, O_WRONLY | O_APPEND | O_NONBLOCK);
    TRY(again.is_open);
    file->descriptor = again;
    return file_write(again.number, data, bytes);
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
