/* Where an evacuation puts its copies: buffers that each worker cuts from survivor and old regions. */
#pragma once

#include "heap/regions.h"

typedef struct {
    char *top, *end;
    RegionId region; /* Its own, which it cuts from until that is full. */
    bool is_hole;    /* From a free list, so that other workers may be copying next to it. */
} CopyBuffer;

/* Gives the buffer room for `bytes` if the pool's limit allows. Thread-safe. */
bool buffer_refill(CopyBuffer *buffer, Pool pool, size_t bytes, size_t limit);
void buffer_return_rest(CopyBuffer *buffer, Pool pool);
