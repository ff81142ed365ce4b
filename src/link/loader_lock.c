#include "link/loader_lock.h"

#include "heap/barrier.h"
#include "link/loading.h"
#include "model/well_known.h"
#include "runtime/monitor.h"

static bool needs_locking(const Loader *loader) {
    return loader->object && !object_load_ref(loader_object(loader), offsets.ClassLoader_parallelLockMap);
}

void loader_lock(Thread *t, const Loader *loader) {
    if (needs_locking(loader)) monitor_enter(t, loader_object(loader));
}

void loader_unlock(Thread *t, const Loader *loader) {
    if (needs_locking(loader)) monitor_exit(t, loader_object(loader));
}

/* Native code of the loader may have unlocked it. */
MAY_GC static void notify_loader(Thread *t, const Loader *loader) {
    if (monitor_is_held(t, loader_object(loader))) ASSERT(monitor_notify(t, loader_object(loader), true));
}

void loader_begin_load(Thread *t, Loader *loader, const Symbol *name, PendingLoad *load) {
    if (!needs_locking(loader)) return;
    *load = (PendingLoad){.next = loader->pending_loads, .thread = t, .name = name};
    loader->pending_loads = load;
}

void loader_end_load(Thread *t, Loader *loader, PendingLoad *load) {
    if (!needs_locking(loader)) return;
    PendingLoad **link = &loader->pending_loads;
    for (; *link != load; link = &(*link)->next) {
        if ((*link)->awaited != load) continue;
        (*link)->awaited = NULL; /* Those who wait for a load have come after it. */
        notify_loader(t, loader);
    }
    *link = load->next;
}

static const PendingLoad *awaited_by(const Loader *loader, const Thread *thread) {
    for (const PendingLoad *load = loader->pending_loads; load; load = load->next)
        if (load->thread == thread && load->awaited) return load->awaited;
    return NULL;
}

/* A load of the name that can end without `t`. If it cannot, the classes are circular, and `t` goes on to find that. */
static const PendingLoad *load_to_await(const Thread *t, const Loader *loader, const Symbol *name) {
    for (const PendingLoad *load = loader->pending_loads; load; load = load->next) {
        if (load->name != name) continue;
        const PendingLoad *step = load;
        while (step && step->thread != t) step = awaited_by(loader, step->thread);
        return step ? NULL : load;
    }
    return NULL;
}

void loader_await_load(Thread *t, Loader *loader, const Symbol *name) {
    if (!needs_locking(loader)) return;
    for (const PendingLoad *other = load_to_await(t, loader, name); other; other = load_to_await(t, loader, name)) {
        PendingLoad own;
        loader_begin_load(t, loader, NULL, &own);
        own.awaited = other;
        notify_loader(t, loader);
        while (own.awaited) monitor_wait_uninterruptibly(t, loader_object(loader));
        loader_end_load(t, loader, &own);
    }
}
