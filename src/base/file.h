/* Reading parts of a file that stays open. Any number of threads may read at once. */
#pragma once

#include "base/base.h"

typedef struct {
    int descriptor;
    uint64_t length;
} File;

bool file_open(File *file, const char *path); /* Only a regular file. */
void file_close(File *file);

static inline bool file_has_range(const File *file, uint64_t offset, uint64_t bytes) {
    return offset <= file->length && bytes <= file->length - offset;
}
/* All of the range, or false. */
bool file_read(const File *file, uint64_t offset, void *buffer, size_t bytes);
