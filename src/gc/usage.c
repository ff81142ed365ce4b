#include "gc/usage.h"

#include "base/flags.h"
#include "gc/collector.h"
#include "gc/counting/space.h"
#include "gc/free_lists.h"
#include "gc/sizing.h"

static CollectorUsage collectors[COLLECTION_KIND_COUNT];
static PoolUsage peaks[POOL_COUNT], after_collection[POOL_COUNT];
static int64_t pool_collections[POOL_COUNT];
static int64_t start_nanos;

/* Kept apart until the collection ends, as the program may ask for the previous one in the middle of a cycle. */
static struct {
    int64_t nanos;
    PoolUsage pools[POOL_COUNT], off_heap[OFF_HEAP_COUNT];
} beginnings[COLLECTION_KIND_COUNT];

const char *gc_pool_name(Pool pool) { return collector->pool_names[pool]; }

/* A full collection may leave more than the old generation's limit. The excess takes Eden's room, and shows there. */
static size_t used_in(Pool pool) {
    size_t taken = LOAD_HINT(heap.used[POOL_OLD]),
           holes = barrier_logs_fields ? space_dead_bytes() : free_lists_bytes();
    size_t old = taken - MIN(holes, taken);
    size_t excess = old - MIN(old, sizing_max_bytes(POOL_OLD));
    return pool == POOL_OLD ? old - excess : LOAD_HINT(heap.used[pool]) + (pool == POOL_EDEN ? excess : 0);
}

static size_t free_budget(Pool pool, size_t used) {
    size_t budget = MIN(heap.budget[pool], sizing_max_bytes(pool));
    return budget - MIN(used, budget);
}

/* Where the generations have no fixed border, their budgets may claim the same free room. The younger pool gets it. */
PoolUsage gc_pool_usage(Pool pool) {
    size_t used[POOL_COUNT], room = heap.capacity, spare = 0;
    for (Pool each = 0; each < POOL_COUNT; each++) {
        used[each] = MIN(used_in(each), sizing_max_bytes(each));
        room -= MIN(used[each], room);
    }
    for (Pool each = 0; each <= pool; each++, room -= spare) spare = MIN(free_budget(each, used[each]), room);
    return (PoolUsage){sizing_initial_bytes(pool), used[pool], used[pool] + spare, sizing_max_bytes(pool)};
}

PoolUsage gc_pool_peak(Pool pool) {
    PoolUsage now = gc_pool_usage(pool);
    now.used = MAX(now.used, peaks[pool].used);
    now.committed = MAX(now.committed, peaks[pool].committed);
    now.max = MAX(now.max, now.committed); /* The memory limit may have lowered it since. */
    return now;
}

void gc_pool_reset_peak(Pool pool) { peaks[pool] = gc_pool_usage(pool); }
PoolUsage gc_pool_after_collection(Pool pool) { return after_collection[pool]; }
int64_t gc_pool_collections(Pool pool) { return pool_collections[pool]; }

size_t gc_max_bytes(void) { return collector->reports_whole_heap ? flags.MaxHeapSize : sizing_unlimited_capacity(); }
size_t gc_used_bytes(void) {
    return MIN(used_in(POOL_EDEN) + used_in(POOL_SURVIVOR) + used_in(POOL_OLD), heap.capacity);
}

size_t gc_committed_bytes(void) {
    size_t bytes = 0;
    for (Pool pool = 0; pool < POOL_COUNT; pool++) bytes += MAX(heap.budget[pool], used_in(pool));
    return MIN(bytes, heap.capacity);
}

PoolUsage gc_heap_usage(void) {
    size_t initial = 0, used = gc_used_bytes(), committed = gc_committed_bytes();
    for (Pool pool = 0; pool < POOL_COUNT; pool++) initial += sizing_initial_bytes(pool);
    return (PoolUsage){MIN(initial, heap.capacity), used, MAX(committed, used), gc_max_bytes()};
}

const CollectorUsage *gc_collector_usage(CollectionKind kind) { return &collectors[kind]; }
int64_t gc_last_full_collection_nanos(void) { return collectors[COLLECTION_FULL].last_end ?: start_nanos; }

void usage_initialize(void) {
    start_nanos = os_nanos();
    for (CollectionKind kind = 0; kind < COLLECTION_KIND_COUNT; kind++)
        collectors[kind].name = collector->kind_names[kind];
    collectors[COLLECTION_MINOR].threads = collector->has_parallel_minor ? (int)flags.ParallelGCThreads : 1;
    collectors[COLLECTION_FULL].threads = collector->has_parallel_full ? (int)flags.ParallelGCThreads : 1;
    for (Pool pool = 0; pool < POOL_COUNT; pool++)
        after_collection[pool] = (PoolUsage){.initial = sizing_initial_bytes(pool), .max = sizing_max_bytes(pool)};
}

void usage_collection_begins(CollectionKind kind) {
    beginnings[kind].nanos = os_nanos();
    for (Pool pool = 0; pool < POOL_COUNT; pool++) {
        beginnings[kind].pools[pool] = gc_pool_usage(pool);
        peaks[pool] = gc_pool_peak(pool);
    }
    for (OffHeapPool pool = 0; pool < OFF_HEAP_COUNT; pool++) beginnings[kind].off_heap[pool] = off_heap_usage(pool);
}

void usage_pool_collected(Pool pool) {
    after_collection[pool] = gc_pool_usage(pool);
    pool_collections[pool]++;
}

void usage_collection_ends(CollectionKind kind) {
    CollectorUsage *usage = &collectors[kind];
    usage->last_start = beginnings[kind].nanos;
    usage->last_end = os_nanos();
    usage->count++;
    for (Pool pool = 0; pool < POOL_COUNT; pool++) {
        usage->before[pool] = beginnings[kind].pools[pool];
        usage->after[pool] = gc_pool_usage(pool);
        if (gc_collector_covers(kind, pool)) usage_pool_collected(pool);
    }
    for (OffHeapPool pool = 0; pool < OFF_HEAP_COUNT; pool++) {
        usage->off_heap_before[pool] = beginnings[kind].off_heap[pool];
        usage->off_heap_after[pool] = off_heap_usage(pool);
    }
}

void usage_add_pause(CollectionKind kind, int64_t nanos) { collectors[kind].nanos += nanos; }
