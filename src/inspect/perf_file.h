/* The file through which jps and jstat see a VM: hsperfdata_<user>/<pid>, a table of named numbers and texts. They map
 * it. The VM only writes to it, so a full disk or a file cut short cannot fault. */
#pragma once

#include "base/base.h"

#define PERF_FILE_BYTES (32 * KB)

typedef enum { UNIT_NONE = 1, UNIT_BYTES, UNIT_TICKS, UNIT_EVENTS, UNIT_TEXT, UNIT_HERTZ } PerfUnit;

/* The file's content. Each round gives the same names in the same order, so that every entry keeps its place. */
typedef struct PerfTable {
    uint8_t *bytes; /* PERF_FILE_BYTES, at first zero. */
    uint32_t used, count;
} PerfTable;

void perf_table_restart(PerfTable *table);
void perf_table_number(PerfTable *table, const char *name, PerfUnit unit, int64_t value);
void perf_table_text(PerfTable *table, const char *name, const char *text, size_t capacity); /* Cuts the text to fit. */

/* Also removes the files of this user's dead processes. False, and silent, if there is no safe place or no room. */
bool perf_file_create(const PerfTable *table);
void perf_file_update(const PerfTable *table);
void perf_file_remove(void); /* By any thread. None is made afterwards. */

/* Maps the file of a process for reading. NULL if it has none. */
void *perf_file_map(int process, size_t *bytes);
