#include "gc/promote.h"

#include "gc/free_lists.h"
#include "heap/bitmap.h"

#define BUFFER_BYTES (32 * KB)

static size_t charge(Pool pool, size_t least, size_t most, size_t limit) {
    for (;;) {
        size_t used = LOAD_RELAXED(heap.used[pool]);
        if (used + least > limit) return 0;
        size_t bytes = MIN(most, (limit - used) & ~(OBJECT_ALIGNMENT - 1));
        if (COMPARE_AND_SET(heap.used[pool], used, used + bytes)) return bytes;
    }
}

static void refund(Pool pool, size_t bytes) { __atomic_sub_fetch(&heap.used[pool], bytes, __ATOMIC_RELAXED); }

bool pool_charge(Pool pool, size_t bytes, size_t limit) { return charge(pool, bytes, bytes, limit); }

void buffer_return_rest(CopyBuffer *buffer, Pool pool) {
    size_t rest = (size_t)(buffer->end - buffer->top);
    if (buffer->is_hole) {
        free_lists_add(buffer->top, rest);
    } else if (rest) {
        regions[buffer->region].top -= rest;
        refund(pool, rest);
    }
    buffer->end = buffer->top;
}

static bool refill_from_hole(CopyBuffer *buffer, size_t bytes) {
    char *hole = TRY(free_lists_take(&bytes));
    /* The hole lies among the objects of a snapshot, and what is put there is newer, so it is born marked. */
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
    size_t granted = TRY(charge(pool, bytes, MIN(MAX(bytes, BUFFER_BYTES), REGION_BYTES - region->top), limit));
    buffer->top = region_start(buffer->region) + region->top;
    buffer->end = buffer->top + granted;
    buffer->is_hole = false;
    region->top += granted;
    return true;
}
