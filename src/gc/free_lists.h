/* The holes between live old objects, which promotion fills. Each region's holes form a chain in the order of their
 * addresses, and a hole holds its own link. The regions wait in a queue, and a worker takes a whole one, so that it
 * needs no lock for each hole. Holes stay counted in heap.used, which is thus what the generation takes up. */
#pragma once

#include "heap/regions.h"

/* Lists the holes of a small old region that has none listed, and that nothing is being copied to. These three are
 * thread-safe, but are not for an evacuation. */
void free_lists_sweep(RegionId id);
void free_lists_drop(RegionId id); /* Before a region that may have holes listed is freed or evacuated. */
void free_lists_clear(void);
size_t free_lists_bytes(void);

/* One worker's way through the holes. Zero-filled memory is one that has not begun. */
typedef struct {
    RegionId region;
    uint32_t misses; /* The requests since the last one that was met. */
} HoleCursor;

/* Takes a hole of at least *bytes, and says how big it is. NULL if the next few are too small. */
char *free_lists_take(HoleCursor *cursor, size_t *bytes);
void free_lists_put_back(HoleCursor *cursor, char *start, size_t bytes); /* The rest of the latest hole. */
void free_lists_leave(HoleCursor *cursor);                               /* At the end of an evacuation. */
