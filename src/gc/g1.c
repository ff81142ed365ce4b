/* -XX:+UseG1GC: parallel minor pauses sized to a goal, and an old generation that is marked concurrently. The regions
 * with the most garbage then become candidates: the sweep builds their remembered sets, and each of the next minor
 * pauses evacuates as many of them as the goal leaves time for.
 *
 * The default differs in what it does with scattered garbage. It promotes into the holes, as CMS does, and evacuates
 * only when there are more holes than it will soon fill. That saves the copying and the remembered sets. */
#include "base/flags.h"
#include "gc/collector.h"
#include "gc/cycle.h"
#include "gc/free_lists.h"
#include "gc/pause.h"
#include "gc/sizing.h"
#include "gc/sparse.h"

#define LEAST_OLD_SHARE 0.25 /* Of the goal, however long the young part takes. */
#define CARD_WORK 128        /* Scanning a card takes about as long as copying this many bytes. */
#define RECENT_WEIGHT 0.3
#define GOAL_SHARE 0.7 /* That a mixed pause aims at: pauses vary. */

static RegionIds candidates; /* The emptiest last. */
static bool are_remembered;
static size_t garbage_bytes; /* In the candidates, once they are remembered. */
static double nanos_per_work = 2, young_nanos;

static void drop_candidates(void) {
    for (uint32_t i = 0; i < candidates.count; i++) region_untrack(candidates.items[i]);
    VECTOR_FREE(&candidates);
    are_remembered = false;
    garbage_bytes = 0;
}

static void plan_for_all_garbage(void) {
    sparse_regions_choose(&candidates, (size_t)flags.G1MixedGCLiveThresholdPercent, SIZE_MAX);
}

/* Holes of up to half the live data will be filled before long, and so will the headroom of a small heap. */
static void plan_for_surplus(void) {
    size_t live = 0, scattered = 0;
    FOR_EACH_REGION(id, REGION_MARKING) {
        if (region_traits[id] & REGION_LARGE) continue;
        live += regions[id].live;
        scattered += regions[id].live ? garbage_in(id) : 0;
    }
    size_t soon_filled = MAX(live / 2, 2 * sizing_most_headroom(live));
    if (scattered > soon_filled)
        sparse_regions_choose(&candidates, (size_t)flags.G1MixedGCLiveThresholdPercent, scattered - soon_filled / 2);
}

/* The sweep finds the old holes again, merged with their dead neighbours. */
static bool begin_sweep(void) {
    free_lists_clear();
    for (uint32_t i = 0; i < candidates.count; i++) region_traits[candidates.items[i]] |= REGION_TRACKED;
    return candidates.count;
}

static void leave_holes(UNUSED RegionId id) {}

static void list_holes(RegionId id) {
    if (!(LOAD_WHOLE(region_traits[id]) & REGION_TRACKED)) free_lists_sweep(id);
}

static void finish_remembering(void) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < candidates.count; i++) {
        RegionId id = candidates.items[i];
        if (!(region_traits[id] & REGION_TRACKED)) continue;
        candidates.items[kept++] = id;
        garbage_bytes += garbage_in(id);
    }
    candidates.count = kept;
    are_remembered = true;
}

static void forget(void) {
    drop_candidates();
    free_lists_clear();
}

static size_t reclaimable_bytes(void) { return garbage_bytes + free_lists_bytes(); }
static bool wants_pause(void) { return are_remembered && candidates.count; }

/* A candidate that is pinned, or has proved too popular to track, is left for the next cycle. */
static void add_old_regions(EvacuationPlan *plan) {
    static VECTOR(RegionId) chosen;
    chosen.count = 0;
    double goal = sizing_goal_nanos() * GOAL_SHARE, left = MAX(goal - young_nanos, goal * LEAST_OLD_SHARE);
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
    if (!collector_is_concurrent() && cause != GC_EXPLICIT && !cycle_is_under_way()) return serial_collect_young(cause);
    const char *objection = sizing_objection_to_minor(reclaimable_bytes());
    if (objection) return objection;
    bool may_mix = wants_pause() && (gc_cause_is_routine(cause) || cause == GC_STRESS || cause == GC_IDLE);
    bool starts_cycle = !may_mix && cycle_is_due(cause, cycle_initiating_bytes(), true);
    EvacuationPlan plan = pause_plan_minor();
    if (may_mix) add_old_regions(&plan);
    if (starts_cycle) drop_candidates();
    Evacuation result = pause_minor(cause, &plan, starts_cycle);
    learn_from(&result, plan.old_region_count);
    return NULL;
}

#define SWEEPER                                                                                                \
    .begin = begin_sweep, .end = finish_remembering, .forget = forget, .reclaimable_bytes = reclaimable_bytes, \
    .wants_pause = wants_pause

static const Sweeper evacuating = {SWEEPER, .phase = "Rebuild Remembered Sets", .plan = plan_for_all_garbage,
                                   .sweep = leave_holes};
static const Sweeper filling = {SWEEPER, .phase = "Sweep", .plan = plan_for_surplus, .sweep = list_holes};

#define G1                                                                                                             \
    .name = "G1", .pool_names = {"G1 Eden Space", "G1 Survivor Space", "G1 Old Gen"},                                  \
    .kind_names = {"G1 Young Generation", "G1 Old Generation"}, .has_parallel_minor = true, .has_parallel_full = true, \
    .reports_whole_heap = true, .collect_young = collect_young

const Collector g1_collector = {G1, .sweeper = &evacuating};
const Collector default_collector = {G1, .sweeper = &filling, .is_frugal = true};
/* For those who ask for ZGC or Shenandoah. */
const Collector shortest_pause_collector = {G1, .sweeper = &filling};
