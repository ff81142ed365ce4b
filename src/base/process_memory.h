/* What the kernel says is resident. Where /proc cannot be read, every count is 0. */
#pragma once

#include "base/base.h"

typedef struct {
    size_t anonymous_bytes, file_bytes; /* Together, the resident set size. */
} ProcessMemory;

/* From now on no count needs a free file descriptor. Before there are other threads. */
void process_memory_keep_open(void);

ProcessMemory process_memory(void);
/* An estimate of what the kernel holds for the threads. It is not resident in the process, but a cgroup counts it. */
size_t process_kernel_bytes(void);

#define PAGES_AHEAD_BYTES (2 * MB) /* A huge page makes this much resident past the last byte that was touched. */

typedef struct {
    int descriptor;
    bool is_kept;
} PageMap;

PageMap page_map_open(void);
void page_map_close(PageMap *map);
/* The anonymous memory in a range. A page that has only been read is the kernel's zero page, and does not count. */
size_t page_map_resident(const PageMap *map, const void *start, size_t bytes);
size_t page_map_library_data(const PageMap *map); /* The written variables of the program and all its libraries. */
