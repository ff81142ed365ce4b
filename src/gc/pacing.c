#include "gc/pacing.h"

#include "gc/mark.h"
#include "heap/regions.h"
#include "thread/safepoint.h"

#define FREE_SHARE 0.25        /* Of the runway, which the program may use before anything is marked. */
#define FULL_BRAKE_SHARE 0.25  /* Of the runway. A program that is so far ahead gets the next figure. */
#define BRAKE_NANOS_PER_BYTE 8 /* That leaves a thread about 120 MB a second. */
#define TOUCH_NANOS_PER_BYTE 2 /* Where that is slow. */
#define SHORTEST_NAP_NANOS 100000
#define LONGEST_NAP_NANOS 2000000

static double work, runway, promoted;
static double survival; /* The share of Eden that the latest pause promoted. */
static size_t pretenured_at_start;

void pacing_begin(size_t work_bytes, size_t runway_bytes) {
    work = (double)MAX(work_bytes, 1);
    runway = (double)MAX(runway_bytes, 1);
    promoted = 0;
    pretenured_at_start = heap.pretenured_bytes;
}

void pacing_after_minor(size_t eden_bytes, size_t promoted_bytes) {
    promoted += (double)promoted_bytes;
    survival = MIN((double)promoted_bytes / (double)MAX(eden_bytes, 1), 1);
}

/* As a share of the runway. What Eden is likely to add counts already, so that it rises evenly between pauses. */
static double lead(size_t marked_bytes) {
    double taken = promoted + survival * (double)LOAD_HINT(heap.used[POOL_EDEN]) +
                   (double)(LOAD_HINT(heap.pretenured_bytes) - pretenured_at_start);
    return taken / runway - FREE_SHARE - (1 - FREE_SHARE) * MIN((double)marked_bytes / work, 1);
}

bool pacing_is_behind(void) { return barrier_is_marking() && !heap.has_final_marks && lead(mark_found_bytes()) > 0; }

int64_t pacing_nap_nanos(size_t bytes, size_t marked_bytes) {
    double nanos = MAX(lead(marked_bytes), 0) / FULL_BRAKE_SHARE * BRAKE_NANOS_PER_BYTE * (double)bytes;
    return (int64_t)MIN(nanos, LONGEST_NAP_NANOS);
}

void pacing_slow_down(Thread *t, size_t bytes) {
    static __thread int64_t owed_nanos;
    if (barrier_is_marking())
        owed_nanos += pacing_nap_nanos(bytes, heap.has_final_marks ? SIZE_MAX : mark_found_bytes());
    if (regions_readying_lags()) owed_nanos += (int64_t)(survival * (double)bytes * TOUCH_NANOS_PER_BYTE);
    if (owed_nanos < SHORTEST_NAP_NANOS) return;
    safe_region_enter(t);
    os_futex_wait(&(uint32_t){0}, 0, MIN(owed_nanos, LONGEST_NAP_NANOS));
    safe_region_leave(t);
    owed_nanos = 0;
}
