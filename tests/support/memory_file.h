/* A path for bytes that are in memory. */
#pragma once

#include "base/base.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* The next call replaces the file's content. */
static inline const char *memory_file(const void *data, size_t bytes) {
    static int descriptor;
    static char path[32];
    if (!descriptor) snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor = memfd_create("input", 0));
    ASSERT(pwrite(descriptor, data, bytes, 0) == (ssize_t)bytes && ftruncate(descriptor, (off_t)bytes) == 0);
    return path;
}
