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
#include "thread/safepoint.h"
#include "thread/threads.h"

/* A task is a marked object in its low half; its high half says from which part an array is to be scanned. */
#define ARRAY_PART 512
#define PREFETCH_DEPTH 8
#define TASKS_BETWEEN_CHECKS 128

typedef struct {
    RefVisitor visitor; /* For roots. */
    WorkStack stack;
    uint32_t *live; /* By region, from heap.first. */
    int index;
} CACHE_ALIGNED Marker;

static Marker markers[MOST_WORKERS];
static int marker_count, running;
static RegionId end_region;
static Discovered discovered;
static Overflow unscanned;
static const Thread *yielding_thread;
static int64_t deadline_nanos = INT64_MAX;
static const Lifetime *newest_lifetime; /* When marking began. */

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
        STORE_RELAXED(heap.marks[ref / 64], heap.marks[ref / 64] | bitmap_bit(ref));
    else if (!bitmap_set_shared(heap.marks, ref))
        return;
    queue_task(marker, ref);
}

static ALWAYS_INLINE void mark_slot_alone(void *marker, Ref *slot) { mark(marker, LOAD_RELAXED(*slot), false); }
static ALWAYS_INLINE void mark_slot_shared(void *marker, Ref *slot) { mark(marker, LOAD_RELAXED(*slot), true); }
static void mark_root(RefVisitor *self, Ref *slot) { mark_slot_shared(self, slot); }

static NOINLINE void reach_lifetime(Marker *marker, Lifetime *lifetime) {
    if (!LOAD_RELAXED(lifetime->is_reached) && !__atomic_exchange_n(&lifetime->is_reached, true, __ATOMIC_RELAXED))
        root_set_visit(&lifetime->roots, &marker->visitor);
}

static void reach_class(Class *type) { reach_lifetime(&markers[0], type->lifetime); }

static NOINLINE void scan_unusual(Marker *marker, Object *object, const Class *type) {
    if (type->shape == SHAPE_MIRROR) {
        const Class *mirrored = mirror_class(object);
        if (mirrored) reach_lifetime(marker, mirrored->lifetime);
    } else if (type->shape == SHAPE_LOADER) {
        const Loader *loader = meta_pointer(LOAD_ACQUIRE(FIELD(object, MetaRef, offsets.ClassLoader_vm_loader)));
        if (loader) reach_lifetime(marker, loader->lifetime);
    } else {
        Ref referent = LOAD_RELAXED(*referent_slot(object));
        if ((traits_of(referent) & REGION_MARKING) && !bitmap_test(heap.marks, referent) &&
            !references_discover(&discovered, marker->index, object))
            mark(marker, referent, true);
    }
}

static ALWAYS_INLINE void scan(Marker *marker, Task task, bool shared) {
    Object *object = ref_decode((Ref)task);
    const Class *type = object_class(object);
    size_t part = task >> 32;
    if (LIKELY(!part)) {
        marker->live[region_of((Ref)task) - heap.first] += (uint32_t)object_bytes_as(object, type);
        if (UNLIKELY(!LOAD_RELAXED(type->lifetime->is_reached))) reach_lifetime(marker, type->lifetime);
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
        while (end > first) mark(marker, LOAD_RELAXED(*--end), shared);
    }
}

static bool must_yield(void) {
    if (yielding_thread) return LOAD_RELAXED(yielding_thread->poll_limit) == POLL_REQUESTED;
    return deadline_nanos != INT64_MAX && os_nanos() >= deadline_nanos;
}

/* Tasks pass through a short queue, so that each object is in the cache by the time it is scanned. */
static ALWAYS_INLINE void drain_as(Marker *marker, bool shared) {
    Task queue[PREFETCH_DEPTH];
    size_t head = 0, tail = 0;
    for (;;) {
        while (tail - head < PREFETCH_DEPTH && !work_is_empty(&marker->stack)) {
            Task task = queue[tail++ % PREFETCH_DEPTH] = *--marker->stack.top;
            __builtin_prefetch(ref_decode((Ref)task));
        }
        if (head == tail || (head % TASKS_BETWEEN_CHECKS == 0 && must_yield())) break;
        scan(marker, queue[head++ % PREFETCH_DEPTH], shared);
        if (shared) work_share(&marker->stack);
    }
    while (head < tail) queue_task(marker, queue[head++ % PREFETCH_DEPTH]);
}

static NOINLINE void drain_alone(Marker *marker) { drain_as(marker, false); }
static NOINLINE void drain_shared(Marker *marker) { drain_as(marker, true); }

static bool take_satb_buffer(Marker *marker) {
    SatbBuffer *buffer = TRY(satb_take());
    for (uint32_t i = 0; i < buffer->count; i++) mark(marker, buffer->refs[i], true);
    os_free(buffer);
    return true;
}

static bool take_more(Marker *marker) {
    return overflow_take(&unscanned, queue_put_off, marker) || take_satb_buffer(marker);
}

/* A worker that yields keeps its tasks, but goes on stealing until all have stopped. */
static void trace(int worker) {
    Marker *marker = &markers[worker];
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
}

static void mark_thread_roots(void) {
    for (Thread *t = threads; t; t = t->next) thread_visit_roots(t, &markers[0].visitor, reach_class);
}

void mark_begin(bool clears_soft) {
    if (hooks.drop_dead_code) hooks.drop_dead_code();
    end_region = heap.end;
    prepare_markers(1);
    references_open(&discovered, clears_soft);
    newest_lifetime = lifetimes;
    for (Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next) {
        lifetime->is_reached = false;
        if (lifetime->is_permanent || lifetime->holds || !flags.ClassUnloading) reach_lifetime(&markers[0], lifetime);
    }
    roots_visit_registered(ROOTS_STRONG, &markers[0].visitor);
    mark_thread_roots();
}

bool mark_trace(int workers, const Thread *yielder) {
    prepare_markers(workers);
    for (int other = 1; other < marker_count; other++)
        while (!work_is_empty(&markers[other].stack)) queue_task(&markers[0], *--markers[other].stack.top);
    running = workers;
    yielding_thread = yielder;
    workers_run(workers, trace);
    bool has_finished = !must_yield();
    yielding_thread = NULL;
    return has_finished;
}

void mark_trace_until(int workers, int64_t deadline) {
    deadline_nanos = deadline;
    mark_trace(workers, NULL);
    deadline_nanos = INT64_MAX;
}

static void mark_recorded(void) {
    FOR_EACH_REGION(id, REGION_MARKING) {
        const Object *object;
        for (BitmapWalk walk = bitmap_walk(heap.recorded, id); (object = bitmap_next(&walk));)
            mark(&markers[0], ref_encode(object), false);
    }
}

/* SATB covers only what was reachable when the marking began. This adds the lifetimes that were created since, and
 * those that the VM has found through its own tables, which have no write barrier. */
void mark_roots_again(void) {
    bool is_new = true;
    for (Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next) {
        is_new &= lifetime != newest_lifetime;
        if (is_new || lifetime->holds) reach_lifetime(&markers[0], lifetime);
    }
    mark_thread_roots();
    if (satb_was_refused()) mark_recorded();
}

static bool survives(Ref *slot) { return !(traits_of(*slot) & REGION_MARKING) || bitmap_test(heap.marks, *slot); }
static void keep_alive(Ref *slot) { mark(&markers[0], *slot, false); }

static void finish(void) {
    do drain_alone(&markers[0]);
    while (overflow_take(&unscanned, queue_put_off, &markers[0]));
}

void mark_end(void) {
    references_process(&discovered, &(Trace){survives, keep_alive, finish, .is_minor = false});
    if (hooks.unload_classes) hooks.unload_classes();
    FOR_EACH_REGION(id, REGION_MARKING) {
        regions[id].live = 0;
        for (int i = 0; i < marker_count; i++) regions[id].live += markers[i].live[id - heap.first];
    }
    mark_abandon();
}

void mark_abandon(void) {
    for (; marker_count > 0; marker_count--) {
        work_release(&markers[marker_count - 1].stack);
        os_free(markers[marker_count - 1].live);
    }
    overflow_clear(&unscanned);
    references_abandon(&discovered);
    satb_discard();
}
