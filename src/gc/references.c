#include "gc/references.h"

#include "base/flags.h"
#include "gc/gc.h"
#include "gc/remember.h"
#include "gc/slots.h"
#include "heap/bitmap.h"
#include "heap/roots.h"
#include "heap/satb.h"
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
    int64_t idle = clock_millis - LOAD_HINT(FIELD(soft, int64_t, offsets.SoftReference_timestamp));
    return (double)idle <= (double)free_megabytes * (double)flags.SoftRefLRUPolicyMSPerMB;
}

bool references_discover(Discovered *discovered, int worker, Object *reference) {
    Strength strength = object_class(reference)->strength;
    if (!discovered->is_open || strength == STRENGTH_STRONG) return false;
    if (strength == STRENGTH_SOFT && !discovered->clears_soft && was_used_lately(reference)) return false;
    /* A FinalReference keeps its referent for the finalizer, and has `next` set from then on. */
    if (strength == STRENGTH_FINAL && LOAD_WHOLE(*next_slot(reference))) return false;
    __auto_type found = &discovered->found[worker];
    if (found->was_refused) return false;
    ReferenceList *list = &found->lists[strength == STRENGTH_FINAL     ? FINAL_LIST
                                        : strength == STRENGTH_PHANTOM ? PHANTOM_LIST
                                                                       : SOFT_AND_WEAK_LIST];
    found->was_refused = list->count >= GRANTED_REFERENCES && !VECTOR_TRY_RESERVE(list);
    if (found->was_refused) return false;
    VECTOR_PUSH(list, ref_encode(reference));
    return true;
}

static void store(Ref *slot, Ref value) {
    barrier_log_slot(slot);
    *slot = value;
    barrier_after_store(slot);
    /* Reference counting reads no cards, and logs nothing during an evacuation. */
    if (barrier_logs_fields && (traits_of(value) & REGION_TRACKED)) remember_tracked_slot(slot, region_of(value));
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

static void clear_dead(Discovered *discovered, const Trace *trace, ReferenceListKind kind) {
    LOCK_SCOPE(&lock);
    for (int worker = 0; worker < MOST_WORKERS; worker++) {
        const ReferenceList *found = &discovered->found[worker].lists[kind];
        for (uint32_t i = 0; i < found->count; i++) {
            Object *reference = ref_decode(found->items[i]);
            Ref *referent = referent_slot(reference);
            if (!*referent || trace->survives(referent)) continue;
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
        if (!LOAD_REF(*referent) || trace->survives(referent))
            list->items[*checked] = list->items[--list->count];
        else
            ++*checked;
    }
    return count;
}

/* Whether a referent is dead is decided for all FinalReferences before any is kept alive. Only the dead stay listed. */
static void resurrect_for_finalizers(Discovered *discovered, const Trace *trace) {
    for (int worker = 0; worker < MOST_WORKERS; worker++)
        drop_living(&discovered->found[worker].lists[FINAL_LIST], &(uint32_t){0}, UINT32_MAX, trace);
    for (int worker = 0; worker < MOST_WORKERS; worker++) {
        const ReferenceList *finals = &discovered->found[worker].lists[FINAL_LIST];
        for (uint32_t i = 0; i < finals->count; i++) trace->keep_alive(referent_slot(ref_decode(finals->items[i])));
    }
    trace->finish();
}

/* True if none is left. */
static bool queue_some_finals(Discovered *discovered) {
    LOCK_SCOPE(&lock);
    int left = REFERENCES_PER_STEP;
    for (int worker = 0; worker < MOST_WORKERS; worker++)
        for (ReferenceList *finals = &discovered->found[worker].lists[FINAL_LIST]; finals->count && left; left--)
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
    clear_dead(discovered, trace, SOFT_AND_WEAK_LIST);
    resurrect_for_finalizers(discovered, trace);
    while (!queue_some_finals(discovered)) continue;
    clear_dead(discovered, trace, PHANTOM_LIST);
    WeakRootSweep sweep = {{clear_if_dead}, trace};
    (trace->is_minor ? roots_visit_watched : roots_visit_registered)(ROOTS_WEAK, &sweep.visitor);
    references_abandon(discovered);
}

void references_abandon(Discovered *discovered) {
    for (int worker = 0; worker < MOST_WORKERS; worker++) {
        __auto_type found = &discovered->found[worker];
        for (int kind = 0; kind < REFERENCE_LIST_COUNT; kind++)
            if (found->lists[kind].items) VECTOR_FREE(&found->lists[kind]);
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

/* Concurrent clearing. The marks are frozen or final, so which references die is settled, and the barrier in
 * heap/barrier.h keeps threads from seeing one that has not been cleared yet. */

static RootWalk weak_roots;
static bool has_weak_roots_left;
static struct {
    int worker;
    uint32_t index;
} next_final; /* To be resurrected. */

bool references_preclean_step(Discovered *discovered, const Trace *trace) {
    for (int worker = 0; worker < MOST_WORKERS; worker++) {
        __auto_type found = &discovered->found[worker];
        if (drop_living(&found->lists[FINAL_LIST], &found->checked_finals, REFERENCES_PER_STEP, trace)) return false;
    }
    return true;
}

bool references_close(Discovered *discovered) {
    discovered->is_open = false;
    weak_roots = (RootWalk){.is_only_weak = true};
    has_weak_roots_left = true;
    next_final.worker = next_final.index = 0;
    bool has_finals = false;
    for (int worker = 0; worker < MOST_WORKERS; worker++) {
        discovered->found[worker].checked_finals = 0;
        has_finals |= discovered->found[worker].lists[FINAL_LIST].count > 0;
    }
    return has_finals;
}

/* While the marks are frozen, a thread may get an unmarked object from a weak root, and make a new reference to it. So
 * only the references that the marking has found are cleared then. */
static bool loses_referent(const Object *reference, Ref referent) {
    Strength strength = object_class(reference)->strength;
    if (strength == STRENGTH_STRONG || strength == STRENGTH_FINAL || !is_unmarked(referent)) return false;
    return heap.has_final_marks || (strength != STRENGTH_PHANTOM && satb_was_marked_at_freeze(ref_encode(reference)));
}

void references_settle(Object *reference) {
    Ref *slot = referent_slot(reference), referent = LOAD_ACQUIRE(*slot);
    if (!loses_referent(reference, referent) || !COMPARE_AND_SET(*slot, referent, 0)) return;
    LOCK_SCOPE(&lock);
    make_pending(reference);
}

static void settle_root(UNUSED RefVisitor *self, Ref *slot) {
    Ref ref = LOAD_REF(*slot);
    if (awaits_sweep_as_dead(ref)) COMPARE_AND_SET(*slot, ref, 0);
}

static bool settle_some(ReferenceList *list) {
    for (int i = 0; i < REFERENCES_PER_STEP && list->count; i++) {
        if (list->count > REFERENCES_AHEAD) __builtin_prefetch(ref_decode(list->items[list->count - REFERENCES_AHEAD]));
        references_settle(ref_decode(list->items[--list->count]));
    }
    return !list->count;
}

static bool settle_step(Discovered *discovered, ReferenceListKind kind) {
    for (int worker = 0; worker < MOST_WORKERS; worker++) TRY(settle_some(&discovered->found[worker].lists[kind]));
    return true;
}

bool references_decide_step(Discovered *discovered, const Trace *trace) {
    return settle_step(discovered, SOFT_AND_WEAK_LIST) && references_preclean_step(discovered, trace);
}

bool references_resurrect_step(Discovered *discovered, const Trace *trace) {
    const ReferenceList *finals = &discovered->found[next_final.worker].lists[FINAL_LIST];
    for (int i = 0; i < REFERENCES_PER_STEP && next_final.index < finals->count; i++)
        trace->keep_alive(referent_slot(ref_decode(finals->items[next_final.index++])));
    TRY(next_final.index == finals->count);
    next_final.index = 0;
    return ++next_final.worker == MOST_WORKERS;
}

bool references_clear_step(Discovered *discovered) {
    TRY(settle_step(discovered, SOFT_AND_WEAK_LIST) && settle_step(discovered, PHANTOM_LIST));
    if (has_weak_roots_left) has_weak_roots_left = !roots_walk_step(&weak_roots, &(RefVisitor){settle_root});
    TRY(!has_weak_roots_left && queue_some_finals(discovered));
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
