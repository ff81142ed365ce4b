/* Where an evacuation puts its copies. Each worker has two promotion-local allocation buffers (PLABs), one cut from
 * a survivor region and one from an old region or a hole, so most copies only advance a private pointer. No two workers
 * copy into the same region. */
#pragma once

#include "gc/free_lists.h"

typedef struct {
    char *top, *end;
    char *hole;      /* Its start, if it is a hole. */
    RegionId region; /* The region that this PLAB is refilled from until it is full. */
    HoleCursor holes;
} CopyBuffer;

/* Gives the buffer room for `bytes` if the pool's limit allows. Thread-safe. */
bool buffer_refill(CopyBuffer *buffer, Pool pool, size_t bytes, size_t limit);
void buffer_retire(CopyBuffer *buffer, Pool pool); /* At the end of an evacuation. It keeps its region. */
void buffer_close(CopyBuffer *buffer);             /* It gives that up too. */
