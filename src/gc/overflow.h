/* The objects that a trace has still to scan, and that its work stack was refused the memory for. They are kept as a
 * bit each, so however many there are, they take a 64th of the heap at most. Thread-safe, but for overflow_clear. */
#pragma once

#include "base/lock.h"
#include "heap/regions.h"

/* Zero-filled memory is an empty one. */
typedef struct {
    OverflowLock lock; /* Guards the mapping of `bits`. */
    uint64_t *bits;    /* See heap/bitmap.h. */
    bool is_used;
    int32_t region_count;
    bool has_bits[REGION_COUNT];
} Overflow;

bool overflow_add(Overflow *overflow, Ref ref); /* False if there are no addresses for the table. */
/* Takes out the objects of one region; `visit` may put them back. False if there was none. A worker that has added
 * objects calls this until it is false, before it looks for other work. */
bool overflow_take(Overflow *overflow, void (*visit)(void *context, Object *object), void *context);
void overflow_clear(Overflow *overflow); /* And gives its pages back. */
