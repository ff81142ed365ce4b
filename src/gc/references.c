#include "gc/references.h"

#include "base/flags.h"
#include "gc/gc.h"
#include "gc/slots.h"
#include "heap/regions.h"
#include "heap/roots.h"
#include "thread/safepoint.h"

#include <limits.h>

#define GRANTED_REFERENCES 16384 /* For each worker, however short memory is, so that every trace clears some. */

static Ref *pending;         /* A root, made on first use. */
static uint32_t has_pending; /* For the Reference Handler to sleep on, as it cannot read a root meanwhile. */
static int64_t clock_millis, first_nanos;
static size_t free_megabytes; /* After the latest collection. */

void references_open(Discovered *discovered, bool clears_soft) {
    discovered->is_open = true;
    discovered->clears_soft = clears_soft;
}

static Ref *next_slot(const Object *reference) { return &FIELD(reference, Ref, offsets.Reference_next); }

static bool was_used_lately(const Object *soft) {
    int64_t idle = clock_millis - LOAD_RELAXED(FIELD(soft, int64_t, offsets.SoftReference_timestamp));
    return (double)idle <= (double)free_megabytes * (double)flags.SoftRefLRUPolicyMSPerMB;
}

bool references_discover(Discovered *discovered, int worker, Object *reference) {
    Strength strength = object_class(reference)->strength;
    if (!discovered->is_open || strength == STRENGTH_STRONG) return false;
    if (strength == STRENGTH_SOFT && !discovered->clears_soft && was_used_lately(reference)) return false;
    /* A FinalReference keeps its referent for the finalizer, and has `next` set from then on. */
    if (strength == STRENGTH_FINAL && LOAD_RELAXED(*next_slot(reference))) return false;
    __auto_type found = &discovered->found[worker];
    if (found->was_refused) return false;
    found->was_refused = found->references.count >= GRANTED_REFERENCES && !VECTOR_TRY_RESERVE(&found->references);
    if (found->was_refused) return false;
    VECTOR_PUSH(&found->references, ref_encode(reference));
    return true;
}

static void store(Ref *slot, Ref value) {
    *slot = value;
    barrier_after_store(slot);
}

static void make_pending(Object *reference) {
    if (!pending) pending = root_add(&permanent_roots, NULL);
    store(discovered_slot(reference), *pending);
    root_store(pending, reference);
}

/* Whether a referent is dead is decided for all references of a strength before any of them is kept alive. */
static void process(Discovered *discovered, const Trace *trace, Strength strongest, Strength weakest) {
    for (int worker = 0; worker < MOST_WORKERS; worker++) {
        __auto_type found = &discovered->found[worker].references;
        for (uint32_t i = 0; i < found->count; i++) {
            Object *reference = ref_decode(found->items[i]);
            Strength strength = object_class(reference)->strength;
            Ref *referent = referent_slot(reference);
            if (strength < strongest || strength > weakest || !*referent || trace->survives(referent)) continue;
            if (strength == STRENGTH_FINAL)
                store(next_slot(reference), ref_encode(reference));
            else
                *referent = 0;
            make_pending(reference);
        }
    }
}

static void resurrect_for_finalizers(Discovered *discovered, const Trace *trace) {
    for (int worker = 0; worker < MOST_WORKERS; worker++) {
        __auto_type found = &discovered->found[worker].references;
        for (uint32_t i = 0; i < found->count; i++) {
            const Object *reference = ref_decode(found->items[i]);
            if (object_class(reference)->strength == STRENGTH_FINAL) trace->keep_alive(referent_slot(reference));
        }
    }
    trace->finish();
}

typedef struct {
    RefVisitor visitor;
    const Trace *trace;
} WeakRootSweep;

static void clear_if_dead(RefVisitor *self, Ref *slot) {
    if (!((WeakRootSweep *)self)->trace->survives(slot)) *slot = 0;
}

void references_process(Discovered *discovered, const Trace *trace) {
    discovered->is_open = false;
    process(discovered, trace, STRENGTH_SOFT, STRENGTH_FINAL);
    resurrect_for_finalizers(discovered, trace);
    process(discovered, trace, STRENGTH_PHANTOM, STRENGTH_PHANTOM);
    WeakRootSweep sweep = {{clear_if_dead}, trace};
    (trace->is_minor ? roots_visit_watched : roots_visit_registered)(ROOTS_WEAK, &sweep.visitor);
    references_abandon(discovered);
}

void references_abandon(Discovered *discovered) {
    for (int worker = 0; worker < MOST_WORKERS; worker++) {
        if (!discovered->found[worker].references.items) continue;
        VECTOR_FREE(&discovered->found[worker].references);
        discovered->found[worker].was_refused = false;
    }
}

void references_publish(void) {
    int64_t now = os_nanos();
    if (!first_nanos) first_nanos = now;
    clock_millis = (now - first_nanos) / NANOS_PER_MILLI;
    free_megabytes = (heap.capacity - MIN(heap_used_bytes(), heap.capacity)) / MB;
    if (known.SoftReference && class_is_initialized(known.SoftReference))
        FIELD(class_mirror(known.SoftReference), int64_t, offsets.SoftReference_clock) = clock_millis;

    if (!pending || !*pending || has_pending) return;
    STORE_RELEASE(has_pending, true);
    os_futex_wake(&has_pending, INT_MAX);
}

Object *gc_take_pending_references(void) {
    if (!__atomic_exchange_n(&has_pending, false, __ATOMIC_ACQ_REL)) return NULL;
    Object *first = root_get(pending);
    root_store(pending, NULL);
    return first;
}

bool gc_has_pending_references(void) { return LOAD_ACQUIRE(has_pending); }

void gc_wait_for_pending_references(Thread *t) {
    safe_region_enter(t);
    while (!gc_has_pending_references()) os_futex_wait(&has_pending, false, -1);
    safe_region_leave(t);
}
