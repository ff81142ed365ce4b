/* A stream that gathers a report of any length in memory, as far as the memory limit allows. Past that the rest is
 * dropped, and the text ends with a line that says so. It never collects, so it can be written at a safepoint. */
#pragma once

#include "base/base.h"

#include <stdio.h>

typedef struct {
    char *text; /* From malloc, and ended by NUL. The caller frees it. */
    size_t length, capacity;
    bool is_cut;
} GatheredText;

/* NULL if there is no memory at all. The text is complete once the stream has been closed. */
FILE *text_stream_open(GatheredText *gathered);
