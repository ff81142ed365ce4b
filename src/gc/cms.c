/* -XX:+UseConcMarkSweepGC: parallel minor pauses, and an old generation that is marked and swept concurrently and
 * never moves, until promotion finds no room and it must be compacted. */
#include "base/flags.h"
#include "gc/collector.h"
#include "gc/cycle.h"
#include "gc/free_lists.h"
#include "gc/pause.h"
#include "gc/sizing.h"

static const char *collect_young(GcCause cause) {
    const char *objection = sizing_objection_to_minor(free_lists_bytes());
    if (objection) return objection;
    size_t threshold = sizing_max_bytes(POOL_OLD) / 100 * (size_t)flags.CMSInitiatingOccupancyFraction;
    bool starts_cycle = cycle_is_due(cause, threshold, !flags.UseCMSInitiatingOccupancyOnly);
    EvacuationPlan plan = pause_plan_minor();
    return pause_minor(cause, &plan, starts_cycle).has_failed ? "a promotion failed" : NULL;
}

/* The sweep finds the old holes again, merged with their dead neighbours. */
static bool begin_sweep(void) {
    free_lists_clear();
    return false;
}

static const Sweeper sweeper = {
    .phase = "Sweep",
    .begin = begin_sweep,
    .sweep = free_lists_sweep,
    .forget = free_lists_clear,
    .reclaimable_bytes = free_lists_bytes,
    .counts_as_full = true,
};

const Collector cms_collector = {
    .name = "Concurrent Mark Sweep",
    .pool_names = {"Par Eden Space", "Par Survivor Space", "CMS Old Gen"},
    .kind_names = {"ParNew", "ConcurrentMarkSweep"},
    .has_parallel_minor = true,
    .has_parallel_full = true,
    .collect_young = collect_young,
    .sweeper = &sweeper,
};
