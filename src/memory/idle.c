/* Nothing tells the VM that a program has dropped something, so it looks again whenever Java code has run at all.
 * What a look costs decides how long the next one waits. */
#include "memory/idle.h"

#include "base/flags.h"
#include "base/process_memory.h"
#include "base/processor_time.h"
#include "gc/collector.h"
#include "gc/cycle.h"
#include "gc/pause.h"
#include "gc/sizing.h"
#include "heap/roots.h"
#include "memory/limit.h"
#include "memory/native_growth.h"
#include "thread/safepoint.h"
#include "thread/stack_trim.h"
#include "thread/threads.h"

#include <unistd.h>

#define CHEAPLY_COMPACTED_BYTES (96 * MB)
#define WORTH_WATCHING_BYTES (24 * MB)
#define WORTH_COLLECTING_BYTES (16 * MB)
#define QUIET_BYTES_PER_SECOND (4 * MB)
#define QUIET_NANOS_PER_SECOND (20 * NANOS_PER_MILLI) /* Of processor time. Either of the two will do. */
#define WORK_NANOS_PER_PERIOD (20 * NANOS_PER_MILLI)  /* Of processor time, on average. */
#define MOST_PATIENCE 8                               /* Periods. */
#define STACK_BYTES (256 * KB)

typedef struct {
    size_t allocated_bytes;
    int64_t run_nanos;
} Activity;

typedef struct {
    MAY_GC void (*run)(Thread *t);
    int64_t nanos_per_period;
    Activity seen; /* Before its latest run. */
    int64_t next_period;
    int64_t patience; /* The least periods between two runs. It doubles while they gain nothing. */
} Chore;

static size_t kept_bytes(void) { return flags_given.InitialHeapSize ? flags.InitialHeapSize : 0; }

/* What is resident, but for the part of the heap that -Xms keeps. Where /proc is hidden, only the heap is known. */
static size_t held_bytes(void) {
    size_t in_heap = LOAD_HINT(heap.resident_regions) * REGION_BYTES;
    size_t resident = process_memory().anonymous_bytes ?: in_heap;
    return resident - MIN(MIN(in_heap, kept_bytes()), resident);
}

MAY_GC static Activity measure_activity(Thread *t) {
    threads_hold(t);
    Activity activity = {.allocated_bytes = threads_allocated_bytes()};
    for (const Thread *thread = threads; thread; thread = thread->next)
        if (LOAD_HINT(thread->object)) activity.run_nanos += processor_nanos_of_thread(LOAD_HINT(thread->native_id));
    threads_release();
    return activity;
}

static bool has_garbage_to_evacuate(void) {
    return collector_is_concurrent() && collector->sweeper->wants_pause && collector->sweeper->wants_pause();
}

/* A request may come at any moment, so a concurrent collector keeps its pauses short even now. */
MAY_GC static void collect_concurrently(Thread *t) {
    for (bool has_marked = false;;) {
        safepoint_begin(t);
        bool has_mixed = has_garbage_to_evacuate() && !collector->collect_young(GC_IDLE);
        safepoint_end(t);
        if (has_mixed) continue;
        if (has_marked) return;
        cycle_run(t, GC_IDLE);
        has_marked = true;
    }
}

/* Only compaction gives back the holes that a sweep leaves between live objects. */
static bool should_compact(void) {
    if (!collector_is_concurrent()) return true;
    size_t used = LOAD_HINT(heap.used[POOL_OLD]), dead = collector->sweeper->reclaimable_bytes();
    return used <= CHEAPLY_COMPACTED_BYTES + dead || (!collector->sweeper->wants_pause && dead > used / 4);
}

/* The cycle may find that little lives, and leave it scattered over all the regions. */
MAY_GC static void collect(Thread *t) {
    if (!should_compact()) collect_concurrently(t);
    safepoint_begin(t);
    sizing_after_idleness();
    if (should_compact()) pause_full(GC_IDLE, NULL, FULL_ORDINARY);
    regions_trim(kept_bytes());
    roots_trim_registered();
    safepoint_end(t);
}

MAY_GC static void trim(Thread *t) {
    threads_trim_stacks(t);
    await_cleaners(t, false);
}

static bool is_due(const Chore *chore, int64_t period, Activity now) {
    bool has_run = now.run_nanos != chore->seen.run_nanos || now.allocated_bytes != chore->seen.allocated_bytes;
    return has_run && period >= chore->next_period;
}

MAY_GC static void perform(Thread *t, Chore *chore, int64_t period, Activity now) {
    size_t before = held_bytes();
    int64_t start = processor_nanos_of_process();
    chore->run(t);
    int64_t periods_spent = (processor_nanos_of_process() - start) / chore->nanos_per_period;
    bool has_gained = held_bytes() + MB < before;
    chore->patience = has_gained ? 1 : MIN(2 * chore->patience, MOST_PATIENCE);
    chore->next_period = period + MAX(periods_spent, chore->patience);
    chore->seen = now;
}

MAY_GC static void sleep_for_a_period(Thread *t) {
    safe_region_enter(t);
    for (unsigned left = (unsigned)flags.IdleCollectionSeconds; left;) left = sleep(left);
    safe_region_leave(t);
}

/* Memory that has grown well past where the last collection left it is worth another at once. */
MAY_GC static void watch(Thread *t, UNUSED void *argument) {
    Chore collecting = {collect, WORK_NANOS_PER_PERIOD, .patience = 1};
    Chore trimming = {trim, WORK_NANOS_PER_PERIOD / 4, .patience = 1};
    size_t settled = 0;
    Activity now = measure_activity(t);
    for (int64_t period = 0;; period++) {
        size_t quiet_end = now.allocated_bytes + (size_t)flags.IdleCollectionSeconds * QUIET_BYTES_PER_SECOND;
        int64_t quiet_nanos = processor_nanos_of_process() + flags.IdleCollectionSeconds * QUIET_NANOS_PER_SECOND;
        sleep_for_a_period(t);
        limit_follow(t);
        now = measure_activity(t);
        size_t held = held_bytes();
        settled = MIN(settled, held);
        bool is_quiet = now.allocated_bytes <= quiet_end || processor_nanos_of_process() <= quiet_nanos;
        if (!is_quiet || held < WORTH_WATCHING_BYTES) continue;
        if (held > settled + MAX(settled / 4, WORTH_COLLECTING_BYTES) || is_due(&collecting, period, now)) {
            perform(t, &collecting, period, now);
            perform(t, &trimming, period, now);
            settled = held_bytes();
        } else if (is_due(&trimming, period, now)) {
            perform(t, &trimming, period, now);
        }
    }
}

bool idle_start_watching(void) {
    static SpawnState watcher;
    return !flags.IdleCollectionSeconds || flags.AlwaysPreTouch ||
           thread_spawn_once(&watcher, "GC idle watch", STACK_BYTES, watch);
}
