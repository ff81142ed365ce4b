#include "inspect/perf_counters.h"

#include "base/flags.h"
#include "base/native_stack.h"
#include "engine/engine.h"
#include "gc/sizing.h"
#include "gc/usage.h"
#include "link/loading.h"
#include "model/hooks.h"
#include "runtime/java_thread.h"
#include "runtime/shutdown.h"
#include "thread/threads.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SAMPLE_MICROS 100000
#define STACK_BYTES (256 * KB)
#define CAUSE_BYTES 80

/* What changes only in a collection, or is in no state to be read during one. */
typedef struct {
    PoolUsage pools[POOL_COUNT];
    /* The pauses of each kind. The last element is for those within concurrent cycles. jstat adds the elements up, so
     * a cycle must not count as a full collection too. */
    int64_t counts[COLLECTION_KIND_COUNT + 1], nanos[COLLECTION_KIND_COUNT + 1];
    GcCause cause, last_cause;
    int64_t threshold, survivor_target;
    bool is_collecting;
} HeapFigures;

static PerfCountersLock lock; /* Guards `latest`. A collection takes it first, so none begins while it is held. */
static HeapFigures latest;
static int64_t origin_nanos;
static bool has_ended;

static void read_heap(void) {
    for (Pool pool = 0; pool < POOL_COUNT; pool++) latest.pools[pool] = gc_pool_usage(pool);
}

static void read_event(const Event *event) {
    if (event->kind != EVENT_COLLECTION_BEGUN && event->kind != EVENT_COLLECTION && event->kind != EVENT_SURVIVORS)
        return;
    LOCK_SCOPE(&lock);
    if (event->kind == EVENT_SURVIVORS) {
        latest.threshold = event->survivors.threshold;
        latest.survivor_target = (int64_t)event->survivors.target_bytes;
    } else if (event->kind == EVENT_COLLECTION_BEGUN) {
        read_heap();
        latest.is_collecting = true;
        latest.cause = event->begun.cause;
    } else {
        latest.is_collecting = false;
        latest.cause = GC_NO_CAUSE;
        latest.last_cause = event->ended.cause ?: latest.last_cause;
        CollectionKind kind = pause_is_within_cycle(event->ended.pause) ? COLLECTION_KIND_COUNT
                              : event->ended.pause == PAUSE_FULL        ? COLLECTION_FULL
                                                                        : COLLECTION_MINOR;
        latest.counts[kind]++;
        latest.nanos[kind] += event->ended.nanos;
    }
}

static HeapFigures heap_figures(void) {
    LOCK_SCOPE(&lock);
    if (!latest.is_collecting) read_heap();
    return latest;
}

static void add_member(PerfTable *table, const char *group, const char *member, PerfUnit unit, int64_t value) {
    char name[80];
    snprintf(name, sizeof name, "sun.gc.%s.%s", group, member);
    perf_table_number(table, name, unit, value);
}

static void add_space(PerfTable *table, const char *group, PoolUsage usage) {
    add_member(table, group, "used", UNIT_BYTES, (int64_t)usage.used);
    add_member(table, group, "capacity", UNIT_BYTES, (int64_t)usage.committed);
    add_member(table, group, "initCapacity", UNIT_BYTES, (int64_t)usage.initial);
    add_member(table, group, "maxCapacity", UNIT_BYTES, (int64_t)usage.max);
}

static void add_generation(PerfTable *table, const char *group, const PoolUsage *pools, Pool first, size_t survivors) {
    size_t capacity = pools[first].committed + survivors * pools[POOL_SURVIVOR].committed;
    size_t least = sizing_least_bytes(first) + survivors * sizing_least_bytes(POOL_SURVIVOR);
    size_t most = pools[first].max + survivors * pools[POOL_SURVIVOR].max;
    add_member(table, group, "spaces", UNIT_NONE, (int64_t)(1 + survivors));
    add_member(table, group, "capacity", UNIT_BYTES, (int64_t)capacity);
    add_member(table, group, "minCapacity", UNIT_BYTES, (int64_t)MIN(least, capacity));
    add_member(table, group, "maxCapacity", UNIT_BYTES, (int64_t)most);
}

static void add_heap(PerfTable *table) {
    HeapFigures now = heap_figures();
    PoolUsage from = now.pools[POOL_SURVIVOR], to = from;
    to.used = 0;
    bool has_flipped = now.counts[COLLECTION_MINOR] % 2;
    add_generation(table, "generation.0", now.pools, POOL_EDEN, 2);
    add_space(table, "generation.0.space.0", now.pools[POOL_EDEN]);
    add_space(table, "generation.0.space.1", has_flipped ? to : from);
    add_space(table, "generation.0.space.2", has_flipped ? from : to);
    add_generation(table, "generation.1", now.pools, POOL_OLD, 0);
    add_space(table, "generation.1.space.0", now.pools[POOL_OLD]);
    for (int i = 0; i <= COLLECTION_KIND_COUNT; i++) {
        char group[24];
        snprintf(group, sizeof group, "collector.%d", i);
        add_member(table, group, "invocations", UNIT_EVENTS, now.counts[i]);
        add_member(table, group, "time", UNIT_TICKS, now.nanos[i]);
    }
    perf_table_text(table, "sun.gc.cause", gc_cause_name(now.cause), CAUSE_BYTES);
    perf_table_text(table, "sun.gc.lastCause", gc_cause_name(now.last_cause), CAUSE_BYTES);
    add_member(table, "policy", "tenuringThreshold", UNIT_NONE, now.threshold);
    add_member(table, "policy", "maxTenuringThreshold", UNIT_NONE, flags.MaxTenuringThreshold);
    add_member(table, "policy", "desiredSurvivorSize", UNIT_BYTES, now.survivor_target);

    PoolUsage metaspace = off_heap_usage(OFF_HEAP_METASPACE);
    metaspace.max = MIN(metaspace.max, metaspace_reserved_bytes());
    add_space(table, "metaspace", metaspace);
    add_member(table, "metaspace", "minCapacity", UNIT_BYTES, 0);
}

static void add_program(PerfTable *table) {
    ClassCounts classes = class_counts();
    perf_table_number(table, "java.cls.loadedClasses", UNIT_EVENTS, (int64_t)classes.loaded);
    perf_table_number(table, "java.cls.unloadedClasses", UNIT_EVENTS, (int64_t)classes.unloaded);
    perf_table_number(table, "java.cls.sharedLoadedClasses", UNIT_EVENTS, 0);
    perf_table_number(table, "java.cls.sharedUnloadedClasses", UNIT_EVENTS, 0);
    ThreadCounts counts = java_thread_counts();
    perf_table_number(table, "java.threads.started", UNIT_EVENTS, counts.started);
    perf_table_number(table, "java.threads.live", UNIT_NONE, counts.live);
    perf_table_number(table, "java.threads.livePeak", UNIT_NONE, counts.peak);
    perf_table_number(table, "java.threads.daemon", UNIT_NONE, counts.daemon);
    EngineCounters engine = engine_counters();
    perf_table_number(table, "sun.ci.totalCompiles", UNIT_EVENTS, engine.compilations.installed);
    perf_table_number(table, "sun.ci.totalBailouts", UNIT_EVENTS, engine.compilations.failed);
    perf_table_number(table, "sun.ci.totalInvalidates", UNIT_EVENTS, engine.compilations.outdated);
    perf_table_number(table, "java.ci.totalTime", UNIT_TICKS, engine.compile_nanos);
}

static void *sample(UNUSED void *argument) {
    thread_set_native_name("Perf counters");
    PerfTable table = {.bytes = os_map(AREA_INTERNAL, NULL, PERF_FILE_BYTES)};
    for (bool has_file = false; table.bytes && !LOAD_HINT(has_ended); usleep(SAMPLE_MICROS)) {
        perf_table_restart(&table);
        perf_table_number(&table, "sun.os.hrt.frequency", UNIT_HERTZ, NANOS_PER_SECOND);
        perf_table_number(&table, "sun.os.hrt.ticks", UNIT_TICKS, os_nanos() - origin_nanos);
        add_heap(&table);
        add_program(&table);
        hooks.describe_vm(&table);
        if (has_file)
            perf_file_update(&table);
        else
            has_file = perf_file_create(&table);
        if (!has_file) break;
    }
    return NULL;
}

static void end(void) {
    STORE_HINT(has_ended, true);
    perf_file_remove();
}

void perf_counters_prepare(int64_t start_nanos) {
    static EventReader reader = {.read = read_event};
    origin_nanos = start_nanos;
    latest.threshold = flags.MaxTenuringThreshold;
    latest.survivor_target = (int64_t)gc_pool_usage(POOL_SURVIVOR).committed / 100 * flags.TargetSurvivorRatio;
    for (CollectionKind kind = 0; kind < COLLECTION_KIND_COUNT; kind++) {
        latest.counts[kind] = gc_collector_usage(kind)->count;
        latest.nanos[kind] = gc_collector_usage(kind)->nanos;
    }
    events_subscribe(&reader);
    shutdown_add_action(end);
}

bool perf_counters_publish(void) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, native_stack_bytes_for(STACK_BYTES));
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    bool is_started = pthread_create(&thread, &attributes, sample, NULL) == 0;
    pthread_attr_destroy(&attributes);
    return is_started;
}
