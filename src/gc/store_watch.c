#include "gc/store_watch.h"

#include "base/flags.h"
#include "gc/collector.h"
#include "gc/cycle.h"
#include "gc/pause.h"
#include "gc/sizing.h"
#include "heap/store_alarm.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#define STACK_BYTES (256 * KB)
#define CARD_NANOS 300.0 /* For one worker, if the card leads to a young object. */

MAY_GC static void watch(Thread *t, UNUSED void *argument) {
    GcCause cause = barrier_logs_fields ? GC_FIELD_LOG : GC_DIRTY_CARDS;
    for (;;) {
        safe_region_enter(t);
        while (!LOAD_ACQUIRE(store_alarm)) os_futex_wait(&store_alarm, false, -1);
        safe_region_leave(t);
        if (!LOAD_HINT(store_alarm)) continue;
        /* These pauses may keep Eden from ever being full, so no allocation need have done this. */
        if (collector_is_concurrent()) cycle_prepare();
        safepoint_begin(t);
        const char *reason = LOAD_HINT(store_alarm) ? collector->collect_young(cause) : NULL;
        if (reason) pause_full(cause, reason, FULL_ORDINARY);
        safepoint_end(t);
    }
}

void store_watch_start(void) {
    static SpawnState state;
    thread_spawn_once(&state, "GC store watch", STACK_BYTES, watch);
}

void store_watch_suspend(void) { store_alarm_limit_cards(UINT32_MAX); }

/* A program whose pauses meet their goal should get no more of them, however cheap and many its cards are. */
void store_watch_resume(const Evacuation *minor) {
    static double proven_cards;
    if (!barrier_marks_cards) return;
    double goal = sizing_goal_nanos();
    if (minor) proven_cards = (double)minor->busy_nanos < goal ? (double)minor->dirty_cards : 0;
    double most = MAX(goal / CARD_NANOS * (double)MAX(flags.ParallelGCThreads, 1), 2 * proven_cards);
    store_alarm_limit_cards(collector_is_concurrent() ? (uint32_t)MIN(most, UINT32_MAX) : UINT32_MAX);
    STORE_HINT(store_alarm, false);
}
