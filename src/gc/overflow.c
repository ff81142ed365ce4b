#include "gc/overflow.h"

#include "heap/bitmap.h"

#include <string.h>

static uint64_t *map_bits(Overflow *overflow) {
    LOCK_SCOPE(&overflow->lock);
    if (!overflow->bits) STORE_RELEASE(overflow->bits, regions_map_table(sizeof(uint64_t)));
    return overflow->bits;
}

/* The bit is set before the region's flag, and the flag is cleared before the bits are read, so none is missed. */
bool overflow_add(Overflow *overflow, Ref ref) {
    uint64_t *bits = TRY(LOAD_ACQUIRE(overflow->bits) ?: map_bits(overflow));
    __atomic_fetch_or(&bits[ref / 64], bitmap_bit(ref), __ATOMIC_SEQ_CST);
    bool *has_bits = &overflow->has_bits[region_of(ref)];
    if (__atomic_load_n(has_bits, __ATOMIC_SEQ_CST)) return true;
    __atomic_add_fetch(&overflow->region_count, 1, __ATOMIC_SEQ_CST);
    if (__atomic_exchange_n(has_bits, true, __ATOMIC_SEQ_CST))
        __atomic_sub_fetch(&overflow->region_count, 1, __ATOMIC_SEQ_CST);
    STORE_ORDERED_BY(workers_run, overflow->is_used, true);
    return true;
}

static RegionId claim_region(Overflow *overflow) {
    for (RegionId id = heap.first; id < LOAD_ACQUIRE(heap.end); id++)
        if (LOAD_GUESS(overflow->has_bits[id]) && __atomic_exchange_n(&overflow->has_bits[id], false, __ATOMIC_SEQ_CST))
            return id;
    return 0;
}

bool overflow_take(Overflow *overflow, void (*visit)(void *context, Object *object), void *context) {
    if (LIKELY(!LOAD_HINT(overflow->region_count))) return false;
    RegionId id = TRY(claim_region(overflow));
    __atomic_sub_fetch(&overflow->region_count, 1, __ATOMIC_SEQ_CST);
    for (size_t card = region_first_card(id); card < region_first_card(id + 1); card++) {
        if (!__atomic_load_n(&overflow->bits[card], __ATOMIC_SEQ_CST)) continue;
        for (uint64_t bits = __atomic_exchange_n(&overflow->bits[card], 0, __ATOMIC_SEQ_CST); bits; bits &= bits - 1)
            visit(context, bitmap_lowest(card, bits));
    }
    return true;
}

void overflow_clear(Overflow *overflow) {
    if (!overflow->is_used) return;
    regions_clear_table(overflow->bits, sizeof(uint64_t));
    memset(&overflow->has_bits[heap.first], false, heap.end - heap.first);
    overflow->region_count = 0;
    overflow->is_used = false;
}
