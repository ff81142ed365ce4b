/* A collector: the policy that combines the shared parts. gc/collect.c stops the world and asks it what to do. */
#pragma once

#include "gc/evacuate.h"
#include "gc/gc.h"
#include "gc/sizing.h"

/* What a collector does with the result of a concurrent marking: see gc/cycle.h. */
typedef struct {
    const char *phase; /* As the log has it. */
    /* These three may be NULL. */
    void (*start)(void);         /* In the start pause, after its evacuation. */
    void (*before_remark)(void); /* First in the remark pause. */
    /* Other work for the thread that drives the cycles, in one or not: see cycle_wake. False if it has yielded.
     * At a safepoint, with no yielder, it does all of it. */
    bool (*catch_up)(int workers, const Thread *yielder);
    /* While threads run, once references are cleared and each marked region has its `live`. May be NULL. */
    void (*plan)(void);
    /* At a safepoint after that. True if it has made small regions tracked, whose sets the cycle then builds. */
    bool (*begin)(void);
    /* For each small marked region that has survivors, once the dead are gone from heap.starts. Threads run. */
    void (*sweep)(RegionId id);
    void (*end)(void);    /* In the cleanup pause. May be NULL. */
    void (*forget)(void); /* Before a full collection. */
    /* Old bytes that are known to be dead and that will be used again. */
    size_t (*reclaimable_bytes)(void);
    bool (*wants_pause)(void); /* To reclaim some of them. May be NULL. */
    bool counts_as_full;       /* In JMX. */
} Sweeper;

typedef struct {
    const char *name; /* As the log has it. The others are JMX's. */
    const char *pool_names[POOL_COUNT];
    const char *kind_names[COLLECTION_KIND_COUNT];
    bool has_parallel_minor, has_parallel_full;
    bool reports_whole_heap; /* As its maximum, like HotSpot's G1. The others leave out a survivor space. */
    /* Eden is full, or the old generation has no room for an object, or a cycle is wanted. Returns NULL, or why the
     * whole heap must be collected. */
    const char *(*collect_young)(GcCause cause);
    Evacuation (*evacuate)(const EvacuationPlan *plan); /* In place of the usual one. This and the next may be NULL. */
    void (*after_compaction)(size_t old_live_bytes);
    const Sweeper *sweeper; /* NULL unless it marks concurrently. */
    /* It compacts a small heap in a pause, which takes the least memory and work. In a larger one its cycles follow
     * each other closely, so that the old generation stays near the live data. */
    bool is_frugal;
} Collector;

extern const Collector serial_collector, parnew_collector, parallel_collector, cms_collector, g1_collector,
    default_collector, refcount_collector, shortest_pause_collector;
extern const Collector *collector;

static inline bool collector_is_concurrent(void) { return collector->sweeper && !sizing_prefers_compaction(); }

const char *serial_collect_young(GcCause cause);
MAY_GC void *collect_and_allocate(Thread *t, size_t bytes, bool is_stress); /* hooks.collect */
