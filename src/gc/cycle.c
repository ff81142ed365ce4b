#include "gc/cycle.h"

#include "base/flags.h"
#include "gc/collector.h"
#include "gc/free_lists.h"
#include "gc/mark.h"
#include "gc/pacing.h"
#include "gc/pause.h"
#include "gc/remember.h"
#include "gc/sizing.h"
#include "gc/store_watch.h"
#include "gc/usage.h"
#include "gc/workers.h"
#include "heap/allocate.h"
#include "heap/bitmap.h"
#include "heap/satb.h"
#include "model/hooks.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <limits.h>
#include <string.h>

#define STACK_BYTES (256 * KB)
#define STRESS_MINORS_PER_CYCLE 4
#define REMARK_SHARE 0.25   /* Of the goal, for tracing. */
#define DISCARD_REGIONS 256 /* A step gives back the marks of so many. */

static uint32_t turn;  /* Odd during a cycle. It changes only at a safepoint, and its waiters sleep on it. */
static uint32_t calls; /* The idle driver sleeps on it. */
static SpawnState driver_state;
static const Thread *driver;
static uint32_t driven_turn;
static uint32_t next_region;
static uint32_t phase_id; /* That of the pause which began the phase. */
static int64_t start_nanos;
static size_t occupancy_at_start, growth; /* Of the old generation, until the latest remark. */
static GcCause start_cause;
static bool is_tracking;

bool cycle_is_under_way(void) { return turn & 1; }

bool cycle_must_be_brief(void) { return cycle_is_under_way() && start_cause != GC_IDLE && start_cause != GC_EXPLICIT; }

bool cycle_has_driver(void) { return LOAD_HINT(driver_state) == SPAWN_DONE; }

void cycle_wake(void) {
    if (!cycle_has_driver()) return;
    __atomic_add_fetch(&calls, 1, __ATOMIC_RELEASE);
    os_futex_wake(&calls, 1);
}

static void advance(void) {
    __atomic_add_fetch(&turn, 1, __ATOMIC_RELEASE);
    os_futex_wake(&turn, INT_MAX);
    cycle_wake();
}

static size_t occupancy(void) { return heap.used[POOL_OLD] - collector->sweeper->reclaimable_bytes(); }

size_t cycle_initiating_bytes(void) {
    if (!flags_given.InitiatingHeapOccupancyPercent) return SIZE_MAX;
    return flags.MaxHeapSize / 100 * (size_t)flags.InitiatingHeapOccupancyPercent;
}

bool cycle_is_due(GcCause cause, size_t threshold, bool adapts) {
    static unsigned stress_count;
    if (cycle_is_under_way() || !cycle_has_driver()) return false;
    if (cause == GC_STRESS) return ++stress_count % STRESS_MINORS_PER_CYCLE == 0;
    if (!gc_cause_is_routine(cause) || occupancy() >= threshold) return true;
    /* A cycle may overrun the budget, but must end before the limit. */
    size_t most = sizing_max_bytes(POOL_OLD), margin = MIN(MAX(2 * growth, most / 4), most / 2);
    size_t budget = heap.budget[POOL_OLD], head_start = MIN(growth, budget / 8);
    return adapts && (occupancy() >= MIN(budget - head_start, most - margin) || sizing_old_has_overrun());
}

void cycle_start(GcCause cause) {
    if (collector->sweeper->counts_as_full) usage_collection_begins(COLLECTION_FULL);
    FOR_EACH_REGION(id, REGION_OLD) {
        if (!(region_traits[id] & REGION_LARGE) || regions[id].head == id) region_traits[id] |= REGION_MARKING;
    }
    if (collector->sweeper->start) collector->sweeper->start();
    start_cause = cause;
    mark_begin(gc_cause_is_routine(cause) ? MARK_QUICKLY : MARK_ORDINARY);
    card_table[SATB_CARD] = true;
    phase_id = pause_id();
    start_nanos = os_nanos();
    occupancy_at_start = occupancy();
    pacing_begin(occupancy_at_start, sizing_runway(occupancy_at_start));
    advance();
}

bool cycle_abandon(void) {
    if (!cycle_is_under_way()) return false;
    mark_abandon();
    card_table[SATB_CARD] = heap.has_final_marks = false;
    FOR_EACH_REGION(id, REGION_OLD) {
        region_traits[id] &= ~REGION_MARKING;
        regions[id].needs_remembering = false;
    }
    regions_clear_table(heap.marks, sizeof(uint64_t));
    advance();
    return true;
}

/* What the barrier has recorded last may lead to much more. The marking then goes on while threads run. */
static void remark(void) {
    if (collector->sweeper->before_remark) collector->sweeper->before_remark();
    mark_roots_again();
    if (!mark_trace_until(1, os_nanos() + (int64_t)(sizing_goal_nanos() * REMARK_SHARE))) return;
    if (mark_freeze_for_finalizers()) return;
    growth = occupancy() - MIN(occupancy_at_start, occupancy());
    mark_end_but_for_clearing();
    phase_id = pause_id();
}

/* This needs a safepoint, since a thread may be in the middle of a barrier until then. */
static void begin_sweep(void) {
    card_table[SATB_CARD] = false;
    heap_close_old();
    is_tracking = collector->sweeper->begin();
    if (is_tracking) remember_begin_rebuilding();
}

/* False if nothing is left of it. */
static bool drop_dead_objects(RegionId id) {
    if (region_traits[id] & REGION_LARGE) return bitmap_test(heap.marks, ref_encode(region_object(id)));
    if (regions[id].top && regions[id].live == regions[id].top) return true;
    uint64_t any = 0;
    for (size_t card = region_first_card(id); card < region_first_card(id + 1); card++)
        any |= heap.starts[card] &= heap.marks[card];
    return any;
}

static void sweep_region(RegionId id) {
    unsigned traits = LOAD_WHOLE(region_traits[id]);
    if (!(traits & REGION_MARKING)) return;
    bool has_survivors = drop_dead_objects(id);
    if (has_survivors && !(traits & REGION_LARGE)) collector->sweeper->sweep(id);
    memset(&heap.marks[region_first_card(id)], 0, (traits & REGION_LARGE ? 1 : REGION_CARDS) * sizeof(uint64_t));
    if (has_survivors) {
        __atomic_and_fetch(&region_traits[id], (uint8_t)~REGION_MARKING, RELAXED_WHOLE);
        return;
    }
    pool_refund(POOL_OLD, traits & REGION_LARGE ? regions_run_bytes(id) : regions[id].top);
    free_lists_drop(id);
    region_free(id);
}

static void clean_up(void) {
    heap.has_final_marks = false;
    if (collector->sweeper->end) collector->sweeper->end();
    size_t live = MIN(mark_found_bytes(), occupancy());
    sizing_after_old(live, occupancy() - live, os_nanos() - start_nanos);
    if (collector->sweeper->counts_as_full)
        usage_collection_ends(COLLECTION_FULL);
    else
        usage_pool_collected(POOL_OLD);
    advance();
}

/* The driver. A step does a bounded piece of work, or works until it is asked to poll, and is true once all is done. */

static int concurrent_workers(void) { return workers_hire((int)flags.ConcGCThreads); }
static bool must_yield(void) { return LOAD_HINT(driver->poll_limit) == POLL_REQUESTED; }

MAY_GC static void do_chores(Thread *t) {
    const Sweeper *sweeper = collector->sweeper;
    while (sweeper->catch_up && !sweeper->catch_up(concurrent_workers(), t)) safepoint_poll(t);
    while (!pause_finish_trimming_step()) safepoint_poll(t);
    while (regions_need_readying()) {
        safe_region_enter(t);
        regions_make_one_ready();
        safe_region_leave(t);
    }
}

/* This and the next three are false if the cycle has been abandoned. */
MAY_GC static bool run_steps(Thread *t, bool (*step)(void)) {
    for (bool is_done = false; turn == driven_turn;) {
        if (is_done) return true;
        is_done = step();
        safepoint_poll(t);
        do_chores(t);
    }
    return false;
}

static ALWAYS_INLINE void work_on_regions(void (*work)(RegionId id)) {
    while (!must_yield()) {
        RegionId id = workers_claim(&next_region, 1);
        if (id >= LOAD_WHOLE(heap.end)) return;
        work(id);
    }
}

static void sweep_regions(UNUSED int worker) { work_on_regions(sweep_region); }
static void remember_regions(UNUSED int worker) { work_on_regions(remember_region_if_needed); }

static bool share_regions(void (*job)(int worker)) {
    workers_run(concurrent_workers(), job);
    return next_region >= LOAD_WHOLE(heap.end);
}

static bool sweep_step(void) { return share_regions(sweep_regions); }
static bool remember_step(void) { return share_regions(remember_regions); }

MAY_GC static bool run_on_regions(Thread *t, bool (*step)(void)) {
    next_region = heap.first;
    return run_steps(t, step);
}

MAY_GC static bool run_at_safepoint(Thread *t, void (*work)(void)) {
    safepoint_begin(t);
    bool goes_on = turn == driven_turn;
    if (goes_on) work();
    safepoint_end(t);
    return goes_on;
}

static void remark_pause(void) { pause_of_cycle(PAUSE_REMARK, remark); }
static void cleanup_pause(void) { pause_of_cycle(PAUSE_CLEANUP, clean_up); }
static bool trace_step(void) { return mark_trace(concurrent_workers(), driver); }

MAY_GC static bool run_marking(Thread *t) {
    while (!heap.has_final_marks) {
        int64_t start = os_nanos();
        TRY(run_steps(t, trace_step) && run_steps(t, mark_prepare_end_step) && run_steps(t, trace_step));
        EMIT(PHASE, .phase = {phase_id, "Mark", os_nanos() - start});
        TRY(run_at_safepoint(t, remark_pause));
        if (satb_has_frozen_marks)
            TRY(run_steps(t, mark_decide_step) && run_at_safepoint(t, mark_thaw) && run_steps(t, mark_resurrect_step));
    }
    return true;
}

static bool discard_marks_step(void) {
    RegionId first = workers_claim(&next_region, DISCARD_REGIONS), end = LOAD_WHOLE(heap.end);
    if (first >= end) return true;
    size_t cards = region_first_card(MIN(end - first, DISCARD_REGIONS));
    os_discard(&heap.marks[region_first_card(first)], cards * sizeof(uint64_t));
    return false;
}

static bool finish_unloading_step(void) { return !hooks.finish_unloading || hooks.finish_unloading(); }

MAY_GC static bool run_cycle(Thread *t) {
    TRY(run_marking(t));
    int64_t start = os_nanos();
    TRY(run_steps(t, mark_clear_step));
    if (collector->sweeper->plan) collector->sweeper->plan();
    TRY(run_at_safepoint(t, begin_sweep));
    if (is_tracking) TRY(run_steps(t, remember_roots_step));
    TRY(run_on_regions(t, sweep_step));
    if (is_tracking) TRY(run_on_regions(t, remember_step));
    /* After a routine cycle, the next will soon need the table again. */
    if (!gc_cause_is_routine(start_cause) || flags.MemoryLimit) TRY(run_on_regions(t, discard_marks_step));
    TRY(run_steps(t, mark_forget_step));
    TRY(run_steps(t, finish_unloading_step));
    EMIT(PHASE, .phase = {phase_id, collector->sweeper->phase, os_nanos() - start});
    return run_at_safepoint(t, cleanup_pause);
}

MAY_GC static void await_change(Thread *t, uint32_t *word, uint32_t seen) {
    safe_region_enter(t);
    while (LOAD_ACQUIRE(*word) == seen) os_futex_wait(word, seen, -1);
    safe_region_leave(t);
}

MAY_GC static void drive(Thread *t, UNUSED void *argument) {
    driver = t;
    for (;;) {
        uint32_t seen = LOAD_ACQUIRE(calls);
        do_chores(t);
        driven_turn = turn;
        if (cycle_is_under_way())
            run_cycle(t);
        else
            await_change(t, &calls, seen);
    }
}

void cycle_prepare(void) {
    thread_spawn_once(&driver_state, "GC cycle", STACK_BYTES, drive);
    store_watch_start();
}

bool cycle_await_end(Thread *t) {
    TRY(cycle_is_under_way());
    await_change(t, &turn, turn);
    return true;
}

void cycle_run(Thread *t, GcCause cause) {
    cycle_prepare();
    cycle_await_end(t);
    safepoint_begin(t);
    if (!cycle_is_under_way()) {
        const char *reason =
            cycle_has_driver() ? collector->collect_young(cause) : "no thread can be started for a cycle";
        if (reason) pause_full(cause, reason, FULL_ORDINARY);
    }
    safepoint_end(t);
    cycle_await_end(t);
}
