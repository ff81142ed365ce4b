/* -XX:+UseSerialGC: copying for the young generation and compaction for the whole heap, on the thread that needs them.
 */
#include "gc/collector.h"
#include "gc/pause.h"
#include "gc/sizing.h"

const char *serial_collect_young(GcCause cause) {
    if (heap.used[POOL_OLD] >= heap.budget[POOL_OLD]) return "the old generation has reached its budget";
    const char *objection = sizing_objection_to_minor(0);
    if (objection) return objection;
    EvacuationPlan plan = pause_plan_minor();
    return pause_minor(cause, &plan, false).has_failed ? "a promotion failed" : NULL;
}

const Collector serial_collector = {
    .name = "Serial",
    .pool_names = {"Eden Space", "Survivor Space", "Tenured Gen"},
    .kind_names = {"Copy", "MarkSweepCompact"},
    .collect_young = serial_collect_young,
};
