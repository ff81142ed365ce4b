#include "gc/counting/log_watch.h"

#include "gc/collector.h"
#include "gc/pause.h"
#include "heap/field_log.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#define STACK_BYTES (256 * KB)

MAY_GC static void watch(Thread *t, UNUSED void *argument) {
    for (;;) {
        safe_region_enter(t);
        while (!LOAD_ACQUIRE(field_log.alarm)) os_futex_wait(&field_log.alarm, false, -1);
        safe_region_leave(t);
        safepoint_begin(t);
        const char *reason = LOAD_RELAXED(field_log.alarm) ? collector->collect_young(GC_FIELD_LOG) : NULL;
        if (reason) pause_full(GC_FIELD_LOG, reason, FULL_ORDINARY);
        safepoint_end(t);
    }
}

void log_watch_start(void) {
    static SpawnState state;
    if (barrier_logs_fields) thread_spawn_once(&state, "GC log watch", STACK_BYTES, watch);
}
