/* Reading parts of a file that stays open, by any number of threads at once; and writing files. */
#pragma once

#include "base/arena.h"
#include "base/descriptor.h"

typedef struct {
    Descriptor descriptor;
    uint64_t length;
    char *path; /* By which it is found again if the program closes the descriptor; may be NULL. */
} File;

bool file_open(File *file, const char *path); /* Only a regular file. */
void file_close(File *file);

static inline bool file_has_range(const File *file, uint64_t offset, uint64_t bytes) {
    return offset <= file->length && bytes <= file->length - offset;
}
/* All of the range, or false. */
bool file_read(const File *file, uint64_t offset, void *buffer, size_t bytes);

/* A file that is written line by line for as long as the VM runs. Its owner serializes the calls. It takes over
 * `number`, which is open on `path` with O_APPEND, or is -1. */
bool file_begin_appending(File *file, int number, const char *path);
bool file_append(File *file, const void *data, size_t bytes); /* False with errno set. */

/* All of the bytes, or false with errno set. */
bool file_write(int descriptor, const void *data, size_t bytes);
/* Puts the process id for each %p of a name that the user gave, and the date and time for each %t. */
const char *file_name_expand(Arena *arena, const char *name);
