/* When to collect, how hard to try, and when to give up. */
#include "base/flags.h"
#include "gc/collector.h"
#include "gc/compact.h"
#include "gc/cycle.h"
#include "gc/mark.h"
#include "gc/pause.h"
#include "gc/sizing.h"
#include "gc/store_watch.h"
#include "gc/usage.h"
#include "heap/allocate.h"
#include "heap/bitmap.h"
#include "model/hooks.h"
#include "model/well_known.h"
#include "thread/gate.h"
#include "thread/safepoint.h"

#define STRESS_MINORS_PER_FULL 16
#define STRESS_MINORS_PER_CYCLE_ABORT 256 /* Most concurrent cycles should get to their end. */
#define FUTILE_COLLECTIONS 5
#define FUTILE_NANOS 1500000000
#define CONVINCING_FAILURES 8
#define STARVING_COLLECTIONS 16
#define LEAST_BYTES_PER_THREAD (2 * KB)
#define WORTH_WATCHING_BYTES (16 * MB) /* Such an array may make a small heap large, with many cards to dirty. */

/* Threads that find Eden full queue here, in a safe region, so that only the first stops the world. */
static CollectionGate gate;
static HeapExhausted exhausted; /* The latest failure, guarded by the gate. */
static uint32_t failures;
static bool has_just_failed; /* The latest thread that collected got no memory. */

static uint32_t queued_threads, full_collections; /* The collections are those for which the heap was too full. */

/* A request for memory, and the counts when it began to wait. */
typedef struct {
    size_t bytes;
    uint32_t earlier_failures, earlier_full_collections;
} Request;

/* A run of full collections that have each left the heap tight. */
static struct {
    int count;
    int64_t start, nanos_before;
} streak;

static bool leaves_free_percent(size_t used_bytes, size_t percent) {
    return used_bytes + heap.capacity / 100 * percent <= heap.capacity;
}

static bool has_free_percent(size_t percent) { return leaves_free_percent(heap_used_bytes(), percent); }

/* After a full collection: whether they have been taking most of the time for a while, and freeing next to nothing. */
static bool is_futile(void) {
    const CollectorUsage *full = gc_collector_usage(COLLECTION_FULL);
    int64_t now = os_nanos(), nanos = full->nanos + gc_collector_usage(COLLECTION_MINOR)->nanos;
    if (has_free_percent((size_t)flags.GCHeapFreeLimit) || !flags.UseGCOverheadLimit) {
        streak.count = 0;
        return false;
    }
    if (streak.count == 0 || 100 * (nanos - streak.nanos_before) < flags.GCTimeLimit * (now - streak.start)) {
        streak.count = 0;
        streak.start = now;
        streak.nanos_before = nanos;
    }
    return ++streak.count >= FUTILE_COLLECTIONS && now - streak.start >= FUTILE_NANOS;
}

/* Whether the heap, with this much in use, is too small for the threads that want it. Each collection then serves only
 * a few of them, and the rest wait for seconds for one object. */
static bool is_starved(const Request *request, size_t used_bytes) {
    return flags.UseGCOverheadLimit && full_collections - request->earlier_full_collections >= STARVING_COLLECTIONS &&
           used_bytes + LOAD_HINT(queued_threads) * LEAST_BYTES_PER_THREAD > heap.capacity;
}

static void *grow_and_allocate(size_t bytes) {
    if (heap_allocates_old(bytes)) sizing_make_old_room(bytes);
    return heap_try_allocate(bytes);
}

static void *overrun_and_allocate(size_t bytes) {
    if (heap_allocates_old(bytes)) sizing_overrun_old(bytes);
    return heap_try_allocate(bytes);
}

static void *give_up(size_t bytes, const char *reason) {
    streak.count = 0; /* The program's handler may need the little that is left. */
    exhausted = (HeapExhausted){reason, bytes, heap_used_bytes()};
    return NULL;
}

static void *last_resort(const Request *request, bool was_futile) {
    size_t bytes = request->bytes;
    pause_full(GC_ALLOCATION_FAILURE, "the heap is full", FULL_LAST_RESORT);
    if (was_futile && is_futile()) return give_up(bytes, "collections have stopped freeing useful space");
    if (is_starved(request, heap_used_bytes()))
        return give_up(bytes, "too many threads wait for the little that is free");
    void *memory = grow_and_allocate(bytes);
    if (!memory && heap_used_bytes() + bytes <= heap.capacity) {
        if (collector->sweeper) collector->sweeper->forget();
        compact_regions();
        if (collector->after_compaction) collector->after_compaction(heap.used[POOL_OLD]);
        memory = grow_and_allocate(bytes);
    }
    return memory ?: give_up(bytes, "the live data fills the heap");
}

static void *make_room(const Request *request) {
    size_t bytes = request->bytes;
    if (bytes > heap.capacity) return last_resort(request, false);
    const char *reason = collector->collect_young(GC_ALLOCATION_FAILURE);
    if (!reason) {
        /* A concurrent collector lets the old generation overrun its budget until the next cycle has ended. */
        void *memory = collector_is_concurrent() ? overrun_and_allocate(bytes) : heap_try_allocate(bytes);
        if (memory) return memory;
        reason = "an object does not fit";
    }
    pause_full(GC_ALLOCATION_FAILURE, reason,
               heap.budget[POOL_OLD] > heap.capacity / 4 * 3 ? FULL_THOROUGH : FULL_ORDINARY);
    STORE_HINT(full_collections, full_collections + 1);
    bool was_futile = is_futile(), is_hopeless = was_futile || is_starved(request, heap_used_bytes());
    return (is_hopeless ? NULL : grow_and_allocate(bytes)) ?: last_resort(request, was_futile);
}

static void collect_for_stress(void) {
    static unsigned count;
    unsigned period = collector_is_concurrent() ? STRESS_MINORS_PER_CYCLE_ABORT : STRESS_MINORS_PER_FULL;
    const char *reason = ++count % period ? collector->collect_young(GC_STRESS) : "it is its turn";
    if (reason) pause_full(GC_STRESS, reason, FULL_THOROUGH);
}

/* Thousands of threads may queue for a full heap, and each failure takes two full collections. A thread that has waited
 * through several needs none of its own, since they have seen all that it has dropped. The first few do try again,
 * because a thread that has failed often lets go of what filled the heap. */
static bool shares_failure(const Request *request) {
    TRY(has_just_failed);
    if (is_starved(request, exhausted.used_bytes)) return true;
    bool was_full = !leaves_free_percent(exhausted.used_bytes, (size_t)flags.GCHeapFreeLimit);
    return failures - request->earlier_failures >= CONVINCING_FAILURES &&
           (was_full || request->bytes >= exhausted.requested_bytes);
}

MAY_GC static void *allocate_inside_gate(Thread *t, const Request *request, bool is_stress) {
    size_t bytes = request->bytes;
    void *memory = is_stress ? NULL : heap_try_allocate(bytes);
    if (memory || (!is_stress && shares_failure(request))) return memory;

    has_just_failed = false;
    safepoint_begin(t);
    if (is_stress) collect_for_stress();
    hooks.fit_heap_to_limit();
    memory = heap_try_allocate(bytes) ?: make_room(request);
    if (bytes >= WORTH_WATCHING_BYTES) store_watch_resume(NULL);
    safepoint_end(t);
    if (memory) return memory;

    /* That takes long, so it is not repeated if it has failed from start to end while this thread waited. */
    bool has_widened = failures - request->earlier_failures < 2 && hooks.widen_heap(t);
    safepoint_begin(t);
    /* Other threads have run meanwhile. They may have filled Eden, or made a census due. */
    if (has_widened && leaves_free_percent(exhausted.used_bytes, (size_t)flags.GCHeapFreeLimit))
        memory = grow_and_allocate(bytes) ?: make_room(request);
    if (!memory) {
        has_just_failed = true;
        STORE_HINT(failures, failures + 1);
        hooks.heap_exhausted();
        EMIT(HEAP_EXHAUSTED, .exhausted = exhausted);
    }
    safepoint_end(t);
    return memory;
}

void *collect_and_allocate(Thread *t, size_t bytes, bool is_stress) {
    hooks.follow_limit(t);
    if (collector_is_concurrent()) cycle_prepare();
    if (collector->sweeper && bytes >= WORTH_WATCHING_BYTES) store_watch_start();
    /* The cycle may free what a large object needs. Only this thread waits for it, and not all. */
    if (heap_allocates_old(bytes) && heap_used_bytes() + bytes > sizing_max_bytes(POOL_OLD)) cycle_await_end(t);
    Request request = {bytes, LOAD_HINT(failures), LOAD_HINT(full_collections)};
    __atomic_add_fetch(&queued_threads, 1, RELAXED_COUNT);
    gate_enter(t, &gate);
    void *memory = allocate_inside_gate(t, &request, is_stress);
    __atomic_sub_fetch(&queued_threads, 1, RELAXED_COUNT);
    gate_leave(&gate);
    return memory;
}

void gc_collect_for_stress(Thread *t) {
    if (collector_is_concurrent()) cycle_prepare();
    gate_enter(t, &gate);
    safepoint_begin(t);
    collect_for_stress();
    safepoint_end(t);
    gate_leave(&gate);
}

void gc_collect_full(Thread *t, GcCause cause) {
    if (cause == GC_METADATA || cause == GC_NATIVE_GROWTH
            ? collector_is_concurrent()
            : cause == GC_EXPLICIT && flags.ExplicitGCInvokesConcurrent && collector->sweeper) {
        cycle_run(t, cause);
        return;
    }
    if (barrier_logs_fields) store_watch_start();
    safepoint_begin(t);
    pause_full(cause, NULL,
               cause == GC_METADATA_LAST || cause == GC_LIMIT_LAST ? FULL_LAST_RESORT
               : cause == GC_METADATA || cause == GC_NATIVE_GROWTH ? FULL_ORDINARY
                                                                   : FULL_THOROUGH);
    safepoint_end(t);
}

void gc_collect_for_inspection(void) { pause_full(GC_INSPECTION, NULL, FULL_ORDINARY); }

/* Young objects lie end to end, but for the zeros that TLABs have left. */
static void visit_young(RegionId id, void (*visit)(Object *object, void *context), void *context) {
    for (char *at = region_start(id), *end = at + regions[id].top; at < end;) {
        Object *object = (Object *)at;
        at += object->header ? object_bytes(object) : OBJECT_ALIGNMENT;
        if (object->header) visit(object, context);
    }
}

void gc_settle_references(void) { mark_finish_clearing(); }

void gc_for_each_object(void (*visit)(Object *object, void *context), void *context) {
    gc_settle_references();
    /* The visitor may keep garbage, so none may be left that is about to be freed. */
    if (collector->sweeper && collector->sweeper->catch_up) collector->sweeper->catch_up(1, NULL);
    FOR_EACH_REGION(id, REGION_YOUNG | REGION_OLD) {
        Object *object;
        if (region_traits[id] & REGION_LARGE) {
            if (region_is_run_head(id) && !awaits_sweep_as_dead(ref_encode(region_object(id))))
                visit(region_object(id), context);
        } else if (region_traits[id] & REGION_YOUNG) {
            visit_young(id, visit, context);
        } else {
            for (BitmapWalk walk = bitmap_walk(heap.starts, id); (object = bitmap_next(&walk));)
                if (!awaits_sweep_as_dead(ref_encode(object))) visit(object, context);
        }
    }
}
