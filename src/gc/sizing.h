/* How big the generations are. What the user has set is obeyed; the rest follows the live data. At a safepoint. */
#pragma once

#include "gc/evacuate.h"

/* Derives the limits from the flags, and writes them back. Returns NULL, or why it cannot. */
const char *sizing_initialize(bool has_pause_goal);

size_t sizing_most_derived_bytes(void); /* The bound of a heap whose size follows from that of the memory. */

void sizing_be_frugal(void); /* Trades concurrent work for memory: see Collector.is_frugal. */
bool sizing_prefers_compaction(void);
double sizing_goal_nanos(void);
/* How much the old generation may take in during a marking that starts at this occupancy. */
size_t sizing_runway(size_t occupancy);

/* What the memory limit leaves for the heap. It lowers heap.capacity for as long as it is below -Xmx. */
void sizing_set_ceiling(size_t bytes);
size_t sizing_unlimited_capacity(void);
void sizing_raise_maximum(size_t bytes); /* As if -Xmx had been that large. The old generation gets the difference. */

size_t sizing_least_bytes(Pool pool); /* Below which its budget never falls. */
size_t sizing_initial_bytes(Pool pool);
size_t sizing_max_bytes(Pool pool);
unsigned sizing_tenuring_threshold(void);
size_t sizing_survivor_limit(void); /* For the next minor pause, if that is not the budget; else 0. */

/* The promotion guarantee. NULL if a minor collection may go ahead, else why not. `scattered_bytes` are free in
 * the old generation, but in pieces that may not fit. */
const char *sizing_objection_to_minor(size_t scattered_bytes);
size_t sizing_mixed_bytes(void); /* How much a pause may copy within the old generation. */

void sizing_after_minor(const Evacuation *evacuation, bool was_young_only);
/* After the old generation has been collected, which took `nanos`. `newer_bytes` have arrived meanwhile. */
size_t sizing_most_headroom(size_t live_bytes); /* Of the old generation's budget. */
void sizing_after_old(size_t live_bytes, size_t newer_bytes, int64_t nanos);
/* Raises the old generation's budget so that it can take `bytes` more, if it may. */
void sizing_make_old_room(size_t bytes);
/* The same, but notes that it is due for collection. */
void sizing_overrun_old(size_t bytes);
bool sizing_old_has_overrun(void);
void sizing_after_idleness(void);
