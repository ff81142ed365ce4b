/* The memory pools and collectors, as java.lang.management shows them. Callers are running threads. */
#pragma once

#include "base/events.h"

typedef struct {
    size_t initial, used, committed, max; /* `committed` is the pool's budget. used <= committed <= max. */
} PoolUsage;

const char *gc_pool_name(Pool pool);
PoolUsage gc_pool_usage(Pool pool);
PoolUsage gc_pool_peak(Pool pool);
void gc_pool_reset_peak(Pool pool);
PoolUsage gc_pool_after_collection(Pool pool); /* After the latest one that covered the pool. */
int64_t gc_pool_collections(Pool pool);        /* How often that has been renewed. */
PoolUsage gc_heap_usage(void);

typedef enum { OFF_HEAP_METASPACE, OFF_HEAP_CODE, OFF_HEAP_COUNT } OffHeapPool;
#define NO_POOL_LIMIT SIZE_MAX /* Java reads it as -1. */

const char *off_heap_name(OffHeapPool pool);
PoolUsage off_heap_usage(OffHeapPool pool);
PoolUsage off_heap_peak(OffHeapPool pool);
void off_heap_reset_peak(OffHeapPool pool);

typedef struct {
    const char *name;
    int threads;          /* The most that it uses. */
    int64_t count, nanos; /* The time is that of pauses only. */
    /* The latest collection, if there has been one. Times are os_nanos(). */
    int64_t last_start, last_end;
    PoolUsage before[POOL_COUNT], after[POOL_COUNT];
    PoolUsage off_heap_before[OFF_HEAP_COUNT], off_heap_after[OFF_HEAP_COUNT];
} CollectorUsage;

const CollectorUsage *gc_collector_usage(CollectionKind kind);
static inline bool gc_collector_covers(CollectionKind kind, Pool pool) {
    return kind == COLLECTION_FULL || pool != POOL_OLD;
}

/* For the collector itself. */
void usage_initialize(void);
void usage_collection_begins(CollectionKind kind);
void usage_collection_ends(CollectionKind kind);
void usage_pool_collected(Pool pool); /* For work on it that counts as no collection of it. */
void usage_add_pause(CollectionKind kind, int64_t nanos);
