#include "gc/promote.h"

#include "gc/free_lists.h"
#include "heap/bitmap.h"

#define BUFFER_BYTES (32 * KB)

void buffer_return_rest(CopyBuffer *buffer, Pool pool) {
    size_t rest = (size_t)(buffer->end - buffer->top);
    if (buffer->is_hole) {
        free_lists_add(buffer->top, rest);
    } else if (rest) {
        regions[buffer->region].top -= rest;
        pool_refund(pool, rest);
    }
    buffer->end = buffer->top;
}

static bool refill_from_hole(CopyBuffer *buffer, size_t bytes) {
    char *hole = TRY(free_lists_take(&bytes));
    /* The hole is in a region that is being marked. Under SATB a newer object is live, so it is born marked. */
    if (region_traits[region_at(hole)] & REGION_MARKING)
        bitmap_set_range_shared(heap.marks, ref_encode((Object *)hole), bytes / OBJECT_ALIGNMENT);
    buffer_return_rest(buffer, POOL_OLD);
    *buffer = (CopyBuffer){hole, hole + bytes, buffer->region, .is_hole = true};
    return true;
}

bool buffer_refill(CopyBuffer *buffer, Pool pool, size_t bytes, size_t limit) {
    if (pool == POOL_OLD && refill_from_hole(buffer, bytes)) return true;
    if (LOAD_RELAXED(heap.used[pool]) + bytes > limit + (size_t)(buffer->end - buffer->top)) return false;
    buffer_return_rest(buffer, pool);
    if (!buffer->region || regions[buffer->region].top + bytes > REGION_BYTES) {
        RegionId id = TRY(region_take(pool == POOL_OLD ? REGION_OLD : REGION_YOUNG));
        buffer->region = id;
    }
    Region *region = &regions[buffer->region];
    size_t granted = TRY(pool_charge(pool, bytes, MIN(MAX(bytes, BUFFER_BYTES), REGION_BYTES - region->top), limit));
    buffer->top = region_start(buffer->region) + region->top;
    buffer->end = buffer->top + granted;
    buffer->is_hole = false;
    region->top += granted;
    return true;
}
