/* When to collect, how hard to try, and when to give up. */
#include "base/flags.h"
#include "gc/collector.h"
#include "gc/compact.h"
#include "gc/idle.h"
#include "gc/sizing.h"
#include "gc/usage.h"
#include "heap/allocate.h"
#include "model/hooks.h"
#include "thread/safepoint.h"

#define STRESS_MINORS_PER_FULL 16
#define TIGHT_PERCENT 5 /* Of the heap, left free by a full collection. */
#define FUTILE_COLLECTIONS 5
#define FUTILE_NANOS 1500000000

const Collector *collector;

/* Threads that find Eden full queue here, in a safe region, so that only the first stops the world. */
static Lock gate;

/* A run of full collections that have each left the heap tight. */
static struct {
    int count;
    int64_t start, nanos_before;
} streak;

static bool has_free_percent(size_t percent) {
    return heap_used_bytes() + heap.capacity / 100 * percent <= heap.capacity;
}

/* After a full collection: whether they have been taking most of the time for a while, and freeing next to nothing. */
static bool is_futile(void) {
    const CollectorUsage *full = gc_collector_usage(COLLECTION_FULL);
    int64_t now = os_nanos(), nanos = full->nanos + gc_collector_usage(COLLECTION_MINOR)->nanos;
    if (has_free_percent(TIGHT_PERCENT) || !flags.UseGCOverheadLimit) {
        streak.count = 0;
        return false;
    }
    if (streak.count == 0 || 2 * (nanos - streak.nanos_before) < now - streak.start) {
        streak.count = 0;
        streak.start = now;
        streak.nanos_before = nanos;
    }
    return ++streak.count >= FUTILE_COLLECTIONS && now - streak.start >= FUTILE_NANOS;
}

static void *grow_and_allocate(size_t bytes) {
    if (heap_allocates_old(bytes)) sizing_make_old_room(bytes);
    return heap_try_allocate(bytes);
}

static void *give_up(size_t bytes, const char *reason) {
    streak.count = 0; /* The program's handler may need the little that is left. */
    EMIT(HEAP_EXHAUSTED, .exhausted = {reason, bytes, heap_used_bytes()});
    return NULL;
}

static void *last_resort(size_t bytes, bool was_futile) {
    pause_full(GC_ALLOCATION_FAILURE, "the heap is full", FULL_LAST_RESORT);
    if (was_futile && is_futile()) return give_up(bytes, "collections have stopped freeing useful space");
    void *memory = grow_and_allocate(bytes);
    if (!memory && heap_used_bytes() + bytes <= heap.capacity) {
        compact_regions();
        memory = grow_and_allocate(bytes);
    }
    return memory ?: give_up(bytes, "the live data fills the heap");
}

static void *make_room(size_t bytes) {
    if (bytes > heap.capacity) return last_resort(bytes, false);
    const char *reason = collector->collect_young(GC_ALLOCATION_FAILURE);
    if (!reason) {
        void *memory = heap_try_allocate(bytes);
        if (memory) return memory;
        reason = "an object does not fit";
    }
    pause_full(GC_ALLOCATION_FAILURE, reason,
               heap.budget[POOL_OLD] > heap.capacity / 4 * 3 ? FULL_THOROUGH : FULL_QUICK);
    bool was_futile = is_futile();
    return (was_futile ? NULL : grow_and_allocate(bytes)) ?: last_resort(bytes, was_futile);
}

static void collect_for_stress(void) {
    static unsigned count;
    const char *reason = ++count % STRESS_MINORS_PER_FULL ? collector->collect_young(GC_STRESS) : "it is its turn";
    if (reason) pause_full(GC_STRESS, reason, FULL_THOROUGH);
}

MAY_GC static void *collect_and_allocate(Thread *t, size_t bytes, bool is_stress) {
    idle_start_watching(t);
    safe_region_enter(t);
    LOCK_SCOPE(&gate);
    safe_region_leave(t);
    void *memory = is_stress ? NULL : heap_try_allocate(bytes);
    if (memory) return memory;

    safepoint_begin(t);
    if (is_stress) collect_for_stress();
    memory = heap_try_allocate(bytes) ?: make_room(bytes);
    safepoint_end(t);
    return memory;
}

void gc_collect_full(Thread *t, GcCause cause) {
    safepoint_begin(t);
    pause_full(cause, NULL,
               cause == GC_METADATA_LAST ? FULL_LAST_RESORT
               : cause == GC_METADATA    ? FULL_QUICK
                                         : FULL_THOROUGH);
    safepoint_end(t);
}

const char *gc_initialize(void) {
    collector = &serial_collector;
    flags.UseSerialGC = true;
    const char *problem = sizing_initialize();
    if (problem) return problem;
    if (!regions_reserve(flags.MaxHeapSize)) return "Could not reserve enough space for object heap";
    if (flags.AlwaysPreTouch) regions_touch(flags.InitialHeapSize);
    usage_initialize();
    hooks.collect = collect_and_allocate;
    EMIT(HEAP_CREATED, .created = {collector->name, flags.MaxHeapSize, (heap.limit - heap.first) * REGION_BYTES});
    return NULL;
}
