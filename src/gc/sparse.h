/* Which old regions are worth emptying after a concurrent marking. */
#pragma once

#include "heap/regions.h"

typedef VECTOR(RegionId) RegionIds;

static inline size_t garbage_in(RegionId id) { return regions[id].top - regions[id].live; }

/* Lists the emptiest of the marked regions that have under `live_percent` live, until they have `most` garbage. The
 * emptiest comes last. If they have no more than -XX:G1HeapWastePercent of the generation, it lists none. */
void sparse_regions_choose(RegionIds *chosen, size_t live_percent, size_t most);
