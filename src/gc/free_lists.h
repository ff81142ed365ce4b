/* The holes between live old objects, listed by size so that promotion can fill them. A hole holds its own links.
 * Holes stay counted in heap.used, which is thus what the generation takes up. Thread-safe. */
#pragma once

#include "heap/regions.h"

/* Lists the holes of a small old region that nothing is being copied to. */
void free_lists_sweep(RegionId id);
void free_lists_add(char *start, size_t bytes);
/* Takes a hole of at least *bytes, one of the biggest, and says how big it is. NULL if there is none. */
char *free_lists_take(size_t *bytes);
void free_lists_clear(void);
size_t free_lists_bytes(void);
