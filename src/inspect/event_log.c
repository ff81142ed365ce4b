#include "inspect/event_log.h"

#include "base/events.h"
#include "base/flags.h"
#include "gc/usage.h"
#include "inspect/memory_commands.h"
#include "link/loading.h"
#include "runtime/shutdown.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define INFO(topic, ...) log_line(TOPIC_##topic, LEVEL_INFO, __VA_ARGS__)
/* Without printf's %f, whose point follows the locale that the JDK sets. */
#define MILLIS "%" PRId64 ".%03" PRId64 "ms"
#define MILLIS_OF(nanos) (nanos) / NANOS_PER_MILLI, (nanos) / 1000 % 1000
#define SECONDS "%" PRId64 ".%02" PRId64 "s"
#define SECONDS_OF(nanos) (nanos) / NANOS_PER_SECOND, (nanos) / (NANOS_PER_SECOND / 100) % 100

/* Only the thread that holds the safepoint uses this. */
static struct {
    uint32_t id;
    const char *name; /* NULL if this safepoint has had none. */
    size_t metaspace_bytes;
    struct rusage times;
} pause;

static size_t total_megabytes(const size_t bytes[POOL_COUNT]) { return pools_total(bytes) / MB; }

static void log_pause(LogTopic topic, const CollectionEnded *gc, const char *figures) {
    char cause[64] = "";
    if (gc->cause) snprintf(cause, sizeof cause, " (%s)", gc_cause_name(gc->cause));
    log_line(topic, LEVEL_INFO, "GC(%u) Pause %s%s%s", gc->id, pause_kind_name(gc->pause), cause, figures);
}

static void log_beginning(const CollectionEnded *gc) {
    pause.id = gc->id;
    pause.name = pause_kind_name(gc->pause);
    pause.metaspace_bytes = metaspace_used_bytes();
    log_pause(TOPIC_GC_START, gc, "");
    getrusage(RUSAGE_SELF, &pause.times);
}

static int64_t nanos_between(struct timeval from, struct timeval to) {
    return (to.tv_sec - from.tv_sec) * NANOS_PER_SECOND + (to.tv_usec - from.tv_usec) * 1000;
}

static void log_times(const CollectionEnded *gc) {
    struct rusage now;
    getrusage(RUSAGE_SELF, &now);
    int64_t user = nanos_between(pause.times.ru_utime, now.ru_utime);
    int64_t system = nanos_between(pause.times.ru_stime, now.ru_stime);
    INFO(GC_CPU, "GC(%u) User=" SECONDS " Sys=" SECONDS " Real=" SECONDS, gc->id, SECONDS_OF(user), SECONDS_OF(system),
         SECONDS_OF(gc->nanos));
}

static void log_collection(const CollectionEnded *gc) {
    static const char *const pools[POOL_COUNT] = {"Eden", "Survivor", "Tenured"};
    if (gc->interrupts_cycle) INFO(GC, "GC(%u) Concurrent cycle abandoned", gc->id);
    if (gc->promotion_failed) INFO(GC, "GC(%u) Promotion failed", gc->id);
    if (gc->reason) INFO(GC_ERGO, "GC(%u) Full because %s", gc->id, gc->reason);
    if (gc->workers > 1) INFO(GC_TASK, "GC(%u) Using %d workers", gc->id, gc->workers);
    for (Pool pool = 0; pool < POOL_COUNT; pool++)
        INFO(GC_HEAP, "GC(%u) %s: %zuK->%zuK(%zuK)", gc->id, pools[pool], gc->before[pool] / KB, gc->after[pool] / KB,
             gc->budget[pool] / KB);
    if (gc->promoted_bytes) INFO(GC_HEAP, "GC(%u) Promoted: %zuK", gc->id, gc->promoted_bytes / KB);
    if (gc->freed_by_counting || gc->freed_by_tracing)
        INFO(GC_HEAP, "GC(%u) Freed: %zuK by counting, %zuK by tracing", gc->id, gc->freed_by_counting / KB,
             gc->freed_by_tracing / KB);
    PoolUsage metaspace = off_heap_usage(OFF_HEAP_METASPACE);
    INFO(GC_METASPACE, "GC(%u) Metaspace: %zuK->%zuK(%zuK)", gc->id, pause.metaspace_bytes / KB, metaspace.used / KB,
         metaspace.committed / KB);
    char figures[96];
    snprintf(figures, sizeof figures, " %zuM->%zuM(%zuM) " MILLIS, total_megabytes(gc->before),
             total_megabytes(gc->after), total_megabytes(gc->budget), MILLIS_OF(gc->nanos));
    log_pause(TOPIC_GC, gc, figures);
    if (log_wants(TOPIC_GC_CPU, LEVEL_INFO)) log_times(gc);
}

static void log_survivors(const SurvivorsCounted *survivors) {
    log_line(TOPIC_GC_AGE, LEVEL_DEBUG,
             "GC(%u) Desired survivor size %zu bytes, new threshold %d (max threshold %" PRId64 ")", pause.id,
             survivors->target_bytes, survivors->threshold, flags.MaxTenuringThreshold);
    log_line(TOPIC_GC_AGE, LEVEL_TRACE, "GC(%u) Age table with threshold %d (max threshold %" PRId64 ")", pause.id,
             survivors->threshold, flags.MaxTenuringThreshold);
    size_t total = 0;
    for (int age = 1; age < survivors->age_count; age++) {
        size_t bytes = survivors->bytes_by_age[age];
        total += bytes;
        if (bytes)
            log_line(TOPIC_GC_AGE, LEVEL_TRACE, "GC(%u) - age %3d: %10zu bytes, %10zu total", pause.id, age, bytes,
                     total);
    }
}

static int64_t last_safepoint_nanos;

static void log_safepoint(const SafepointEnding *safepoint) {
    int64_t now = os_nanos();
    INFO(SAFEPOINT,
         "Safepoint \"%s\", Time since last: %" PRId64 " ns, Reaching safepoint: %" PRId64 " ns, At safepoint: %" PRId64
         " ns, Total: %" PRId64 " ns",
         pause.name ? "Collect" : "Other", safepoint->requested_nanos - last_safepoint_nanos,
         safepoint->reached_nanos - safepoint->requested_nanos, now - safepoint->reached_nanos,
         now - safepoint->requested_nanos);
    last_safepoint_nanos = now;
    pause.name = NULL;
}

static void log_class(LogTopic topic, const ClassEvent *event) {
    if (!log_wants(topic, LEVEL_INFO)) return;
    SCRATCH_ARENA(scratch);
    const char *name = class_external_name(&scratch, event->type);
    if (topic == TOPIC_CLASS_UNLOAD) {
        INFO(CLASS_UNLOAD, "unloading class %s 0x%016x", name, meta_ref(event->type));
        return;
    }
    const Object *loader = loader_object(event->type->loader);
    INFO(CLASS_LOAD, "%s source: %s", name,
         event->source
             ?: loader ? class_external_name(&scratch, object_class(loader))
                       : "__JVM_DefineClass__");
}

static void read_event(const Event *event) {
    switch (event->kind) {
    case EVENT_HEAP_CREATED:
        INFO(GC, "Using %s", event->created.collector);
        INFO(GC_INIT, "Version: Tenure " TENURE_VERSION);
        INFO(GC_INIT, "Heap Max Capacity: %zuM", event->created.max_bytes / MB);
        break;
    case EVENT_COLLECTION_BEGUN: log_beginning(&event->begun); break;
    case EVENT_COLLECTION: log_collection(&event->ended); break;
    case EVENT_PHASE:
        INFO(GC, "GC(%u) Concurrent %s " MILLIS, event->phase.id, event->phase.name, MILLIS_OF(event->phase.nanos));
        break;
    case EVENT_HEAP_RESIZED:
        INFO(GC_ERGO, "Eden %zuK, Survivor %zuK, Tenured %zuK because %s", event->resized.budget[POOL_EDEN] / KB,
             event->resized.budget[POOL_SURVIVOR] / KB, event->resized.budget[POOL_OLD] / KB, event->resized.reason);
        break;
    case EVENT_TENURING:
        INFO(GC_ERGO, "Tenuring threshold %d, for at most %zu bytes of survivors", event->tenuring.threshold,
             event->tenuring.target_bytes);
        break;
    case EVENT_SURVIVORS: log_survivors(&event->survivors); break;
    case EVENT_HEAP_EXHAUSTED:
        INFO(GC_ERGO, "No room for %zu bytes beside %zuK: %s", event->exhausted.requested_bytes,
             event->exhausted.used_bytes / KB, event->exhausted.reason);
        break;
    case EVENT_SAFEPOINT: log_safepoint(&event->safepoint); break;
    case EVENT_CLASS_LOADED: log_class(TOPIC_CLASS_LOAD, &event->loaded); break;
    case EVENT_CLASS_UNLOADED: log_class(TOPIC_CLASS_UNLOAD, &event->unloaded); break;
    default: break;
    }
}

static void log_heap_at_exit(void) {
    if (!log_wants(TOPIC_GC_HEAP_EXIT, LEVEL_INFO)) return;
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out) return;
    fputs("Heap\n", out);
    heap_info_print(out);
    fclose(out);
    for (char *rest = text; rest && *rest;) INFO(GC_HEAP_EXIT, "%s", strsep(&rest, "\n"));
    free(text);
}

void event_log_follow_levels(void) {
    static EventReader reader = {.read = read_event};
    STORE_HINT(loading_verbose, log_wants(TOPIC_CLASS_LOAD, LEVEL_INFO));
    for (LogTopic topic = 0; topic < TOPIC_COUNT; topic++)
        if (log_wants(topic, LEVEL_INFO) && COMPARE_AND_SET(last_safepoint_nanos, 0, os_nanos()))
            events_subscribe(&reader);
}

void event_log_start(void) {
    shutdown_add_action(log_heap_at_exit);
    event_log_follow_levels();
}

void event_log_switch(LogTopic topic, bool is_on) {
    STORE_HINT(log_stdout.levels[topic], is_on ? LEVEL_INFO : LEVEL_OFF);
    event_log_follow_levels();
}
