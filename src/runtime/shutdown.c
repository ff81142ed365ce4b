#include "runtime/shutdown.h"

#include "arch/float_mode.h"
#include "base/hooks.h"
#include "cache/session.h"
#include "model/hooks.h"
#include "runtime/signals.h"
#include "thread/safepoint.h"

#include <stdlib.h>
#include <unistd.h>

#define GUEST_PATIENCE_SECONDS 2

static bool is_forked;
static bool is_exiting, has_guests, is_watched;

static void note_fork(void) { is_forked = true; }
void shutdown_watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }
bool shutdown_is_in_forked_child(void) { return is_forked; }

void shutdown_add_action(void (*action)(void)) { VECTOR_PUSH(&hooks.end_actions, action); }

MAY_GC static void say_farewell(Thread *t) {
    static Thread *ender;
    if (LOAD_ACQUIRE(ender) == t) return; /* The farewell itself has asked for the end. */
    safe_region_enter(t);
    while (!COMPARE_AND_SET(ender, NULL, t)) pause();
    if (hooks.farewell) hooks.farewell();
    float_mode_reset();
    safe_region_leave(t);
}

void shutdown_stop_world(Thread *t) {
    static bool is_done; /* An exit handler may ask for the end once more. */
    say_farewell(t);
    safepoint_begin(t);
    if (is_done) return;
    is_done = true;
    for (uint32_t i = 0; i < hooks.end_actions.count; i++) hooks.end_actions.items[i]();
    cache_finish();
}

static void *release_guests_late(UNUSED void *argument) {
    for (unsigned left = GUEST_PATIENCE_SECONDS; left;) left = sleep(left);
    safepoint_end_if_abandoned();
    return NULL;
}

/* An exit handler may wait for a thread of its library, which in turn waits for the world to go on. */
static void watch_exit(void) {
    FULL_FENCE();
    if (!LOAD_ORDERED_BY(watch_exit, is_exiting) || !LOAD_ORDERED_BY(watch_exit, has_guests) ||
        !COMPARE_AND_SET(is_watched, false, true))
        return;
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, release_guests_late, NULL) == 0) pthread_detach(watcher);
}

void shutdown_note_guest(void) {
    STORE_ORDERED_BY(watch_exit, has_guests, true);
    watch_exit();
}

MAY_GC static void begin_exit(Thread *t) {
    if (is_forked) return;
    shutdown_stop_world(t);
    safepoint_abandon(t);
    STORE_ORDERED_BY(watch_exit, is_exiting, true);
    watch_exit();
}

void shutdown_abandon_start(Thread *t) {
    begin_exit(t);
    signals_hand_back();
    if (base_hooks.host_abort) base_hooks.host_abort();
    if (base_hooks.host_exit) base_hooks.host_exit(EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

void shutdown_halt(Thread *t, int status) {
    begin_exit(t);
    if (base_hooks.host_exit) base_hooks.host_exit(status);
    exit(status);
}
