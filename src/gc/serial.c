/* -XX:+UseSerialGC: copying for the young generation and compaction for the whole heap, on the thread that needs them.
 */
#include "gc/collector.h"
#include "gc/sizing.h"

static const char *collect_young(GcCause cause) {
    size_t used = heap.used[POOL_OLD], most = sizing_max_bytes(POOL_OLD);
    if (used >= heap.budget[POOL_OLD]) return "the old generation has reached its budget";
    const char *objection = sizing_objection_to_minor(most - MIN(used, most));
    if (objection) return objection;
    EvacuationPlan plan = pause_plan_minor();
    return pause_minor(cause, &plan).has_failed ? "a promotion failed" : NULL;
}

const Collector serial_collector = {
    .name = "Serial",
    .pool_names = {"Eden Space", "Survivor Space", "Tenured Gen"},
    .kind_names = {"Copy", "MarkSweepCompact"},
    .collect_young = collect_young,
};
