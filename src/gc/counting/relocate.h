/* Empties sparse old regions, a few in each pause. A cycle chooses them and builds their remembered sets.
 *
 * This runs right after a census, when nothing is young and the log is empty. It moves every object of a region,
 * reachable or not, together with its count, so no count changes. */
#pragma once

#include "base/base.h"

void relocate_choose(size_t live_percent); /* For the Sweeper's `plan`: see gc/sparse.h. */
bool relocate_track(void);                 /* For its `begin`. */
void relocate_allow(void);                 /* Their remembered sets are complete. */
void relocate_forget(void);
bool relocate_has_candidates(void);
/* Moves as much as should take `nanos`, but at least one region. */
void relocate_some(int64_t nanos);
