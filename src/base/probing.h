/* Open addressing with linear probing, for hash tables whose capacity is a power of two; `mask` is one less.
 *
 * A key lies at its "home", hash & mask, or at the first place after it that was empty, so a search ends at an empty
 * place and a table must never be full. base/table.h is the general table. The others exist because they pack an entry
 * into 2 to 8 bytes, in a way of their own. */
#pragma once

#include "base/base.h"

/* Visits the places where a key may be, until the body leaves the loop. */
#define FOR_EACH_PROBE(place, hash, mask) for (uint32_t place = (hash) & (mask);; place = (place + 1) & (mask))

/* A removal leaves a gap, which would end searches too early. So each later entry, up to the next empty place, moves
 * into the gap and leaves a new one, unless that would put it before its home. No tombstones are needed then. */
static inline bool probe_may_move_to_gap(uint32_t hash, uint32_t place, uint32_t gap, uint32_t mask) {
    return ((place - hash) & mask) >= ((place - gap) & mask);
}
