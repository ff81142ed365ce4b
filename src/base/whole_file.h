/* Replaces a file only once all of its successor has been written. The command uses this too, so it needs only libc. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *out;
    char *target;
    char *draft; /* NULL if `out` is the target itself: a pipe, a device, or a file in a folder that takes no other. */
} WholeFile;

/* Checks that the file can be written, and neither changes nor leaves one. Returns its absolute path behind any links,
 * from malloc, or NULL with errno set. */
char *whole_file_check(const char *path);

/* Both return false with errno set. */
bool whole_file_begin(WholeFile *file, const char *path);
bool whole_file_end(WholeFile *file);
