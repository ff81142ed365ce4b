/* The pools outside the heap. */
#include "gc/usage.h"

#include "base/flags.h"
#include "base/metaspace.h"
#include "model/code_cache.h"

const char *off_heap_name(OffHeapPool pool) { return pool == OFF_HEAP_METASPACE ? "Metaspace" : "CodeCache"; }

/* Other threads change the figures between the reads, and a limit is checked only now and then. */
static PoolUsage consistent(size_t used, size_t committed, size_t limit) {
    committed = MAX(used, limit ? MIN(committed, limit) : committed);
    return (PoolUsage){.used = used, .committed = committed, .max = limit ? MAX(limit, committed) : NO_POOL_LIMIT};
}

static PoolUsage usage_with(OffHeapPool pool, size_t used) {
    if (pool == OFF_HEAP_METASPACE) return consistent(used, metaspace_committed_bytes(), flags.MaxMetaspaceSize);
    return consistent(used, code_cache_committed_bytes(), flags.ReservedCodeCacheSize);
}

PoolUsage off_heap_usage(OffHeapPool pool) {
    return usage_with(pool, pool == OFF_HEAP_METASPACE ? metaspace_used_bytes() : code_cache_used_bytes());
}

PoolUsage off_heap_peak(OffHeapPool pool) {
    return usage_with(pool, pool == OFF_HEAP_METASPACE ? metaspace_peak_bytes() : code_cache_peak_bytes());
}

void off_heap_reset_peak(OffHeapPool pool) {
    if (pool == OFF_HEAP_METASPACE)
        metaspace_reset_peak();
    else
        code_cache_reset_peak();
}
