/* What tools ask of reference counting. */
#include "gc/counting/census.h"
#include "gc/counting/counts.h"
#include "gc/counting/space.h"

bool gc_counts_references(void) { return barrier_logs_fields; }
GcReclaimed gc_reclaimed(void) { return space_reclaimed(); }
void gc_count_in_pauses(void) { census_ignore_weak_roots(); }

int gc_reference_count(const Object *object) {
    Ref ref = ref_encode(object);
    return regions[region_of(ref)].counted.top ? (int)count_of(ref) : -1;
}
