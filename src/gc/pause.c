#include "gc/pause.h"

#include "base/flags.h"
#include "gc/collector.h"
#include "gc/compact.h"
#include "gc/cycle.h"
#include "gc/mark.h"
#include "gc/pacing.h"
#include "gc/references.h"
#include "gc/sizing.h"
#include "gc/store_watch.h"
#include "gc/usage.h"
#include "gc/verify.h"
#include "heap/allocate.h"
#include "heap/field_log.h"
#include "thread/roster.h"
#include "thread/safepoint.h"

#include <string.h>
#include <time.h>

#define MINOR_BYTES_PER_WORKER MB /* With less to do, waking a worker costs more than it saves. */
#define LOPSIDED_PERCENT 75       /* Of the copying, done by one worker. */
#define MOST_LONE_MINORS 8
#define HELP_UP_TO 0.6       /* Of the goal. */
#define HELP_PER_MINOR 2     /* Times the length of the pause itself. */
#define LOGGED_GROUP_WORK 32 /* Reading its record takes about as long as copying this many bytes. */
#define OLD_BYTES_PER_WORKER (8 * MB)
#define TRIMMED_REGIONS 32 /* In one step. */
#define KEEP_NANOS (3LL * NANOS_PER_SECOND)

static uint32_t next_id;
static int64_t start_nanos;
static CollectionEnded report;
static size_t last_minor_work;
static size_t trimming_goal = SIZE_MAX; /* The bytes to stay resident, while more have yet to be given back. */
static int lone_minors;                 /* The next so many have one worker. */

static void begin(PauseKind kind, GcCause cause) {
    FOR_EACH_AWAKE (t) {
        tlab_retire(t);
        field_log_flush(t);
    }
    heap_close_eden();
    if (flags.VerifyHeap) verify_heap("before", pause_kind_name(kind));
    report = (CollectionEnded){.id = next_id++, .pause = kind, .cause = cause};
    for (Pool pool = 0; pool < POOL_COUNT; pool++) report.before[pool] = gc_pool_usage(pool).used;
    EMIT(COLLECTION_BEGUN, .begun = report);
    start_nanos = os_nanos();
}

uint32_t pause_id(void) { return report.id; }

bool pause_finish_trimming_step(void) {
    size_t resident = LOAD_HINT(heap.resident_regions);
    if (trimming_goal == SIZE_MAX) return true;
    regions_trim(MAX(trimming_goal, (resident - MIN(resident, TRIMMED_REGIONS)) * REGION_BYTES));
    if (LOAD_HINT(heap.resident_regions) >= resident) trimming_goal = SIZE_MAX;
    return trimming_goal == SIZE_MAX;
}

/* Budgets swing with each old collection, and touching memory again costs as much as copying it. So what they
 * allowed lately is kept, unless the collection was asked for or there is a limit to keep to. Large arrays leave gaps
 * between them and so touch more than the budgets, which is why pages are not given back at every pause either. */
static void trim_heap(size_t ready_bytes) {
    static size_t peak;
    static int64_t peak_nanos, trim_nanos;
    bool is_urgent = report.cause == GC_EXPLICIT || report.cause == GC_COMMAND || flags.MemoryLimit;
    size_t bytes = MAX(regions_budget_bytes(), ready_bytes);
    if (bytes >= peak || start_nanos - peak_nanos > KEEP_NANOS || is_urgent) {
        peak = bytes;
        peak_nanos = start_nanos;
    }
    if (!is_urgent && start_nanos - trim_nanos < KEEP_NANOS && trimming_goal == SIZE_MAX) return;
    size_t resident = LOAD_HINT(heap.resident_regions);
    trimming_goal = peak;
    while (!pause_finish_trimming_step() && (is_urgent || !cycle_has_driver())) continue;
    if (LOAD_HINT(heap.resident_regions) < resident) trim_nanos = start_nanos;
}

static void report_reclaimed(void) {
    static GcReclaimed reported;
    GcReclaimed all = gc_reclaimed();
    report.freed_by_counting = all.by_counting - reported.by_counting;
    report.freed_by_tracing = all.by_tracing - reported.by_tracing;
    reported = all;
}

/* While the old generation takes new regions: Eden, and room for the copies of the next few pauses. */
static size_t bytes_to_make_ready(void) {
    static size_t earlier_old;
    size_t growth = heap.used[POOL_OLD] - MIN(earlier_old, heap.used[POOL_OLD]);
    earlier_old = heap.used[POOL_OLD];
    if (!collector_is_concurrent() || !gc_cause_is_routine(report.cause) || !growth || last_minor_work < growth / 2)
        return 0;
    return heap.budget[POOL_EDEN] + heap.used[POOL_SURVIVOR] + growth + 2 * OS_HUGE_PAGE_BYTES;
}

/* `kind` is COLLECTION_KIND_COUNT if no collector's time includes the pause. */
static void end(CollectionKind kind) {
    references_publish();
    trim_heap(regions_want_ready(bytes_to_make_ready()));
    if (regions_need_readying() || trimming_goal != SIZE_MAX) cycle_wake();
    report.nanos = os_nanos() - start_nanos;
    if (kind != COLLECTION_KIND_COUNT) usage_add_pause(kind, report.nanos);
    for (Pool pool = 0; pool < POOL_COUNT; pool++) {
        PoolUsage usage = gc_pool_usage(pool);
        report.after[pool] = usage.used;
        report.budget[pool] = usage.committed;
    }
    report_reclaimed();
    EMIT(COLLECTION, .ended = report);
    if (!flags.VerifyHeap) return;
    verify_heap("after", pause_kind_name(report.pause));
    verify_poison_free_regions();
}

/* A number of workers that the user has set is always used in full. */
static int workers_for(bool is_parallel, size_t shares) {
    size_t most = is_parallel ? (size_t)flags.ParallelGCThreads : 1;
    return workers_hire((int)(flags_given.ParallelGCThreads ? most : MIN(most, shares + 1)));
}

int pause_old_workers(void) {
    return workers_for(collector->has_parallel_full, heap_used_bytes() / OLD_BYTES_PER_WORKER);
}

/* Workers that share a pause need an atomic swap for each object, which makes copying take half as long again. That
 * gains nothing where the survivors form a chain, or where other processes keep the helpers from running. */
static void learn_from_sharing(const EvacuationPlan *plan, const Evacuation *result) {
    static int lopsided_in_a_row;
    lone_minors = MAX(lone_minors - 1, 0);
    if (plan->workers == 1 || result->copied_bytes < last_minor_work / 2) return;
    bool is_lopsided = result->most_copied_bytes > result->copied_bytes / 100 * LOPSIDED_PERCENT;
    lopsided_in_a_row = is_lopsided ? lopsided_in_a_row + 1 : 0;
    lone_minors = MIN(MAX(lopsided_in_a_row - 1, 0) * 2, MOST_LONE_MINORS);
}

EvacuationPlan pause_plan_minor(void) {
    size_t shares = lone_minors ? 0 : last_minor_work / MINOR_BYTES_PER_WORKER;
    return (EvacuationPlan){.workers = workers_for(collector->has_parallel_minor, shares),
                            .tenuring_threshold = sizing_tenuring_threshold(),
                            .old_limit = sizing_max_bytes(POOL_OLD),
                            .survivor_limit = sizing_survivor_limit(),
                            .makes_dormant = true};
}

static void close_old(void) {
    heap_close_old();
    evacuate_close_old();
}

Evacuation pause_minor(GcCause cause, EvacuationPlan *plan, bool starts_cycle) {
    begin(starts_cycle ? PAUSE_CONCURRENT_START : plan->old_region_count ? PAUSE_MIXED : PAUSE_YOUNG, cause);
    usage_collection_begins(COLLECTION_MINOR);
    store_watch_suspend();
    /* A card stays dirty for as long as it refers to a young object. */
    if (starts_cycle || cause == GC_DIRTY_CARDS) plan->tenuring_threshold = 0;
    if (cause == GC_DIRTY_CARDS) plan->workers = workers_for(collector->has_parallel_minor, MOST_WORKERS);
    Evacuation result = (collector->evacuate ?: evacuate)(plan);
    result.nanos = os_nanos() - start_nanos;
    last_minor_work = result.copied_bytes + result.dirty_cards * CARD_BYTES + result.logged_groups * LOGGED_GROUP_WORK;
    learn_from_sharing(plan, &result);
    if (cause == GC_ALLOCATION_FAILURE) sizing_after_minor(&result, !plan->old_region_count);
    pacing_after_minor(report.before[POOL_EDEN], plan->old_region_count ? 0 : result.promoted_bytes);
    if (starts_cycle) {
        close_old();
        cycle_start(cause);
    } else if (pacing_is_behind()) {
        int64_t goal_end = start_nanos + (int64_t)(sizing_goal_nanos() * HELP_UP_TO);
        mark_trace_until(pause_old_workers(), MIN(goal_end, os_nanos() + HELP_PER_MINOR * result.nanos));
    }
    usage_collection_ends(COLLECTION_MINOR);
    if (plan->old_region_count) usage_pool_collected(POOL_OLD);
    report.workers = plan->workers;
    report.promoted_bytes = result.promoted_bytes;
    report.overflow_bytes = plan->survivor_limit ? 0 : MIN(result.overflow_bytes, result.promoted_bytes);
    memcpy(report.survivors_by_age, result.survivors_by_age, sizeof report.survivors_by_age);
    report.tenuring_threshold = plan->tenuring_threshold;
    report.promotion_failed = result.has_failed;
    store_watch_resume(cause == GC_ALLOCATION_FAILURE ? &result : NULL);
    end(COLLECTION_MINOR);
    return result;
}

void pause_full(GcCause cause, const char *reason, FullEffort effort) {
    begin(PAUSE_FULL, cause);
    usage_collection_begins(COLLECTION_FULL);
    store_watch_suspend();
    report.reason = reason;
    report.workers = pause_old_workers();
    report.interrupts_cycle = cycle_abandon();
    close_old();
    if (collector->sweeper) collector->sweeper->forget();
    size_t old_live_bytes = compact(&(CompactionPlan){report.workers, .clears_soft = effort == FULL_LAST_RESORT,
                                                      .is_thorough = effort > FULL_ORDINARY});
    if (collector->after_compaction) collector->after_compaction(old_live_bytes);
    sizing_after_old(heap.used[POOL_OLD], 0, os_nanos() - start_nanos);
    store_watch_resume(NULL);
    usage_collection_ends(COLLECTION_FULL);
    end(COLLECTION_FULL);
}

void pause_of_cycle(PauseKind kind, void (*work)(void)) {
    begin(kind, GC_NO_CAUSE);
    work();
    end(collector->sweeper->counts_as_full ? COLLECTION_FULL : COLLECTION_KIND_COUNT);
}
