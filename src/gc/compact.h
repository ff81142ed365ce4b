/* The full collection: marks the whole heap and slides what lives together. Everything is old afterwards.
 * No small region may be tracked. */
#pragma once

#include "base/base.h"

typedef struct {
    int workers;
    bool clears_soft;
    bool is_thorough; /* If false, a region with little garbage stays as it is. */
} CompactionPlan;

size_t compact(const CompactionPlan *plan); /* Returns the bytes that were old already, and live. */
/* Right after a compaction: moves whole regions down, large objects included, so that the free ones form one run. */
void compact_regions(void);
