#include "gc/cycle.h"

#include "base/flags.h"
#include "gc/collector.h"
#include "gc/mark.h"
#include "gc/pause.h"
#include "gc/sizing.h"
#include "gc/usage.h"
#include "gc/workers.h"
#include "heap/bitmap.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <limits.h>

#define STACK_BYTES (256 * KB)
#define STRESS_MINORS_PER_CYCLE 4

static uint32_t turn; /* Odd during a cycle. It changes only at a safepoint, and its waiters sleep on it. */
static SpawnState driver_state;
static const Thread *driver;
static uint32_t next_region;
static uint32_t phase_id; /* That of the pause which began the phase. */
static int64_t start_nanos;
static size_t used_at_start, growth; /* Of the old generation, until the latest remark. */

static bool is_under_way(void) { return turn & 1; }

static bool has_driver(void) { return LOAD_RELAXED(driver_state) == SPAWN_DONE; }

static void advance(void) {
    __atomic_add_fetch(&turn, 1, __ATOMIC_RELEASE);
    os_futex_wake(&turn, INT_MAX);
}

static size_t occupancy(void) { return heap.used[POOL_OLD] - collector->sweeper->reclaimable_bytes(); }

bool cycle_is_due(GcCause cause, size_t threshold, bool adapts) {
    static unsigned stress_count;
    if (is_under_way() || !has_driver()) return false;
    if (cause == GC_STRESS) return ++stress_count % STRESS_MINORS_PER_CYCLE == 0;
    if (cause != GC_ALLOCATION_FAILURE || occupancy() >= threshold) return true;
    /* A cycle may overrun the budget, but must end before the limit. */
    size_t most = sizing_max_bytes(POOL_OLD), margin = MIN(MAX(2 * growth, most / 4), most / 2);
    size_t budget = heap.budget[POOL_OLD], head_start = MIN(growth, budget / 8);
    return adapts && (occupancy() >= MIN(budget - head_start, most - margin) || sizing_old_has_overrun());
}

void cycle_start(void) {
    if (collector->sweeper->counts_as_full) usage_collection_begins(COLLECTION_FULL);
    FOR_EACH_REGION(id, REGION_OLD) {
        if (!(region_traits[id] & REGION_LARGE) || regions[id].head == id) region_traits[id] |= REGION_MARKING;
    }
    mark_begin(false);
    card_table[SATB_CARD] = true;
    phase_id = pause_id();
    start_nanos = os_nanos();
    used_at_start = heap.used[POOL_OLD];
    advance();
}

bool cycle_is_behind(void) {
    size_t room = sizing_max_bytes(POOL_OLD) - MIN(used_at_start, sizing_max_bytes(POOL_OLD));
    return barrier_is_marking() && heap.used[POOL_OLD] > used_at_start + MIN(used_at_start / 8, room / 4);
}

static void forget_marks(void) {
    FOR_EACH_REGION(id, REGION_MARKING) region_traits[id] &= ~REGION_MARKING;
    regions_clear_table(heap.marks, sizeof(uint64_t));
}

bool cycle_abandon(void) {
    if (!is_under_way()) return false;
    card_table[SATB_CARD] = false;
    mark_abandon();
    forget_marks();
    FOR_EACH_REGION(id, REGION_OLD) regions[id].needs_sweep = false;
    advance();
    return true;
}

static void drop_dead_objects(RegionId id) {
    if (region_traits[id] & REGION_LARGE) {
        if (bitmap_test(heap.marks, ref_encode(region_object(id)))) return;
        heap.used[POOL_OLD] -= regions_run_bytes(id);
        region_free(id);
        return;
    }
    if (regions[id].top && regions[id].live == regions[id].top) return;
    uint64_t any = 0;
    for (size_t card = region_first_card(id); card < region_first_card(id + 1); card++)
        any |= heap.starts[card] &= heap.marks[card];
    if (any) return;
    heap.used[POOL_OLD] -= regions[id].top;
    region_free(id);
}

static void remark(void) {
    card_table[SATB_CARD] = false;
    growth = heap.used[POOL_OLD] - MIN(used_at_start, heap.used[POOL_OLD]);
    mark_roots_again();
    mark_trace(1, NULL);
    mark_end();
    FOR_EACH_REGION(id, REGION_MARKING) drop_dead_objects(id);
    collector->sweeper->begin();
    forget_marks();
    next_region = heap.first;
    phase_id = pause_id();
}

static bool must_yield(void) { return LOAD_RELAXED(driver->poll_limit) == POLL_REQUESTED; }

static void sweep_some(UNUSED int worker) {
    while (!must_yield()) {
        RegionId id = workers_claim(&next_region, 1);
        if (id >= LOAD_RELAXED(heap.end)) return;
        if (!regions[id].needs_sweep) continue;
        regions[id].needs_sweep = false;
        collector->sweeper->sweep(id);
    }
}

static bool mark_slice(int workers) { return mark_trace(workers, driver); }

static bool sweep_slice(int workers) {
    workers_run(workers, sweep_some);
    return next_region >= LOAD_RELAXED(heap.end);
}

static void clean_up(void) {
    if (collector->sweeper->end) collector->sweeper->end();
    size_t newer = MIN(growth, occupancy());
    sizing_after_old(occupancy() - newer, newer, os_nanos() - start_nanos);
    if (collector->sweeper->counts_as_full)
        usage_collection_ends(COLLECTION_FULL);
    else
        usage_pool_collected(POOL_OLD);
    advance();
}

/* Runs a concurrent phase and the pause after it. False if the cycle has been abandoned. */
MAY_GC static bool run_phase(Thread *t, uint32_t my_turn, const char *phase, bool (*slice)(int workers),
                             PauseKind pause, void (*work)(void)) {
    int64_t start = os_nanos();
    while (turn == my_turn && !slice(workers_hire((int)flags.ConcGCThreads))) safepoint_poll(t);
    if (turn != my_turn) return false;
    EMIT(PHASE, .phase = {phase_id, phase, os_nanos() - start});
    safepoint_begin(t);
    bool goes_on = turn == my_turn;
    if (goes_on) pause_of_cycle(pause, work);
    safepoint_end(t);
    return goes_on;
}

MAY_GC static void await_next_turn(Thread *t, uint32_t seen) {
    safe_region_enter(t);
    while (LOAD_ACQUIRE(turn) == seen) os_futex_wait(&turn, seen, -1);
    safe_region_leave(t);
}

MAY_GC static void drive(Thread *t, UNUSED void *argument) {
    driver = t;
    for (;;) {
        uint32_t my_turn = turn;
        if (!is_under_way())
            await_next_turn(t, my_turn);
        else if (run_phase(t, my_turn, "Mark", mark_slice, PAUSE_REMARK, remark))
            run_phase(t, my_turn, collector->sweeper->phase, sweep_slice, PAUSE_CLEANUP, clean_up);
    }
}

void cycle_prepare(void) { thread_spawn_once(&driver_state, "GC cycle", STACK_BYTES, drive); }

void cycle_run(Thread *t, GcCause cause) {
    cycle_prepare();
    if (is_under_way()) await_next_turn(t, turn);
    safepoint_begin(t);
    if (!is_under_way()) {
        const char *reason = has_driver() ? collector->collect_young(cause) : "no thread can be started for a cycle";
        if (reason) pause_full(cause, reason, FULL_ORDINARY);
    }
    safepoint_end(t);
    if (is_under_way()) await_next_turn(t, turn);
}
