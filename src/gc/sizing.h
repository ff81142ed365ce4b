/* How big the generations are. What the user has set is obeyed; the rest follows the live data. At a safepoint. */
#pragma once

#include "gc/evacuate.h"

/* Derives the limits from the flags, and writes them back. Returns NULL, or why it cannot. */
const char *sizing_initialize(void);

size_t sizing_initial_bytes(Pool pool);
size_t sizing_max_bytes(Pool pool);
unsigned sizing_tenuring_threshold(void);

/* The promotion guarantee. NULL if a minor collection may go ahead, else why not. */
const char *sizing_objection_to_minor(size_t usable_old_bytes);

void sizing_after_minor(const Evacuation *evacuation, int64_t pause_nanos);
/* After the old generation has been collected, which took `nanos` of work. */
void sizing_after_old(size_t live_bytes, int64_t nanos);
/* Raises the old generation's budget so that it can take `bytes` more, if it may. */
void sizing_make_old_room(size_t bytes);
void sizing_after_idleness(void);
