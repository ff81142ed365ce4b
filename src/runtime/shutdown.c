#include "runtime/shutdown.h"

#include "arch/float_mode.h"
#include "base/vector.h"
#include "cache/session.h"
#include "thread/safepoint.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef void (*Action)(void);
static VECTOR(Action) actions;

void (*shutdown_farewell)(void);
void (*shutdown_exit_hook)(int status);

void shutdown_add_action(void (*action)(void)) { VECTOR_PUSH(&actions, action); }

MAY_GC static void say_farewell(Thread *t) {
    static Thread *ender;
    if (LOAD_ACQUIRE(ender) == t) return; /* The farewell itself has asked for the end. */
    safe_region_enter(t);
    while (!COMPARE_AND_SET(ender, NULL, t)) pause();
    if (shutdown_farewell) shutdown_farewell();
    float_mode_reset();
    safe_region_leave(t);
}

void shutdown_stop_world(Thread *t) {
    say_farewell(t);
    safepoint_begin(t);
    for (uint32_t i = 0; i < actions.count; i++) actions.items[i]();
    fflush(NULL);
    cache_finish();
}

void shutdown_halt(Thread *t, int status) {
    shutdown_stop_world(t);
    safe_region_enter(t); /* A library's exit handler may still call JNI. */
    if (shutdown_exit_hook) shutdown_exit_hook(status);
    exit(status);
}
