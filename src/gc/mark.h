/* Marking: sets the bit in heap.marks of each reachable object in the regions that have REGION_MARKING, and finds
 * which lifetimes are reached. Objects of other regions, and those whose bit is set already, are not traced. */
#pragma once

#include "model/thread.h"

/* At a safepoint, once the caller has chosen the regions: queues the roots. */
void mark_begin(bool clears_soft);
/* Traces all that is queued, and what the SATB barrier has handed over. Unless `yielder` is NULL, it stops early,
 * returning false, when that thread is asked to poll. */
bool mark_trace(int workers, const Thread *yielder);
/* At a safepoint: does some of that, until os_nanos() reaches `deadline`. */
void mark_trace_until(int workers, int64_t deadline);
/* At a safepoint, if threads have run since mark_begin. */
void mark_roots_again(void);
/* At a safepoint, with all traced: processes references, unloads classes, and sets each small region's `live`. */
void mark_end(void);
void mark_abandon(void);
