/* Tri-colour marking. An object is white while its bit is clear, grey once the bit is set and it waits on a work
 * stack, and black after its slots have been scanned. The marking ends when nothing is grey, and what is still white
 * is dead.
 *
 * During a concurrent marking, the program could hide a white object: it copies the only reference into a black
 * object, and then erases the original. The SATB write barrier prevents this by recording each reference that is
 * about to be overwritten (see heap/satb.h), and the marker treats those records as roots. So everything that was
 * reachable at the start gets marked. Newer objects lie outside the marked regions or are born marked, and count as
 * live. An object that dies meanwhile is floating garbage, which the next cycle finds. */
#include "gc/mark.h"

#include "base/flags.h"
#include "gc/overflow.h"
#include "gc/references.h"
#include "gc/slots.h"
#include "heap/bitmap.h"
#include "heap/roots.h"
#include "heap/satb.h"
#include "model/hooks.h"
#include "thread/roster.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

/* A task is a marked object in its low half; its high half says from which part an array is to be scanned.
 * Or the high half is ROOT_CHUNK, and the low half the first of some chunks of roots. */
#define ROOT_CHUNK UINT32_MAX
#define LIFETIMES_PER_STEP 256
#define REGIONS_PER_STEP 1024
#define ARRAY_PART 512
#define USUAL_FIELD_BYTES 31 /* The fields of a small object may reach into the next cache line. */
#define BATCH_TASKS 16
#define MOST_BATCHED_FIELDS 32
#define BATCHES_BETWEEN_CHECKS 16

typedef struct {
    RefVisitor visitor; /* For roots. */
    WorkStack stack;
    uint32_t *live; /* By region, from heap.first. */
    size_t found_bytes;
    int index;
} CACHE_ALIGNED Marker;

static Marker markers[MOST_WORKERS];
static int marker_count, most_markers, running;
static RegionId end_region;
static Discovered discovered;
static Overflow unscanned;
static const Thread *yielding_thread;
static int64_t deadline_nanos = INT64_MAX;
static Lifetime *next_lifetime; /* To be looked at for a hold, or to be forgotten. */
static RegionId next_counted;
static bool has_yielded, is_preparing, is_forgetting;
static __thread Marker *own_marker;

static NOINLINE void queue_on_full_stack(Marker *marker, Task task) {
    bool is_whole_object = task == (Ref)task;
    if (work_try_grow(&marker->stack, 1) || !is_whole_object || !overflow_add(&unscanned, (Ref)task))
        work_push(&marker->stack, task);
}

static ALWAYS_INLINE void queue_task(Marker *marker, Task task) {
    if (LIKELY(marker->stack.top != marker->stack.end))
        *marker->stack.top++ = task;
    else
        queue_on_full_stack(marker, task);
}

static void queue_put_off(void *marker, Object *object) { queue_task(marker, ref_encode(object)); }

static ALWAYS_INLINE void mark(Marker *marker, Ref ref, bool shared) {
    if (!(traits_of(ref) & REGION_MARKING) || bitmap_test(heap.marks, ref)) return;
    if (!shared)
        STORE_WHOLE(heap.marks[ref / 64], heap.marks[ref / 64] | bitmap_bit(ref));
    else if (!bitmap_set_shared(heap.marks, ref))
        return;
    queue_task(marker, ref);
}

static ALWAYS_INLINE void mark_slot_alone(void *marker, Ref *slot) { mark(marker, LOAD_REF(*slot), false); }
static ALWAYS_INLINE void mark_slot_shared(void *marker, Ref *slot) { mark(marker, LOAD_REF(*slot), true); }
static void mark_root(RefVisitor *self, Ref *slot) { mark_slot_shared(self, slot); }

static void queue_roots(Marker *marker, const RootChunk *first) {
    if (first) work_push(&marker->stack, (Task)ROOT_CHUNK << 32 | meta_ref(first));
}

static NOINLINE void reach_lifetime(Marker *marker, Lifetime *lifetime) {
    if (!LOAD_WHOLE(lifetime->is_reached) && !__atomic_exchange_n(&lifetime->is_reached, true, RELAXED_WHOLE))
        queue_roots(marker, LOAD_ACQUIRE(lifetime->roots.chunks));
}

static void reach_class(Class *type) { reach_lifetime(own_marker, type->lifetime); }

static NOINLINE void scan_unusual(Marker *marker, Object *object, const Class *type) {
    if (type->shape == SHAPE_MIRROR) {
        const Class *mirrored = mirror_class(object);
        if (mirrored) reach_lifetime(marker, mirrored->lifetime);
    } else if (type->shape == SHAPE_LOADER) {
        const Loader *loader = meta_pointer(LOAD_ACQUIRE(FIELD(object, MetaRef, offsets.ClassLoader_vm_loader)));
        if (loader) reach_lifetime(marker, loader->lifetime);
    } else {
        Ref referent = LOAD_REF(*referent_slot(object));
        if ((traits_of(referent) & REGION_MARKING) && !bitmap_test(heap.marks, referent) &&
            !references_discover(&discovered, marker->index, object))
            mark(marker, referent, true);
    }
}

static ALWAYS_INLINE void scan(Marker *marker, Task task, bool shared) {
    size_t part = task >> 32;
    if (UNLIKELY(part == ROOT_CHUNK))
        return queue_roots(marker, root_chunk_visit(meta_pointer((MetaRef)task), &marker->visitor));
    Object *object = ref_decode((Ref)task);
    const Class *type = object_class(object);
    if (LIKELY(!part)) {
        size_t bytes = object_bytes_as(object, type);
        marker->live[region_of((Ref)task) - heap.first] += (uint32_t)bytes;
        STORE_HINT(marker->found_bytes, marker->found_bytes + bytes);
        if (UNLIKELY(!LOAD_WHOLE(type->lifetime->is_reached))) reach_lifetime(marker, type->lifetime);
    }
    if (type->shape < SHAPE_REF_ARRAY) {
        if (shared)
            visit_strong_fields(object, type, mark_slot_shared, marker);
        else
            visit_strong_fields(object, type, mark_slot_alone, marker);
        if (UNLIKELY(type->shape != SHAPE_PLAIN)) scan_unusual(marker, object, type);
    } else if (type->shape == SHAPE_REF_ARRAY) {
        Ref *first = ARRAY_DATA(object, Ref) + part * ARRAY_PART, *end = ARRAY_DATA(object, Ref) + array_length(object);
        if (end - first > ARRAY_PART) {
            end = first + ARRAY_PART;
            work_push(&marker->stack, task + ((Task)1 << 32));
        }
        if (shared)
            visit_occupied_slots(first, end, mark_slot_shared, marker);
        else
            visit_occupied_slots(first, end, mark_slot_alone, marker);
    }
}

static bool must_yield(void) {
    bool must = yielding_thread ? LOAD_HINT(yielding_thread->poll_limit) == POLL_REQUESTED
                                : deadline_nanos != INT64_MAX && os_nanos() >= deadline_nanos;
    if (must) STORE_ORDERED_BY(workers_run, has_yielded, true);
    return must;
}

/* The references that a batch of objects hold. Their marks are tested without a branch. */
typedef struct {
    Ref refs[BATCH_TASKS * MOST_BATCHED_FIELDS];
    size_t count;
} Children;

static ALWAYS_INLINE void mark_children(Marker *marker, Children *children, bool shared) {
    const Ref *refs = children->refs;
    size_t count = children->count;
    children->count = 0;
    if (shared || !work_try_reserve(&marker->stack, count)) {
        while (count > 0) mark(marker, refs[--count], shared);
        return;
    }
    Task *top = marker->stack.top;
    for (uint64_t *marks = heap.marks; count > 0;) {
        Ref ref = refs[--count];
        uint64_t word = marks[ref / 64];
        STORE_WHOLE(marks[ref / 64], word | bitmap_bit(ref));
        *top = ref;
        top += !(word & bitmap_bit(ref));
    }
    marker->stack.top = top;
}

static NOINLINE void scan_at_once(Marker *marker, Task task, bool shared) { scan(marker, task, shared); }

static ALWAYS_INLINE void scan_batch(Marker *marker, const Task *batch, size_t count, Children *children, bool shared) {
    size_t kept = 0;
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        Task task = batch[i];
        Object *object = ref_decode((Ref)task);
        const Class *type = task == (Ref)task ? object_class(object) : NULL;
        bool is_usual = type && (type->shape == SHAPE_PLAIN || type->shape == SHAPE_PRIMITIVE_ARRAY) &&
                        type->ref_count <= MOST_BATCHED_FIELDS && LOAD_WHOLE(type->lifetime->is_reached);
        if (UNLIKELY(!is_usual)) {
            scan_at_once(marker, task, shared);
            continue;
        }
        size_t bytes = object_bytes_as(object, type);
        marker->live[region_of((Ref)task) - heap.first] += (uint32_t)bytes;
        found += bytes;
        const uint32_t *offset = type->ref_offsets;
        for (uint32_t left = type->ref_count; left > 0; left--) {
            Ref child = children->refs[kept] = LOAD_REF(FIELD(object, Ref, *offset++));
            kept += (traits_of(child) & REGION_MARKING) != 0;
        }
    }
    STORE_HINT(marker->found_bytes, marker->found_bytes + found);
    children->count = kept;
    for (size_t i = 0; i < kept; i++) __builtin_prefetch(&heap.marks[children->refs[i] / 64], 1);
}

static ALWAYS_INLINE size_t take_batch(Marker *marker, Task *batch) {
    size_t count = MIN((size_t)(marker->stack.top - marker->stack.base), BATCH_TASKS);
    Task *top = marker->stack.top;
    for (size_t i = 0; i < count; i++) {
        batch[i] = *--top;
        __builtin_prefetch(ref_decode((Ref)batch[i]));
        __builtin_prefetch((char *)ref_decode((Ref)batch[i]) + USUAL_FIELD_BYTES);
    }
    marker->stack.top = top;
    return count;
}

static bool take_satb_buffer(Marker *marker) {
    SatbBuffer *buffer = TRY(satb_take());
    for (uint32_t i = 0; i < buffer->count; i++) __builtin_prefetch(&heap.marks[buffer->refs[i] / 64]);
    for (uint32_t i = 0; i < buffer->count; i++) mark(marker, buffer->refs[i], true);
    os_free(buffer);
    return true;
}

/* A pipeline. In each turn one batch is fetched into the cache, the one before it is scanned, and the children of the
 * one before that are marked. */
static ALWAYS_INLINE void drain_as(Marker *marker, bool shared) {
    Task batches[2][BATCH_TASKS];
    Children children[2];
    children[0].count = children[1].count = 0;
    for (size_t waiting = 0, turn = 0;; turn++) {
        size_t now = turn % 2, other = 1 - now;
        if (!waiting) {
            mark_children(marker, &children[other], shared);
            waiting = take_batch(marker, batches[now]);
        }
        if (!waiting) return;
        if (turn % BATCHES_BETWEEN_CHECKS == 0) {
            if (must_yield()) {
                mark_children(marker, &children[other], shared);
                while (waiting > 0) queue_task(marker, batches[now][--waiting]);
                return;
            }
            take_satb_buffer(marker);
        }
        size_t next = take_batch(marker, batches[other]);
        scan_batch(marker, batches[now], waiting, &children[now], shared);
        mark_children(marker, &children[other], shared);
        waiting = next;
        if (shared) work_share(&marker->stack);
    }
}

static NOINLINE void drain_alone(Marker *marker) { drain_as(marker, false); }
static NOINLINE void drain_shared(Marker *marker) { drain_as(marker, true); }

static bool take_lifetimes(Marker *marker) {
    TRY(!marker->index && next_lifetime);
    for (int i = 0; i < LIFETIMES_PER_STEP && next_lifetime; i++, next_lifetime = next_lifetime->next)
        if (next_lifetime->is_permanent || LOAD_WHOLE(next_lifetime->holds) || !flags.ClassUnloading)
            reach_lifetime(marker, next_lifetime);
    return true;
}

static bool take_more(Marker *marker) {
    return overflow_take(&unscanned, queue_put_off, marker) || take_lifetimes(marker) ||
           roster_visit_next(&marker->visitor, reach_class) || take_satb_buffer(marker);
}

/* A worker that yields keeps its tasks, but goes on stealing until all have stopped. */
static void trace(int worker) {
    Marker *marker = own_marker = &markers[worker];
    do (running > 1 ? drain_shared : drain_alone)(marker);
    while ((!must_yield() && take_more(marker)) || work_steal(&marker->stack));
}

static void prepare_markers(int count) {
    for (; marker_count < count; marker_count++) {
        Marker *marker = &markers[marker_count];
        marker->visitor.visit = mark_root;
        marker->live = os_allocate((end_region - heap.first) * sizeof *marker->live);
        marker->index = marker_count;
    }
    STORE_HINT(most_markers, MAX(most_markers, count));
}

static void mark_awake_threads(void) {
    own_marker = &markers[0];
    FOR_EACH_AWAKE (t) thread_visit_roots(t, &markers[0].visitor, reach_class);
}

void mark_begin(MarkEffort effort) {
    if (effort != MARK_QUICKLY && hooks.drop_dead_code) hooks.drop_dead_code();
    end_region = heap.end;
    for (int i = 0; i < MOST_WORKERS; i++) markers[i].found_bytes = 0;
    prepare_markers(1);
    references_open(&discovered, effort == MARK_CLEARING_SOFT);
    next_lifetime = lifetimes;
    is_preparing = is_forgetting = false;
    const RootSet *set;
    for (uint32_t i = 0; (set = roots_registered_set(i)); i++)
        if (!set->is_weak) queue_roots(&markers[0], set->chunks);
    roster_begin_round();
    mark_awake_threads();
}

bool mark_trace(int workers, const Thread *yielder) {
    if (satb_has_frozen_marks) return true;
    prepare_markers(workers);
    for (int other = 1; other < marker_count; other++)
        while (!work_is_empty(&markers[other].stack)) queue_task(&markers[0], *--markers[other].stack.top);
    running = workers;
    yielding_thread = yielder;
    has_yielded = false;
    workers_run(workers, trace);
    bool has_finished = !has_yielded;
    yielding_thread = NULL;
    return has_finished;
}

bool mark_trace_until(int workers, int64_t deadline) {
    deadline_nanos = deadline;
    bool has_finished = mark_trace(workers, NULL);
    deadline_nanos = INT64_MAX;
    return has_finished;
}

void mark_born(const char *start, size_t bytes) {
    bitmap_set_range(heap.marks, ref_encode((const Object *)start), bytes >> REF_SHIFT);
    if (UNLIKELY(satb_has_frozen_marks)) satb_note_born(ref_encode((const Object *)start), bytes >> REF_SHIFT);
    markers[0].live[region_at(start) - heap.first] += (uint32_t)bytes;
    regions[region_at(start)].live += (uint32_t)bytes; /* In case the sum has been taken already. */
}

size_t mark_found_bytes(void) {
    size_t bytes = 0;
    for (int i = 0; i < LOAD_HINT(most_markers); i++) bytes += LOAD_HINT(markers[i].found_bytes);
    return bytes;
}

static void mark_recorded(void) {
    FOR_EACH_REGION(id, REGION_MARKING) {
        const Object *object;
        for (BitmapWalk walk = bitmap_walk(heap.recorded, id); (object = bitmap_next(&walk));)
            mark(&markers[0], ref_encode(object), false);
    }
}

/* SATB covers only what was reachable when the marking began. Threads may since have found classes through the VM's
 * own tables, which have no write barrier. */
void mark_roots_again(void) {
    mark_awake_threads();
    if (satb_was_refused()) mark_recorded();
}

static bool survives(Ref *slot) { return !is_unmarked(LOAD_REF(*slot)); }

static void keep_alive(Ref *slot) { mark(&markers[0], *slot, false); }

static void finish(void) {
    do drain_alone(&markers[0]);
    while (overflow_take(&unscanned, queue_put_off, &markers[0]));
}

static const Trace marking = {survives, keep_alive, finish, .is_minor = false};

static bool count_live_step(void) {
    for (RegionId end = MIN(next_counted + REGIONS_PER_STEP, end_region); next_counted < end; next_counted++) {
        if (!(LOAD_WHOLE(region_traits[next_counted]) & REGION_MARKING)) continue;
        regions[next_counted].live = 0;
        for (int i = 0; i < marker_count; i++) regions[next_counted].live += markers[i].live[next_counted - heap.first];
    }
    return next_counted == end_region;
}

static void unload(void) {
    if (hooks.unload_classes) hooks.unload_classes();
    next_counted = heap.first;
}

static bool prepare_unloading_step(void) {
    bool is_first = !is_preparing;
    is_preparing = true;
    return !hooks.prepare_unloading || hooks.prepare_unloading(is_first);
}

static void release(void) {
    for (; marker_count > 0; marker_count--) {
        work_release(&markers[marker_count - 1].stack);
        os_free(markers[marker_count - 1].live);
    }
    overflow_clear(&unscanned);
    references_abandon(&discovered);
    satb_discard();
}

bool mark_forget_step(void) {
    if (!is_forgetting) {
        release();
        next_lifetime = LOAD_ACQUIRE(lifetimes);
    }
    is_forgetting = true;
    for (int i = 0; i < LIFETIMES_PER_STEP && next_lifetime; i++, next_lifetime = next_lifetime->next)
        STORE_WHOLE(next_lifetime->is_reached, false);
    return !next_lifetime;
}

void mark_end(void) {
    references_process(&discovered, &marking);
    while (!prepare_unloading_step()) continue;
    unload();
    while (!count_live_step()) continue;
    while (!mark_forget_step()) continue;
}

bool mark_prepare_end_step(void) {
    return !discovered.is_open || (references_preclean_step(&discovered, &marking) && prepare_unloading_step());
}

bool mark_freeze_for_finalizers(void) {
    TRY(discovered.is_open && references_close(&discovered));
    satb_freeze_marks();
    return true;
}

bool mark_decide_step(void) { return references_decide_step(&discovered, &marking); }
void mark_thaw(void) { satb_has_frozen_marks = false; }
bool mark_resurrect_step(void) { return references_resurrect_step(&discovered, &marking); }

void mark_end_but_for_clearing(void) {
    satb_discard();
    heap.has_final_marks = true;
    unload();
}

bool mark_clear_step(void) { return references_clear_step(&discovered) && count_live_step(); }

void mark_finish_clearing(void) {
    while (satb_has_frozen_marks && !mark_decide_step()) continue;
    if (!heap.has_final_marks || !barrier_is_marking()) return;
    while (!references_clear_step(&discovered)) continue;
}

void mark_abandon(void) {
    mark_finish_clearing();
    while (!mark_forget_step()) continue;
}
