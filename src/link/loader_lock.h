/* A loader that is not parallel capable is locked while it loads or defines a class, and loads each name on one thread
 * at a time. For any other loader, these functions do nothing.
 *
 * Such a loader may give up its lock in the middle of a load by waiting on it, which was the way to avoid deadlocks
 * before Java 7. A thread that then needs the same class notifies the loader, as on HotSpot, and waits for that load.
 */
#pragma once

#include "model/thread.h"

/* Lies on its thread's native stack, in a list that the loader's monitor guards. */
typedef struct PendingLoad {
    struct PendingLoad *next;
    const Thread *thread;
    const Symbol *name;                /* NULL if the thread only waits. */
    const struct PendingLoad *awaited; /* Until that load ends. */
} PendingLoad;

MAY_GC void loader_lock(Thread *t, const Loader *loader);
void loader_unlock(Thread *t, const Loader *loader);

/* The caller of these three has locked the loader. */
MAY_GC void loader_await_load(Thread *t, Loader *loader, const Symbol *name);
void loader_begin_load(Thread *t, Loader *loader, const Symbol *name, PendingLoad *load);
MAY_GC void loader_end_load(Thread *t, Loader *loader, PendingLoad *load);
