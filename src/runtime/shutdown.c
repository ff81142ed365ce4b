#include "runtime/shutdown.h"

#include "base/vector.h"
#include "cache/session.h"
#include "thread/safepoint.h"

#include <stdio.h>
#include <stdlib.h>

typedef void (*Action)(void);
static VECTOR(Action) actions;

void (*shutdown_exit_hook)(int status);

void shutdown_add_action(void (*action)(void)) { VECTOR_PUSH(&actions, action); }

void shutdown_stop_world(Thread *t) {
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
