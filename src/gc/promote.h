/* Where an evacuation puts its copies. Each worker has two promotion-local allocation buffers (PLABs), one cut from
 * a survivor region and one from an old region, so most copies only advance a private pointer. */
#pragma once

#include "heap/regions.h"

typedef struct {
    char *top, *end;
    RegionId region; /* The region that this PLAB is refilled from until it is full. */
    bool is_hole;    /* From a free list, so that other workers may be copying next to it. */
} CopyBuffer;

/* Gives the buffer room for `bytes` if the pool's limit allows. Thread-safe. */
bool buffer_refill(CopyBuffer *buffer, Pool pool, size_t bytes, size_t limit);
void buffer_return_rest(CopyBuffer *buffer, Pool pool);
