/* -XX:+UseRefCountGC, after LXR (Zhao, Blackburn and McKinley, 2022). Each pause promotes the live young objects, and
 * takes a census of the references that have changed. The counts are then updated while the program runs, which frees
 * most old objects. A concurrent cycle is needed only once garbage has piled up that counting cannot free, or once the
 * holes are too small to be used. */
#include "base/flags.h"
#include "gc/collector.h"
#include "gc/counting/backlog.h"
#include "gc/counting/census.h"
#include "gc/counting/counts.h"
#include "gc/counting/relocate.h"
#include "gc/counting/space.h"
#include "gc/cycle.h"
#include "gc/free_lists.h"
#include "gc/pause.h"
#include "gc/sizing.h"
#include "heap/allocate.h"
#include "heap/field_log.h"
#include "heap/roots.h"

#define SMALL_BATCH_PACKETS 4    /* So few changes take less time than waking another thread, */
#define SMALL_BATCH_NANOS 200000 /* unless much dies of them. */
#define SLICE_NANOS (4 * NANOS_PER_MILLI)
#define RELOCATION_SHARE 0.25 /* Of the goal. */
#define SPARSE_PERCENT 25
#define LEAST_LOG_BYTES (2 * MB)
#define WORTH_DEFRAGMENTING_BYTES (16 * MB)

static bool has_work;
static bool wants_dense_heap; /* From the cycle that is under way. */

/* What the latest trace has left. */
static struct {
    size_t occupancy, used_bytes, reclaimed_bytes;
    size_t headroom; /* 0 until the budget that follows from it has been seen. */
    bool was_futile;
} traced;

static size_t occupancy(void) { return heap.used[POOL_OLD] - space_dead_bytes(); }

/* Space is recycled between slices too, or a long backlog would make the heap grow. */
static bool work_until(int workers, Until until) {
    while (has_work) {
        bool is_done =
            backlog_apply(workers, (Until){until.yielder, MIN(until.deadline_nanos, os_nanos() + SLICE_NANOS)});
        TRY(!until_has_come(until) && space_recycle(until));
        has_work = !is_done;
    }
    return true;
}

static bool catch_up(int workers, const Thread *yielder) { return work_until(workers, (Until){yielder, INT64_MAX}); }

static void clear_if_freed(UNUSED RefVisitor *self, Ref *slot) {
    if (!count_of(*slot)) *slot = 0;
}

/* A pause that finds the last batch unfinished spends as long again on the backlog, which slows the program evenly. */
static void start_work(int workers, bool was_behind, int64_t start_nanos) {
    has_work = true;
    int64_t now = os_nanos();
    if (census_ignores_weak_roots() || !cycle_has_driver())
        work_until(workers, UNTIL_DONE);
    else if (was_behind)
        work_until(workers, (Until){NULL, now + MIN(now - start_nanos, (int64_t)sizing_goal_nanos() / 2)});
    else if (backlog_packets() <= SMALL_BATCH_PACKETS)
        work_until(1, (Until){NULL, now + SMALL_BATCH_NANOS});
    if (census_ignores_weak_roots() && !field_log.has_gaps)
        roots_visit_registered(ROOTS_WEAK, &(RefVisitor){clear_if_freed});
    if (has_work) cycle_wake();
}

/* Reading the log takes time in proportion to it, as copying does to Eden, which is sized to the goal. */
static void limit_log(void) {
    field_log.most_packets = (uint32_t)(MAX(heap.budget[POOL_EDEN], LEAST_LOG_BYTES) / sizeof(Packet));
}

/* The plan's old regions only say whether to relocate some, since that is done after the evacuation. */
static Evacuation evacuate_and_count(const EvacuationPlan *wanted) {
    int64_t start = os_nanos();
    bool was_behind = backlog_packets() > 0;
    EvacuationPlan plan = {wanted->workers, .old_limit = wanted->old_limit};
    heap_close_old();
    Evacuation result = census_evacuate(&plan);
    space_expect_promotion(result.promoted_bytes);
    if (wanted->old_region_count) relocate_some((int64_t)(sizing_goal_nanos() * RELOCATION_SHARE));
    start_work(plan.workers, was_behind, start);
    limit_log();
    return result;
}

static void note_trace(void) {
    size_t reclaimed = space_reclaimed().by_tracing, growth = occupancy() - MIN(traced.occupancy, occupancy());
    traced.was_futile = reclaimed - traced.reclaimed_bytes < growth / 8;
    traced.reclaimed_bytes = reclaimed;
    traced.occupancy = occupancy();
    traced.used_bytes = heap.used[POOL_OLD];
    traced.headroom = 0;
}

/* The occupancy at which to trace. It stays level while counting frees all that dies, however near the limit it is. */
static size_t trace_threshold(void) {
    traced.occupancy = MIN(traced.occupancy, occupancy());
    if (!traced.headroom)
        traced.headroom = MAX(heap.budget[POOL_OLD] - MIN(traced.occupancy, heap.budget[POOL_OLD]), 1);
    size_t most = sizing_max_bytes(POOL_OLD), room = most - MIN(traced.occupancy, most);
    return traced.occupancy + MIN(traced.was_futile ? 2 * traced.headroom : traced.headroom, room / 2);
}

/* The generation has taken new regions although much of it is dead. */
static bool is_fragmented(size_t threshold) {
    size_t used = heap.used[POOL_OLD];
    return space_dead_bytes() > MAX(used / 4, WORTH_DEFRAGMENTING_BYTES) && used > threshold &&
           used > traced.used_bytes + traced.used_bytes / 8;
}

static const char *objection_to_minor(void) {
    if (field_log.has_gaps) return "there was no memory to log the program's stores";
    if (!sizing_objection_to_minor(free_lists_bytes())) return NULL;
    has_work = true;
    work_until(pause_old_workers(), UNTIL_DONE);
    return sizing_objection_to_minor(free_lists_bytes());
}

static const char *collect_young(GcCause cause) {
    const char *objection = objection_to_minor();
    if (objection) return objection;
    bool may_relocate =
        relocate_has_candidates() && (gc_cause_is_routine(cause) || cause == GC_STRESS || cause == GC_IDLE);
    size_t threshold = MIN(trace_threshold(), cycle_initiating_bytes());
    bool should_defragment = is_fragmented(threshold);
    bool starts_cycle = !may_relocate && cycle_is_due(cause, should_defragment ? 0 : threshold, false);
    if (starts_cycle) {
        relocate_forget();
        wants_dense_heap = should_defragment || cause == GC_IDLE || cause == GC_STRESS;
    }
    EvacuationPlan plan = pause_plan_minor();
    plan.tenuring_threshold = 0;
    plan.old_region_count = may_relocate && !backlog_packets();
    pause_minor(cause, &plan, starts_cycle);
    return NULL;
}

static void start_cycle(void) {
    backlog_marking_begins();
    census_cycle_begins();
}

static void before_remark(void) { backlog_marking_ends(pause_old_workers()); }

static void plan_relocation(void) {
    relocate_choose(wants_dense_heap ? (size_t)flags.G1MixedGCLiveThresholdPercent : SPARSE_PERCENT);
}

static bool begin_sweep(void) {
    space_marking_ends();
    return relocate_track();
}

/* Its holes may be listed at once, as the next promotion may need them. */
static void note_swept(UNUSED RegionId id) { STORE_ORDERED_BY(workers_run, has_work, true); }

static void end_cycle(void) {
    backlog_cycle_ends();
    census_cycle_ends();
    relocate_allow();
    note_trace();
}

static void forget(void) {
    census_discard();
    relocate_forget();
    free_lists_clear();
}

static void recount(size_t old_live_bytes) {
    space_start_afresh(old_live_bytes);
    census_recount(pause_old_workers());
    note_trace();
    limit_log();
}

static const Sweeper sweeper = {
    .phase = "Sweep",
    .start = start_cycle,
    .before_remark = before_remark,
    .catch_up = catch_up,
    .plan = plan_relocation,
    .begin = begin_sweep,
    .sweep = note_swept,
    .end = end_cycle,
    .forget = forget,
    .reclaimable_bytes = space_dead_bytes,
    .wants_pause = relocate_has_candidates,
};

const Collector refcount_collector = {
    .name = "Reference Counting",
    .pool_names = {"RC Eden Space", "RC Survivor Space", "RC Old Gen"},
    .kind_names = {"RC Young Generation", "RC Old Generation"},
    .has_parallel_minor = true,
    .has_parallel_full = true,
    .reports_whole_heap = true,
    .collect_young = collect_young,
    .evacuate = evacuate_and_count,
    .after_compaction = recount,
    .sweeper = &sweeper,
};
