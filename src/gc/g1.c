/* -XX:+UseG1GC: parallel minor pauses sized to a goal, and an old generation that is marked concurrently. The regions
 * with the most garbage then become candidates: the sweep builds their remembered sets, and each of the next minor
 * pauses evacuates as many of them as the goal leaves time for. */
#include "base/flags.h"
#include "gc/collector.h"
#include "gc/cycle.h"
#include "gc/pause.h"
#include "gc/remember.h"
#include "gc/sizing.h"
#include "heap/roots.h"

#include <stdlib.h>

#define LEAST_OLD_SHARE 0.25 /* Of the goal, however long the young part takes. */
#define CARD_WORK 128        /* Scanning a card takes about as long as copying this many bytes. */
#define RECENT_WEIGHT 0.3

static VECTOR(RegionId) candidates; /* The emptiest last. */
static bool are_remembered;
static size_t garbage_bytes;
static double nanos_per_work = 2, young_nanos;

static size_t garbage_in(RegionId id) { return regions[id].top - regions[id].live; }

static int by_garbage(const void *first, const void *second) {
    return (int)garbage_in(*(const RegionId *)first) - (int)garbage_in(*(const RegionId *)second);
}

static void drop_candidates(void) {
    for (uint32_t i = 0; i < candidates.count; i++) region_untrack(candidates.items[i]);
    VECTOR_FREE(&candidates);
    are_remembered = false;
    garbage_bytes = 0;
}

static void choose_candidates(void) {
    FOR_EACH_REGION(id, REGION_MARKING) {
        size_t most_live = (size_t)regions[id].top * (size_t)flags.G1MixedGCLiveThresholdPercent / 100;
        if ((region_traits[id] & REGION_LARGE) || regions[id].live >= most_live) continue;
        VECTOR_PUSH(&candidates, id);
        garbage_bytes += garbage_in(id);
    }
    if (garbage_bytes <= heap.used[POOL_OLD] / 100 * (size_t)flags.G1HeapWastePercent) {
        drop_candidates();
        return;
    }
    qsort(candidates.items, candidates.count, sizeof(RegionId), by_garbage);
    for (uint32_t i = 0; i < candidates.count; i++) region_traits[candidates.items[i]] |= REGION_TRACKED;
    FOR_EACH_REGION(id, REGION_OLD) regions[id].needs_sweep = true;
    roots_watch_again();
}

static void finish_remembering(void) { are_remembered = true; }
static size_t reclaimable_bytes(void) { return garbage_bytes; }
static bool wants_pause(void) { return are_remembered && candidates.count; }

/* A candidate that is pinned, or has proved too popular to track, is left for the next cycle. */
static void add_old_regions(EvacuationPlan *plan) {
    static VECTOR(RegionId) chosen;
    chosen.count = 0;
    double goal = (double)flags.MaxGCPauseMillis * NANOS_PER_MILLI,
           left = MAX(goal - young_nanos, goal * LEAST_OLD_SHARE);
    size_t room = sizing_mixed_bytes();
    for (size_t copied = 0; candidates.count && left > 0 && copied < room;) {
        RegionId id = candidates.items[--candidates.count];
        garbage_bytes -= garbage_in(id);
        if (regions[id].pins) region_untrack(id);
        if (!(region_traits[id] & REGION_TRACKED)) continue;
        VECTOR_PUSH(&chosen, id);
        copied += regions[id].live;
        left -= nanos_per_work * (regions[id].live + (double)regions[id].remembered.count * CARD_WORK);
    }
    plan->old_regions = chosen.items;
    plan->old_region_count = chosen.count;
}

static void learn_from(const Evacuation *result, bool was_mixed) {
    size_t work = result->copied_bytes + result->dirty_cards * CARD_WORK;
    double nanos = (double)(result->busy_nanos - result->root_nanos);
    if (work > MB) nanos_per_work += RECENT_WEIGHT * (nanos / (double)work - nanos_per_work);
    if (!was_mixed) young_nanos += RECENT_WEIGHT * ((double)result->busy_nanos - young_nanos);
}

/* A failed evacuation turns its regions old, and the program goes on while Eden has room. */
static const char *collect_young(GcCause cause) {
    if (!collector_is_concurrent() && cause != GC_EXPLICIT) return serial_collect_young(cause);
    const char *objection = sizing_objection_to_minor(wants_pause() ? garbage_bytes : 0);
    if (objection) return objection;
    size_t threshold = flags_given.InitiatingHeapOccupancyPercent
                           ? flags.MaxHeapSize / 100 * (size_t)flags.InitiatingHeapOccupancyPercent
                           : SIZE_MAX;
    bool may_mix = wants_pause() && (cause == GC_ALLOCATION_FAILURE || cause == GC_STRESS || cause == GC_IDLE);
    bool starts_cycle = !may_mix && cycle_is_due(cause, threshold, true);
    EvacuationPlan plan = pause_plan_minor();
    if (may_mix) add_old_regions(&plan);
    if (starts_cycle) drop_candidates();
    Evacuation result = pause_minor(cause, &plan, starts_cycle);
    learn_from(&result, plan.old_region_count);
    return NULL;
}

static const Sweeper sweeper = {
    .phase = "Rebuild Remembered Sets",
    .begin = choose_candidates,
    .sweep = remember_region,
    .end = finish_remembering,
    .forget = drop_candidates,
    .reclaimable_bytes = reclaimable_bytes,
    .wants_pause = wants_pause,
};

#define G1                                                                                                             \
    .name = "G1", .pool_names = {"G1 Eden Space", "G1 Survivor Space", "G1 Old Gen"},                                  \
    .kind_names = {"G1 Young Generation", "G1 Old Generation"}, .has_parallel_minor = true, .has_parallel_full = true, \
    .reports_whole_heap = true, .collect_young = collect_young, .sweeper = &sweeper

const Collector g1_collector = {G1};
/* A small heap is compacted in a pause as short as a minor one, and that takes the least memory and work. */
const Collector default_collector = {G1, .concurrent_above = CHEAPLY_COMPACTED_BYTES};
