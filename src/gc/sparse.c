#include "gc/sparse.h"

#include "base/flags.h"

#define GARBAGE_LEVELS 64

static size_t tolerated_waste(void) { return LOAD_HINT(heap.used[POOL_OLD]) / 100 * (size_t)flags.G1HeapWastePercent; }

static size_t garbage_level(RegionId id) { return garbage_in(id) * (GARBAGE_LEVELS - 1) / REGION_BYTES; }

static bool is_sparse(RegionId id, size_t live_percent) {
    return !(region_traits[id] & REGION_LARGE) && regions[id].live &&
           regions[id].live < (size_t)regions[id].top * live_percent / 100;
}

/* A counting sort puts them in order. */
void sparse_regions_choose(RegionIds *chosen, size_t live_percent, size_t most) {
    uint32_t places[GARBAGE_LEVELS] = {0};
    size_t garbage[GARBAGE_LEVELS] = {0}, total = 0, lowest = GARBAGE_LEVELS;
    FOR_EACH_REGION(id, REGION_MARKING) {
        if (!is_sparse(id, live_percent)) continue;
        places[garbage_level(id)]++;
        garbage[garbage_level(id)] += garbage_in(id);
    }
    while (lowest > 0 && total < most) total += garbage[--lowest];
    if (total <= tolerated_waste()) return;
    for (size_t level = lowest; level < GARBAGE_LEVELS; level++) {
        uint32_t count = places[level];
        places[level] = chosen->count;
        while (count-- > 0) VECTOR_PUSH(chosen, 0);
    }
    FOR_EACH_REGION(id, REGION_MARKING) {
        if (is_sparse(id, live_percent) && garbage_level(id) >= lowest) chosen->items[places[garbage_level(id)]++] = id;
    }
}
