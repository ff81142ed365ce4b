#include "gc/references.h"

#include "base/flags.h"
#include "gc/gc.h"
#include "gc/slots.h"
#include "heap/bitmap.h"
#include "heap/roots.h"
#include "thread/safepoint.h"

#include <limits.h>

#define REFERENCES_PER_STEP 256
#define REFERENCES_AHEAD 8
#define GRANTED_REFERENCES 16384 /* For each worker, however short memory is, so that every trace clears some. */

static PendingReferencesLock lock; /* Guards the next two. */
static Ref *pending;               /* A root, made on first use. */
static uint32_t has_pending;       /* For the Reference Handler to sleep on, as it cannot read a root meanwhile. */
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
    ReferenceList *list = strength == STRENGTH_FINAL ? &found->finals : &found->references;
    found->was_refused = list->count >= GRANTED_REFERENCES && !VECTOR_TRY_RESERVE(list);
    if (found->was_refused) return false;
    VECTOR_PUSH(list, ref_encode(reference));
    return true;
}

static void store(Ref *slot, Ref value) {
    barrier_log_slot(slot);
    *slot = value;
    barrier_after_store(slot);
}

/* The caller holds the lock. */
static void make_pending(Object *reference) {
    if (!pending) pending = root_add(&permanent_roots, NULL);
    store(discovered_slot(reference), *pending);
    root_store(pending, reference);
}

static void make_finalizable(Object *reference) {
    store(next_slot(reference), ref_encode(reference));
    make_pending(reference);
}

static void clear_dead(Discovered *discovered, const Trace *trace, Strength strongest, Strength weakest) {
    LOCK_SCOPE(&lock);
    for (int worker = 0; worker < MOST_WORKERS; worker++) {
        const ReferenceList *found = &discovered->found[worker].references;
        for (uint32_t i = 0; i < found->count; i++) {
            Object *reference = ref_decode(found->items[i]);
            Strength strength = object_class(reference)->strength;
            Ref *referent = referent_slot(reference);
            if (strength < strongest || strength > weakest || !*referent || trace->survives(referent)) continue;
            *referent = 0;
            make_pending(reference);
        }
    }
}

/* Checks up to `most` of a list from `*checked` on, and drops those whose referents live. Returns how many it checked.
 */
static uint32_t drop_living(ReferenceList *list, uint32_t *checked, uint32_t most, const Trace *trace) {
    uint32_t count = MIN(list->count - *checked, most);
    for (uint32_t i = 0; i < count; i++) {
        Ref *referent = referent_slot(ref_decode(list->items[*checked]));
        if (!LOAD_RELAXED(*referent) || trace->survives(referent))
            list->items[*checked] = list->items[--list->count];
        else
            ++*checked;
    }
    return count;
}

/* Whether a referent is dead is decided for all FinalReferences before any is kept alive. Only the dead stay listed. */
static void resurrect_for_finalizers(Discovered *discovered, const Trace *trace) {
    for (int worker = 0; worker < MOST_WORKERS; worker++)
        drop_living(&discovered->found[worker].finals, &(uint32_t){0}, UINT32_MAX, trace);
    for (int worker = 0; worker < MOST_WORKERS; worker++) {
        const ReferenceList *finals = &discovered->found[worker].finals;
        for (uint32_t i = 0; i < finals->count; i++) trace->keep_alive(referent_slot(ref_decode(finals->items[i])));
    }
    trace->finish();
}

/* True if none is left. */
static bool queue_some_finals(Discovered *discovered) {
    LOCK_SCOPE(&lock);
    int left = REFERENCES_PER_STEP;
    for (int worker = 0; worker < MOST_WORKERS; worker++)
        for (ReferenceList *finals = &discovered->found[worker].finals; finals->count && left; left--)
            make_finalizable(ref_decode(finals->items[--finals->count]));
    return left;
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
    clear_dead(discovered, trace, STRENGTH_SOFT, STRENGTH_WEAK);
    resurrect_for_finalizers(discovered, trace);
    while (!queue_some_finals(discovered)) continue;
    clear_dead(discovered, trace, STRENGTH_PHANTOM, STRENGTH_PHANTOM);
    WeakRootSweep sweep = {{clear_if_dead}, trace};
    (trace->is_minor ? roots_visit_watched : roots_visit_registered)(ROOTS_WEAK, &sweep.visitor);
    references_abandon(discovered);
}

void references_abandon(Discovered *discovered) {
    for (int worker = 0; worker < MOST_WORKERS; worker++) {
        __auto_type found = &discovered->found[worker];
        if (!found->references.items && !found->finals.items) continue;
        VECTOR_FREE(&found->references);
        VECTOR_FREE(&found->finals);
        found->checked_finals = 0;
        found->was_refused = false;
    }
}

static void wake_handler(void) {
    LOCK_SCOPE(&lock);
    if (!pending || !*pending || has_pending) return;
    STORE_RELEASE(has_pending, true);
    os_futex_wake(&has_pending, INT_MAX);
}

/* Concurrent clearing. The marks are final, so which references die is settled, and the barrier in heap/barrier.h
 * keeps threads from seeing one that has not been cleared yet. */

static RootWalk weak_roots;
static bool has_weak_roots_left, has_resurrected;

bool references_preclean_step(Discovered *discovered, const Trace *trace) {
    for (int worker = 0; worker < MOST_WORKERS; worker++) {
        __auto_type found = &discovered->found[worker];
        if (drop_living(&found->finals, &found->checked_finals, REFERENCES_PER_STEP, trace)) return false;
    }
    return true;
}

void references_decide(Discovered *discovered, const Trace *trace) {
    discovered->is_open = false;
    resurrect_for_finalizers(discovered, trace);
    has_resurrected = false;
    for (int worker = 0; worker < MOST_WORKERS; worker++) has_resurrected |= discovered->found[worker].finals.count;
    weak_roots = (RootWalk){.is_only_weak = true};
    has_weak_roots_left = true;
}

/* What lives only for a finalizer is dead to soft and weak references. */
static bool is_dead_to(Strength strength, Ref referent) {
    if (strength == STRENGTH_STRONG || strength == STRENGTH_FINAL) return false;
    return awaits_sweep_as_dead(referent) || (LOAD_ACQUIRE(has_resurrected) && strength != STRENGTH_PHANTOM &&
                                              referent && bitmap_test(heap.recorded, referent));
}

void references_settle(Object *reference) {
    Ref *slot = referent_slot(reference), referent = LOAD_ACQUIRE(*slot);
    if (!is_dead_to(object_class(reference)->strength, referent) || !COMPARE_AND_SET(*slot, referent, 0)) return;
    LOCK_SCOPE(&lock);
    make_pending(reference);
}

static void settle_root(UNUSED RefVisitor *self, Ref *slot) {
    Ref ref = LOAD_RELAXED(*slot);
    if (awaits_sweep_as_dead(ref)) COMPARE_AND_SET(*slot, ref, 0);
}

static bool settle_some(ReferenceList *list) {
    for (int i = 0; i < REFERENCES_PER_STEP && list->count; i++) {
        if (list->count > REFERENCES_AHEAD) __builtin_prefetch(ref_decode(list->items[list->count - REFERENCES_AHEAD]));
        references_settle(ref_decode(list->items[--list->count]));
    }
    return !list->count;
}

/* A finalizer may make its object reachable again, so none runs until the weak references have been cleared. */
bool references_clear_step(Discovered *discovered) {
    for (int worker = 0; worker < MOST_WORKERS; worker++) TRY(settle_some(&discovered->found[worker].references));
    if (has_weak_roots_left) has_weak_roots_left = !roots_walk_step(&weak_roots, &(RefVisitor){settle_root});
    TRY(!has_weak_roots_left);
    STORE_RELEASE(has_resurrected, false);
    TRY(queue_some_finals(discovered));
    wake_handler();
    return true;
}

void references_publish(void) {
    int64_t now = os_nanos();
    if (!first_nanos) first_nanos = now;
    clock_millis = (now - first_nanos) / NANOS_PER_MILLI;
    free_megabytes = (heap.capacity - MIN(heap_used_bytes(), heap.capacity)) / MB;
    if (known.SoftReference && class_is_initialized(known.SoftReference))
        FIELD(class_mirror(known.SoftReference), int64_t, offsets.SoftReference_clock) = clock_millis;
    wake_handler();
}

Object *gc_take_pending_references(void) {
    LOCK_SCOPE(&lock);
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
