/* The part of reference counting that is done in a pause. It promotes every live young object, and finds which counts
 * have changed since the last pause. Afterwards the count of each old object, with the changes in the backlog, is the
 * number of:
 *
 * - slots of old objects that refer to it, dead ones included until they are freed. A Reference's referent counts, so
 *   only a trace clears it.
 * - threads whose stacks refer to it. Each thread keeps a list of what it has been counted for.
 *
 * An object that any other root refers to has its count stuck, so those roots need no barrier. A trace frees objects
 * without reading them, so the counts of what they referred to stay too high until the next full collection. */
#pragma once

#include "gc/evacuate.h"
#include "model/object.h"

Evacuation census_evacuate(const EvacuationPlan *plan);
void census_discard(void);        /* Before a full collection. */
void census_recount(int workers); /* After one. */

bool census_is_exact(void); /* Else some counts may be too high. */
void census_cycle_begins(void);
void census_cycle_ends(void);
/* Weak roots no longer make counts stick. The caller has to clear them in the pause that frees their objects. */
void census_ignore_weak_roots(void);
bool census_ignores_weak_roots(void);

/* Arms the reference slots of an object that has been copied, once the rest of its region's table is clear. */
void census_arm(Object *object);
