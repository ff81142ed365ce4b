#include "gc/idle.h"

#include "base/flags.h"
#include "gc/collector.h"
#include "gc/cycle.h"
#include "gc/pause.h"
#include "gc/sizing.h"
#include "gc/usage.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <unistd.h>

#define WORTH_WATCHING_BYTES (24 * MB)
#define WORTH_COLLECTING_BYTES (16 * MB)
#define IDLE_BYTES_PER_SECOND MB
#define STACK_BYTES (128 * KB)

static size_t resident_bytes(void) { return LOAD_RELAXED(heap.resident_regions) * REGION_BYTES; }

static size_t kept_bytes(void) { return flags_given.InitialHeapSize ? flags.InitialHeapSize : 0; }

static int64_t collection_count(void) {
    return gc_collector_usage(COLLECTION_MINOR)->count + gc_collector_usage(COLLECTION_FULL)->count;
}

static bool has_garbage_to_evacuate(void) {
    return collector_is_concurrent() && collector->sweeper->wants_pause && collector->sweeper->wants_pause();
}

/* A request may come at any moment, so a concurrent collector keeps its pauses short even now. */
static void collect_concurrently(Thread *t) {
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

static bool should_compact(void) {
    return !collector_is_concurrent() ||
           LOAD_RELAXED(heap.used[POOL_OLD]) <= QUICKLY_COMPACTED_BYTES + collector->sweeper->reclaimable_bytes();
}

/* The cycle may find that little lives, and leave it scattered over all the regions. */
static void give_back(Thread *t) {
    if (!should_compact()) collect_concurrently(t);
    safepoint_begin(t);
    sizing_after_idleness();
    if (should_compact()) pause_full(GC_IDLE, NULL, FULL_QUICK);
    regions_trim(kept_bytes());
    safepoint_end(t);
}

/* A quiet period is one with no collection and little allocation. It is worth a collection only if the heap has grown
 * well past where the last one left it. */
static void watch(Thread *t, UNUSED void *argument) {
    for (size_t settled = 0;;) {
        int64_t count = collection_count();
        size_t used = heap_used_bytes();
        safe_region_enter(t);
        for (unsigned left = (unsigned)flags.IdleCollectionSeconds; left;) left = sleep(left);
        safe_region_leave(t);
        bool is_quiet = collection_count() == count &&
                        heap_used_bytes() < used + (size_t)flags.IdleCollectionSeconds * IDLE_BYTES_PER_SECOND;
        settled = MAX(MIN(settled, resident_bytes()), kept_bytes());
        if (!is_quiet || resident_bytes() < settled + MAX(settled / 4, WORTH_COLLECTING_BYTES)) continue;
        give_back(t);
        settled = resident_bytes();
    }
}

void idle_start_watching(size_t coming_bytes) {
    static SpawnState watcher;
    if (!flags.IdleCollectionSeconds || flags.AlwaysPreTouch) return;
    if (resident_bytes() + coming_bytes < WORTH_WATCHING_BYTES) return;
    thread_spawn_once(&watcher, "GC idle watch", STACK_BYTES, watch);
}
