#include "inspect/gc_log.h"

#include "base/events.h"
#include "base/os.h"

#include <stdarg.h>
#include <stdio.h>

static bool is_enabled, has_details;
static int64_t start_nanos;

PRINTF_LIKE(2, 3) static void log_line(const char *tags, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    printf("[%.3fs][info][%-*s] %s\n", (double)(os_nanos() - start_nanos) / 1e9, has_details ? 7 : 0, tags, text);
    fflush(stdout);
}

static size_t total_megabytes(const size_t bytes[POOL_COUNT]) {
    return (bytes[POOL_EDEN] + bytes[POOL_SURVIVOR] + bytes[POOL_OLD]) / MB;
}

static void log_collection(const CollectionEnded *gc) {
    static const char *const pools[POOL_COUNT] = {"Eden", "Survivor", "Tenured"};
    if (gc->interrupts_cycle) log_line("gc", "GC(%u) Concurrent cycle abandoned", gc->id);
    if (gc->promotion_failed) log_line("gc", "GC(%u) Promotion failed", gc->id);
    if (has_details) {
        if (gc->reason) log_line("gc,ergo", "GC(%u) Full because %s", gc->id, gc->reason);
        if (gc->workers > 1) log_line("gc,task", "GC(%u) Using %d workers", gc->id, gc->workers);
        for (Pool pool = 0; pool < POOL_COUNT; pool++)
            log_line("gc,heap", "GC(%u) %s: %zuK->%zuK(%zuK)", gc->id, pools[pool], gc->before[pool] / KB,
                     gc->after[pool] / KB, gc->budget[pool] / KB);
        if (gc->promoted_bytes) log_line("gc,heap", "GC(%u) Promoted: %zuK", gc->id, gc->promoted_bytes / KB);
    }
    char cause[64] = "";
    if (gc->cause) snprintf(cause, sizeof cause, " (%s)", gc->cause);
    log_line("gc", "GC(%u) Pause %s%s %zuM->%zuM(%zuM) %.3fms", gc->id, gc->pause, cause, total_megabytes(gc->before),
             total_megabytes(gc->after), total_megabytes(gc->budget), (double)gc->nanos / 1e6);
}

static void log_detail(const Event *event) {
    if (event->kind == EVENT_HEAP_CREATED) {
        log_line("gc,init", "Heap Max Capacity: %zuM", event->created.max_bytes / MB);
    } else if (event->kind == EVENT_HEAP_RESIZED) {
        const size_t *budget = event->resized.budget;
        log_line("gc,ergo", "Eden %zuK, Survivor %zuK, Tenured %zuK because %s", budget[POOL_EDEN] / KB,
                 budget[POOL_SURVIVOR] / KB, budget[POOL_OLD] / KB, event->resized.reason);
    } else if (event->kind == EVENT_TENURING) {
        log_line("gc,age", "Desired survivor size %zu bytes, new threshold %d", event->tenuring.target_bytes,
                 event->tenuring.threshold);
    } else if (event->kind == EVENT_HEAP_EXHAUSTED) {
        log_line("gc,ergo", "No room for %zu bytes beside %zuK: %s", event->exhausted.requested_bytes,
                 event->exhausted.used_bytes / KB, event->exhausted.reason);
    }
}

static void read_event(const Event *event) {
    if (!LOAD_RELAXED(is_enabled)) return;
    if (event->kind == EVENT_HEAP_CREATED) log_line("gc", "Using %s", event->created.collector);
    if (event->kind == EVENT_COLLECTION) log_collection(&event->ended);
    if (event->kind == EVENT_PHASE)
        log_line("gc", "Concurrent %s %.3fms", event->phase.name, (double)event->phase.nanos / 1e6);
    if (has_details) log_detail(event);
}

void gc_log_enable(bool details) {
    static EventReader reader = {.read = read_event};
    if (COMPARE_AND_SET(start_nanos, 0, os_nanos())) events_subscribe(&reader);
    has_details |= details;
    STORE_RELAXED(is_enabled, true);
}

void gc_log_disable(void) { STORE_RELAXED(is_enabled, false); }
bool gc_log_is_enabled(void) { return LOAD_RELAXED(is_enabled); }
