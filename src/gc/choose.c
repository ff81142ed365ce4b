/* Start-up: which collector, with how many workers, on how big a heap. */
#include "base/flags.h"
#include "gc/collector.h"
#include "gc/pacing.h"
#include "gc/references.h"
#include "gc/sizing.h"
#include "gc/usage.h"
#include "gc/workers.h"
#include "model/hooks.h"

#include <stdio.h>

#define DEFAULT_GOAL_MILLIS 5 /* A user who names G1 gets HotSpot's goal. */
#define SHORTEST_GOAL_MILLIS 1
#define ONE_WORKER_EACH_UP_TO 8 /* Processors. Past these, five for every eight, as in HotSpot. */

const Collector *collector;

static const Collector *choose_collector(void) {
    bool is_parallel = flags.UseParallelGC, has_parnew = flags.UseParNewGC || flags.UseConcMarkSweepGC;
    if (flags.UseSerialGC + is_parallel + has_parnew + flags.UseG1GC + flags.UseRefCountGC > 1) return NULL;
    if (flags.UseRefCountGC) {
        if (!flags_given.MaxGCPauseMillis) flags.MaxGCPauseMillis = DEFAULT_GOAL_MILLIS;
        return &refcount_collector;
    }
    if (flags.UseG1GC) return &g1_collector;
    if (is_parallel) return &parallel_collector;
    if (has_parnew) {
        flags.UseParNewGC = true;
        return flags.UseConcMarkSweepGC ? &cms_collector : &parnew_collector;
    }
    if (flags.UseSerialGC || flags_given.UseG1GC) {
        flags.UseSerialGC = true;
        return &serial_collector;
    }
    flags.UseG1GC = true;
    if (flags.UseZGC || flags.UseShenandoahGC) {
        if (!flags_given.MaxGCPauseMillis) flags.MaxGCPauseMillis = SHORTEST_GOAL_MILLIS;
        return &shortest_pause_collector;
    }
    if (!flags_given.MaxGCPauseMillis) flags.MaxGCPauseMillis = DEFAULT_GOAL_MILLIS;
    return &default_collector;
}

static void disown(bool *is_asked_for, const char *name) {
    if (*is_asked_for && flags.PrintWarnings)
        fprintf(console_errors(), "Tenure warning: -XX:+%s: Tenure has no such collector, and %s\n", name,
                collector == &shortest_pause_collector ? "uses its own with the shortest pauses"
                                                       : "uses the other one that is named");
    *is_asked_for = false;
}

static void choose_workers(void) {
    if (!collector->has_parallel_minor) return;
    if (!flags.ParallelGCThreads) {
        int processors = active_processor_count(), beyond = MAX(processors - ONE_WORKER_EACH_UP_TO, 0);
        flags.ParallelGCThreads = processors - beyond + beyond * 5 / 8;
    }
    flags.ParallelGCThreads = MIN(flags.ParallelGCThreads, MOST_WORKERS);
    if (collector->sweeper)
        flags.ConcGCThreads = MIN(flags.ConcGCThreads ?: MAX((flags.ParallelGCThreads + 2) / 4, 1), MOST_WORKERS);
}

const char *gc_choose(void) {
    collector = choose_collector();
    if (!collector) return "Multiple garbage collectors selected";
    disown(&flags.UseZGC, "UseZGC");
    disown(&flags.UseShenandoahGC, "UseShenandoahGC");
    choose_workers();
    if (collector->is_frugal) sizing_be_frugal();
    barrier_has_satb = collector->sweeper != NULL;
    barrier_logs_fields = flags.UseRefCountGC;
    barrier_marks_cards = !barrier_logs_fields;
    return NULL;
}

const char *gc_size_heap(void) {
    return sizing_initialize(flags.UseG1GC || flags.UseRefCountGC || flags_given.MaxGCPauseMillis);
}

const char *gc_reserve_heap(size_t bytes) {
    if (!regions_reserve(bytes) || (flags.AlwaysPreTouch && !regions_touch(flags.InitialHeapSize)))
        return "Could not reserve enough space for object heap: the process has no free range of that size, or the "
               "kernel "
               "refused it (see ulimit -v and -d, and -XX:HeapBaseMinAddress)";
    usage_initialize();
    hooks.collect = collect_and_allocate;
    hooks.pace = pacing_slow_down;
    hooks.settle_reference = references_settle;
    EMIT(HEAP_CREATED, .created = {collector->name, flags.MaxHeapSize, (heap.limit - heap.first) * REGION_BYTES});
    return NULL;
}
