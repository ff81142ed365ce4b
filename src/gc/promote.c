#include "gc/promote.h"

#include "gc/mark.h"

#define BUFFER_BYTES (32 * KB)

static void close_hole(CopyBuffer *buffer) {
    RefRange filled = {ref_encode((Object *)buffer->hole), ref_encode((Object *)buffer->top)};
    RegionId id = region_of(filled.first);
    /* Under SATB an object that is newer than the marking is live, so it is born marked. */
    if (region_traits[id] & REGION_MARKING) mark_born(buffer->hole, (size_t)(buffer->top - buffer->hole));
    if (barrier_logs_fields && filled.first != filled.end) VECTOR_PUSH(&regions[id].counted.filled_holes, filled);
    free_lists_put_back(&buffer->holes, buffer->top, (size_t)(buffer->end - buffer->top));
    buffer->hole = NULL;
}

static void return_rest(CopyBuffer *buffer, Pool pool) {
    size_t rest = (size_t)(buffer->end - buffer->top);
    if (buffer->hole) {
        close_hole(buffer);
    } else if (rest) {
        regions[buffer->region].top -= rest;
        pool_refund(pool, rest);
    }
    buffer->end = buffer->top;
}

void buffer_retire(CopyBuffer *buffer, Pool pool) {
    return_rest(buffer, pool);
    free_lists_leave(&buffer->holes);
}

void buffer_close(CopyBuffer *buffer) {
    if (buffer->region) regions[buffer->region].is_promotion_target = false;
    buffer->region = 0;
}

static bool refill_from_hole(CopyBuffer *buffer, size_t bytes) {
    if (buffer->hole) return_rest(buffer, POOL_OLD);
    char *hole = TRY(free_lists_take(&buffer->holes, &bytes));
    return_rest(buffer, POOL_OLD);
    buffer->top = buffer->hole = hole;
    buffer->end = hole + bytes;
    return true;
}

bool buffer_refill(CopyBuffer *buffer, Pool pool, size_t bytes, size_t limit) {
    if (pool == POOL_OLD && refill_from_hole(buffer, bytes)) return true;
    if (LOAD_HINT(heap.used[pool]) + bytes > limit + (size_t)(buffer->end - buffer->top)) return false;
    return_rest(buffer, pool);
    if (!buffer->region || regions[buffer->region].top + bytes > REGION_BYTES) {
        RegionId id = TRY(region_take(pool == POOL_OLD ? REGION_OLD : REGION_YOUNG));
        buffer_close(buffer);
        buffer->region = id;
        regions[id].is_promotion_target = true;
    }
    Region *region = &regions[buffer->region];
    /* While holes are left, the next object tries them again. */
    size_t wanted = buffer->holes.region ? bytes : MAX(bytes, BUFFER_BYTES);
    size_t granted = TRY(pool_charge(pool, bytes, MIN(wanted, REGION_BYTES - region->top), limit));
    buffer->top = region_start(buffer->region) + region->top;
    buffer->end = buffer->top + granted;
    region->top += granted;
    return true;
}
