/* Evacuation copies each live object of the collected regions (the collection set) elsewhere, and then frees those
 * regions whole. Its cost follows the live objects, not the dead ones.
 *
 * 1. It lists the dirty cards of the old generation. They hold every old slot that can refer into the collection
 *    set.
 * 2. Each root, and each slot on those cards, that refers into the set becomes a task on a worker's stack.
 * 3. For a task, the worker copies the object into one of its PLABs, and overwrites the original's header with a
 *    forwarding pointer. It updates the slot, and pushes the copy's own slots as new tasks. A later task for the
 *    same object finds the forwarding pointer, and only updates its slot.
 * 4. Reference objects are processed, and the regions are freed.
 *
 * Two workers may copy one object at the same time. Each then tries to install its forwarding pointer with a
 * compare-and-swap, and the loser takes its copy back. The forwarding pointer takes the place of the identity hash,
 * which the copy keeps.
 *
 * An object that is pinned, or for which there is no room (an evacuation failure), is forwarded to itself. Such a
 * "stayer" has its hash saved aside and its header restored at the end, and its region becomes old. */
#include "gc/evacuate.h"

#include "base/lock.h"
#include "base/processor_time.h"
#include "gc/overflow.h"
#include "gc/promote.h"
#include "gc/references.h"
#include "gc/remember.h"
#include "gc/slots.h"
#include "heap/bitmap.h"
#include "heap/roots.h"
#include "thread/roster.h"
#include "thread/threads.h"

#include <string.h>

/* A task is the address of a slot that refers to a collected object, or an array and the index to go on from. */
#define TASK_IS_OLD 1u
#define TASK_IS_ARRAY 2u
#define TASK_INDEX_SHIFT 2
#define ARRAY_PART 256
#define COPY_AHEAD_BYTES 512
#define SOURCE_AHEAD_BYTES 4096
#define NEIGHBOUR_REFS 32
#define CARD_BATCH 32
#define CARDS_AHEAD 6
#define CARD_PREFETCH_BYTES 512
#define REGION_BATCH 64 /* A cache line of has_dirty_cards. */
#define ROOT_BATCH 16
#define RUN_BATCH 64
#define RUNS_AHEAD 16
#define REGIONS_WORTH_SHARING 256
#define LARGE_RECLAIM_TRIES 15 /* So that long-lived arrays add nothing to a minor pause. */

typedef union {
    Object fields;
    uint64_t bits;
} Header;

typedef struct {
    RefVisitor visitor; /* For roots. */
    WorkStack stack;
    CopyBuffer survivor, old;
    size_t survivors_by_age[AGE_COUNT];
    size_t tenured_bytes, overflow_bytes;
    size_t untouched_bytes; /* Of those: large arrays that were neither copied nor scanned. */
    DirtyCards cards;
    int index;
    bool has_movable_root;          /* The thread that it is visiting. */
    VECTOR(Thread *) still_threads; /* Those that had none. */
    uint32_t next_card CACHE_ALIGNED;
} CACHE_ALIGNED Copier;

static EvacuationPlan plan;
static Copier copiers[MOST_WORKERS];
static Discovered discovered;
static Overflow unscanned;
static VECTOR(RegionId) collected;
static uint32_t next_region, next_thread, next_watched, next_run;
static int64_t root_nanos; /* Of worker 0. */
static bool has_failed;
static HumongousLock large_lock; /* Guards a large object's change of generation. */

static unsigned age_in(uint32_t header) { return (header & HEADER_AGE_MASK) >> HEADER_AGE_SHIFT; }
static uint32_t aged(uint32_t header) {
    return age_in(header) < AGE_COUNT - 1 ? header + (1u << HEADER_AGE_SHIFT) : header;
}
static Class *class_in(uint32_t header) { return meta_pointer(header & HEADER_CLASS_MASK); }

/* The caller has reserved room. */
static ALWAYS_INLINE Task *queue_slot(Task *top, Ref *slot, Task is_old) {
    Ref ref = *slot;
    unsigned traits = traits_of(ref);
    if (traits & REGION_COLLECTED) {
        __builtin_prefetch(ref_decode(ref), 1);
        *top++ = (uintptr_t)slot | is_old;
    } else if (UNLIKELY(traits & (REGION_YOUNG | REGION_TRACKED)) && is_old) {
        remember_slot(slot, ref);
    }
    return top;
}

typedef struct {
    Task *top, is_old;
} SlotScan;

static ALWAYS_INLINE void queue_element(void *context, Ref *slot) {
    SlotScan *scan = context;
    scan->top = queue_slot(scan->top, slot, scan->is_old);
}

static ALWAYS_INLINE Task *queue_elements(Task *top, Ref *first, Ref *end, Task is_old) {
    SlotScan scan = {top, is_old};
    visit_occupied_slots(first, end, queue_element, &scan);
    return scan.top;
}

static void queue_slots(Copier *copier, Ref *first, Ref *end, Task is_old) {
    work_reserve(&copier->stack, (size_t)(end - first));
    copier->stack.top = queue_elements(copier->stack.top, first, end, is_old);
}

static void scan_array_part(Copier *copier, Object *array, uint32_t part, Task is_old) {
    Ref *first = ARRAY_DATA(array, Ref) + (size_t)part * ARRAY_PART,
        *end = ARRAY_DATA(array, Ref) + array_length(array);
    if (end - first > ARRAY_PART) {
        end = first + ARRAY_PART;
        work_push(&copier->stack,
                  (Task)ref_encode(array) << 32 | (part + 1) << TASK_INDEX_SHIFT | TASK_IS_ARRAY | is_old);
    }
    queue_slots(copier, first, end, is_old);
}

typedef struct {
    Copier *copier;
    Task is_old;
} FieldScan;

static void queue_field(void *context, Ref *slot) {
    const FieldScan *scan = context;
    queue_slots(scan->copier, slot, slot + 1, scan->is_old);
}

/* Reserves room for an object's tasks. If there is none, it puts the object in the overflow set and returns false. */
static ALWAYS_INLINE bool can_scan_now(Copier *copier, const Object *object, size_t tasks) {
    if (LIKELY(work_try_reserve(&copier->stack, tasks))) return true;
    if (overflow_add(&unscanned, ref_encode(object))) return false;
    work_grow(&copier->stack, tasks);
    return true;
}

/* `object` is in its final place. An array is scanned in parts, and the room reserved here serves each in turn. */
static NOINLINE void scan_unusual(Copier *copier, Object *object, const Class *type, Task is_old) {
    if (!can_scan_now(copier, object, type->ref_count + ARRAY_PART + 1)) return;
    if (type->shape == SHAPE_REF_ARRAY) {
        scan_array_part(copier, object, 0, is_old);
        return;
    }
    FieldScan scan = {copier, is_old};
    visit_strong_fields(object, type, queue_field, &scan);
    if (type->shape == SHAPE_REFERENCE && !((traits_of(*referent_slot(object)) & REGION_COLLECTED) &&
                                            references_discover(&discovered, copier->index, object)))
        queue_field(&scan, referent_slot(object));
}

static ALWAYS_INLINE void scan(Copier *copier, Object *object, const Class *type, Task is_old) {
    if (LIKELY(type->shape == SHAPE_PLAIN)) {
        uint32_t count = type->ref_count;
        const uint32_t *field_offsets = type->ref_offsets;
        if (!can_scan_now(copier, object, count)) return;
        Task *top = copier->stack.top;
        while (count-- > 0) top = queue_slot(top, &FIELD(object, Ref, field_offsets[count]), is_old);
        copier->stack.top = top;
    } else if (type->shape != SHAPE_PRIMITIVE_ARRAY) {
        scan_unusual(copier, object, type, is_old);
    }
}

static void set_run_traits(RegionId head, unsigned traits) {
    FOR_EACH_IN_RUN(id, head) {
        if (traits & REGION_OLD) region_clean_cards(id);
        STORE_RELEASE(region_traits[id], (uint8_t)(REGION_LARGE | (id == head ? traits : traits & ~REGION_TRACKED)));
    }
}

/* Returns its new traits, or 0 if another worker was first. */
static unsigned settle_large(Copier *copier, Object *object) {
    LOCK_SCOPE(&large_lock);
    RegionId head = region_at(object);
    unsigned traits = region_traits[head];
    if (!(traits & REGION_COLLECTED)) return 0;
    if (traits & REGION_OLD)
        return __atomic_and_fetch(&region_traits[head], (uint8_t) ~(REGION_COLLECTED | REGION_FIXED), __ATOMIC_RELEASE);

    size_t bytes = object_bytes(object);
    if (object_class(object)->shape == SHAPE_PRIMITIVE_ARRAY) copier->untouched_bytes += bytes;
    if (age_in(object->header) < plan.tenuring_threshold &&
        pool_charge(POOL_SURVIVOR, bytes, bytes, plan.survivor_limit)) {
        STORE_WHOLE(object->header, aged(object->header)); /* Other workers are reading it. */
        copier->survivors_by_age[age_in(object->header)] += bytes;
        traits = REGION_YOUNG;
    } else {
        if (__atomic_add_fetch(&heap.used[POOL_OLD], bytes, RELAXED_COUNT) > plan.old_limit)
            STORE_ORDERED_BY(workers_run, has_failed, true);
        copier->tenured_bytes += bytes;
        if (age_in(object->header) < plan.tenuring_threshold) copier->overflow_bytes += bytes;
        /* The old slots that refer to it are all on dirty cards now, so tracking it is free. */
        traits = object_class(object)->shape == SHAPE_PRIMITIVE_ARRAY ? REGION_OLD | REGION_TRACKED : REGION_OLD;
    }
    set_run_traits(head, traits);
    return traits;
}

/* A forwarded object has no more use for its age. So that tells one which stays in place, and keeps its hash, from one
 * which has moved. */
#define HEADER_STAYS HEADER_AGE_MASK

static ALWAYS_INLINE Ref forwardee(const Object *object, Header header) {
    return UNLIKELY(header.fields.header & HEADER_STAYS) ? ref_encode(object) : header.fields.hash;
}

/* Returns what the object is forwarded to, which is `to` unless another worker was first. */
static ALWAYS_INLINE Ref forward(Object *object, Header seen, Ref to, bool shared) {
    Header forwarded = {.fields = {(seen.fields.header & ~HEADER_STAYS) | HEADER_FORWARDED, to}};
    if (!shared) {
        ((Header *)object)->bits = forwarded.bits;
        return to;
    }
    return __atomic_compare_exchange_n(&((Header *)object)->bits, &seen.bits, forwarded.bits, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE)
               ? to
               : forwardee(object, seen);
}

static NOINLINE Ref keep_in_place(Copier *copier, Object *object, Header header) {
    const Class *type = class_in(header.fields.header);
    Ref ref = ref_encode(object);
    if (LOAD_ACQUIRE(region_traits[region_at(object)]) & REGION_LARGE) {
        unsigned traits = settle_large(copier, object);
        if (traits) scan(copier, object, type, traits & REGION_OLD ? TASK_IS_OLD : 0);
        return ref;
    }
    Header stayed = {.fields = {header.fields.header | HEADER_FORWARDED | HEADER_STAYS, header.fields.hash}},
           seen = header;
    if (!__atomic_compare_exchange_n(&((Header *)object)->bits, &seen.bits, stayed.bits, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        return forwardee(object, seen);
    /* Stayers are noted in the mark bits, since a list of them could take as much memory as Eden. No marking covers a
     * collected region, so its bits are not in use. */
    bitmap_set_shared(heap.marks, ref);
    STORE_ORDERED_BY(workers_run, regions[region_of(ref)].has_stayers, true);
    scan(copier, object, type, TASK_IS_OLD);
    return ref;
}

static ALWAYS_INLINE char *buffer_take(CopyBuffer *buffer, size_t bytes) {
    char *start = buffer->top;
    if (UNLIKELY(bytes > (size_t)(buffer->end - start))) return NULL;
    buffer->top = start + bytes;
    return start;
}

static NOINLINE char *refill_and_take(CopyBuffer *buffer, Pool pool, size_t bytes) {
    size_t limit = pool == POOL_OLD ? plan.old_limit : plan.survivor_limit;
    return buffer_refill(buffer, pool, bytes, limit) ? buffer_take(buffer, bytes) : NULL;
}

/* All but the header. Most objects take two moves, which may overlap. */
static ALWAYS_INLINE void copy_body(char *to, const char *from, size_t whole) {
    size_t bytes = whole - sizeof(Object);
    to += sizeof(Object);
    from += sizeof(Object);
    if (bytes <= 16) {
        if (!bytes) return;
        memcpy(to, from, 8);
        memcpy(to + bytes - 8, from + bytes - 8, 8);
    } else if (bytes <= 32) {
        memcpy(to, from, 16);
        memcpy(to + bytes - 16, from + bytes - 16, 16);
    } else if (bytes <= 64) {
        memcpy(to, from, 32);
        memcpy(to + bytes - 32, from + bytes - 32, 32);
    } else {
        memcpy(to, from, bytes);
    }
}

/* `ref` was in a collected region when its slot was queued. Returns where the object is now. */
static ALWAYS_INLINE Ref copy(Copier *copier, Ref ref, bool shared) {
    Object *object = ref_decode(ref);
    Header header = {.bits = LOAD_ACQUIRE(((Header *)object)->bits)};
    if (header.fields.header & HEADER_FORWARDED) return forwardee(object, header);
    unsigned traits = traits_of(ref);
    if (UNLIKELY(traits & (REGION_FIXED | REGION_LARGE))) return keep_in_place(copier, object, header);

    const Class *type = class_in(header.fields.header);
    size_t bytes = object_bytes_as(object, type);
    Header new_header = header;
    char *to = NULL;
    if (age_in(header.fields.header) < plan.tenuring_threshold && (traits & REGION_YOUNG)) {
        to = buffer_take(&copier->survivor, bytes);
        if (!to && LOAD_HINT(heap.used[POOL_SURVIVOR]) < plan.survivor_limit)
            to = refill_and_take(&copier->survivor, POOL_SURVIVOR, bytes);
        if (!to) copier->overflow_bytes += bytes;
    }
    bool is_old = !to;
    if (is_old) {
        to = buffer_take(&copier->old, bytes) ?: refill_and_take(&copier->old, POOL_OLD, bytes);
        if (UNLIKELY(!to)) {
            STORE_ORDERED_BY(workers_run, has_failed, true);
            return keep_in_place(copier, object, header);
        }
    } else {
        new_header.fields.header = aged(header.fields.header);
    }
    /* The swap waits for all earlier stores, so the copy comes after it and its cache lines are fetched ahead. */
    __builtin_prefetch(to + COPY_AHEAD_BYTES, 1);
    Ref moved = ref_encode((Object *)to), winner = forward(object, header, moved, shared);
    if (UNLIKELY(winner != moved)) {
        (is_old ? &copier->old : &copier->survivor)->top = to;
        return winner;
    }
    copy_body(to, (char *)object, bytes);
    ((Header *)to)->bits = new_header.bits;
    if (!is_old) {
        copier->survivors_by_age[age_in(new_header.fields.header)] += bytes;
    } else {
        copier->tenured_bytes += bytes;
        bitmap_set(heap.starts, moved);
    }
    scan(copier, (Object *)to, type, is_old ? TASK_IS_OLD : 0);
    return moved;
}

/* A structure that was built in one go lies together, but is seldom met in the order of its addresses, which is all
 * that the processor foresees. So while the objects are neighbours, memory further on is fetched too. */
static ALWAYS_INLINE void prefetch_neighbours(Ref ref, Ref previous) {
    if (ref - previous + NEIGHBOUR_REFS < 2 * NEIGHBOUR_REFS)
        __builtin_prefetch((char *)ref_decode(ref) + SOURCE_AHEAD_BYTES, 1);
}

static ALWAYS_INLINE void drain_as(Copier *copier, bool shared) {
    for (Ref previous = 0; !work_is_empty(&copier->stack);) {
        if (shared) work_share(&copier->stack);
        Task task = *--copier->stack.top;
        if (UNLIKELY(task & TASK_IS_ARRAY)) {
            scan_array_part(copier, ref_decode((Ref)(task >> 32)), (uint32_t)task >> TASK_INDEX_SHIFT,
                            task & TASK_IS_OLD);
            continue;
        }
        Ref *slot = (Ref *)(task & ~(Task)TASK_IS_OLD);
        prefetch_neighbours(*slot, previous);
        previous = *slot;
        Ref moved = *slot = copy(copier, previous, shared);
        if (task & TASK_IS_OLD) remember_slot(slot, moved);
    }
}

static bool is_in_old_object(const void *address) {
    /* Roots are outside the heap. A collected region in which something lives will be old. */
    return heap_contains(address) && region_traits[region_at(address)] & (REGION_OLD | REGION_COLLECTED);
}

static void scan_put_off(void *copier, Object *object) {
    scan(copier, object, class_in(LOAD_ORDERED_BY(overflow_add, object->header)),
         is_in_old_object(object) ? TASK_IS_OLD : 0);
}

static NOINLINE void drain_alone(Copier *copier) {
    do drain_as(copier, false);
    while (overflow_take(&unscanned, scan_put_off, copier));
}

static NOINLINE void drain_shared(Copier *copier) {
    do drain_as(copier, true);
    while (overflow_take(&unscanned, scan_put_off, copier));
}

static void drain(Copier *copier) { (plan.workers > 1 ? drain_shared : drain_alone)(copier); }

typedef struct {
    Task *top;
    uintptr_t start;
    size_t bytes; /* CARD_BYTES, which each store would have the compiler load again. */
} CardScan;

static ALWAYS_INLINE void queue_if_on_card(void *context, Ref *slot) {
    CardScan *scan = context;
    if ((uintptr_t)slot - scan->start < scan->bytes) scan->top = queue_slot(scan->top, slot, TASK_IS_OLD);
}

static ALWAYS_INLINE void scan_on_card(CardScan *scan, Object *object) {
    const Class *type = object_class(object);
    if (type->shape < SHAPE_REF_ARRAY) {
        visit_slots(object, type, queue_if_on_card, scan);
    } else if (type->shape == SHAPE_REF_ARRAY) {
        Ref *data = ARRAY_DATA(object, Ref),
            *end = MIN(data + array_length(object), (Ref *)(scan->start + scan->bytes));
        scan->top = queue_elements(scan->top, MAX(data, (Ref *)scan->start), end, TASK_IS_OLD);
    }
}

/* GCC drops the call of a function that only prefetches. */
static ALWAYS_INLINE void prefetch_card(const DirtyCard *card) {
    __builtin_prefetch(ref_decode(card->before));
    for (size_t line = 0; line < CARD_PREFETCH_BYTES; line += 64) __builtin_prefetch(card_start(card->card) + line);
}

static void scan_cards(Copier *copier, const DirtyCards *cards, uint32_t first, uint32_t end) {
    work_reserve(&copier->stack, (end - first) * CARD_BYTES / sizeof(Ref));
    CardScan scan = {.top = copier->stack.top, .bytes = CARD_BYTES};
    for (uint32_t i = first; i < end; i++) {
        if (i + CARDS_AHEAD < cards->count) prefetch_card(&cards->items[i + CARDS_AHEAD]);
        DirtyCard card = cards->items[i];
        scan.start = (uintptr_t)card_start(card.card);
        if (card.before) scan_on_card(&scan, ref_decode(card.before));
        for (; card.starts; card.starts &= card.starts - 1) scan_on_card(&scan, bitmap_lowest(card.card, card.starts));
    }
    copier->stack.top = scan.top;
}

static bool holds_references(RegionId id) {
    return !(region_traits[id] & REGION_LARGE) ||
           object_class(region_object(regions[id].head))->shape != SHAPE_PRIMITIVE_ARRAY;
}

static void take_dirty_cards(int worker) {
    for (RegionId first; (first = workers_claim(&next_region, REGION_BATCH)) < heap.end;) {
        uint8_t *end = &has_dirty_cards[first + REGION_BATCH];
        for (uint8_t *flag = &has_dirty_cards[first]; (flag = memchr(flag, true, (size_t)(end - flag))); flag++) {
            RegionId id = (RegionId)(flag - has_dirty_cards);
            *flag = false;
            if ((region_traits[id] & (REGION_OLD | REGION_COLLECTED)) != REGION_OLD || !holds_references(id)) continue;
            remember_take_dirty_cards(id, &copiers[worker].cards);
        }
    }
    remember_find_objects(&copiers[worker].cards);
}

static void queue_task(Copier *copier, Task task) {
    if (!work_try_reserve(&copier->stack, 1)) drain(copier);
    work_push(&copier->stack, task);
}

static void queue_root(RefVisitor *self, Ref *slot) {
    Copier *copier = (Copier *)self;
    unsigned traits = traits_of(*slot);
    copier->has_movable_root |= traits & (REGION_COLLECTED | REGION_YOUNG | REGION_TRACKED);
    if (traits & REGION_COLLECTED) queue_task(copier, (uintptr_t)slot);
}

static void queue_roots(Copier *copier) {
    copier->visitor.visit = queue_root;
    for (uint32_t next; (next = workers_claim(&next_thread, 1)) < roster_awake_count();) {
        Thread *t = roster_awake(next);
        copier->has_movable_root = false;
        thread_visit_roots(t, &copier->visitor, NULL);
        if (plan.makes_dormant && !copier->has_movable_root) VECTOR_PUSH(&copier->still_threads, t);
    }
    for (uint32_t first; (first = workers_claim(&next_watched, ROOT_BATCH)) < roots_watched_parts();)
        for (uint32_t part = first; part < MIN(first + ROOT_BATCH, roots_watched_parts()); part++)
            roots_visit_watched_part(part, ROOTS_STRONG, &copier->visitor);
}

static void trace_old_slots(Copier *copier) {
    for (uint32_t first; (first = workers_claim(&next_run, RUN_BATCH)) < plan.old_slot_runs;) {
        for (uint32_t i = first; i < MIN(first + RUN_BATCH, plan.old_slot_runs); i++) {
            if (i + RUNS_AHEAD < plan.old_slot_runs) __builtin_prefetch(slot_run_first(plan.old_slots[i + RUNS_AHEAD]));
            Ref *slot = slot_run_first(plan.old_slots[i]);
            queue_slots(copier, slot, slot + (plan.old_slots[i] >> SLOT_RUN_SHIFT), TASK_IS_OLD);
        }
        drain(copier);
    }
}

static void trace(int worker) {
    Copier *copier = &copiers[worker];
    int64_t start = worker ? 0 : processor_nanos();
    queue_roots(copier);
    if (!worker) root_nanos = processor_nanos() - start;
    drain(copier);
    trace_old_slots(copier);
    for (int i = 0; i < plan.workers; i++) {
        Copier *owner = &copiers[(worker + i) % plan.workers];
        for (uint32_t first; (first = workers_claim(&owner->next_card, CARD_BATCH)) < owner->cards.count;) {
            scan_cards(copier, &owner->cards, first, MIN(first + CARD_BATCH, owner->cards.count));
            drain(copier);
        }
    }
    while (work_steal(&copier->stack)) drain(copier);
}

static bool survives(Ref *slot) {
    if (traits_of(*slot) & REGION_COLLECTED) {
        const Object *object = ref_decode(*slot);
        if (!(object->header & HEADER_FORWARDED)) return false;
        *slot = forwardee(object, (Header){*object});
    }
    if (is_in_old_object(slot)) remember_slot(slot, *slot);
    return true;
}

static void keep_alive(Ref *slot) {
    if (!survives(slot)) queue_task(&copiers[0], (uintptr_t)slot | (is_in_old_object(slot) ? TASK_IS_OLD : 0));
}

static void finish(void) { drain_alone(&copiers[0]); }

static void collect_region(RegionId id) {
    bool is_fixed = (region_traits[id] & REGION_LARGE) || regions[id].pins;
    remember_dirty_again(id);
    region_traits[id] |= REGION_COLLECTED | (is_fixed ? REGION_FIXED : 0);
    VECTOR_PUSH(&collected, id);
}

static void consider_reclaiming(RegionId id) {
    if (plan.is_counting || holds_references(id) || regions[id].age == LARGE_RECLAIM_TRIES) {
        region_untrack(id);
    } else if (!(region_traits[id] & REGION_MARKING)) { /* A marking may still have it on a work stack. */
        regions[id].age++;
        collect_region(id);
    }
}

static void choose_regions(void) {
    collected.count = 0;
    FOR_EACH_REGION(id, REGION_YOUNG | REGION_TRACKED) {
        unsigned traits = region_traits[id];
        if (!(traits & REGION_YOUNG)) {
            if (traits & REGION_LARGE) consider_reclaiming(id);
        } else if (!(traits & REGION_LARGE) || regions[id].head == id) {
            collect_region(id);
        }
    }
    for (uint32_t i = 0; i < plan.old_region_count; i++) {
        RegionId id = plan.old_regions[i];
        collect_region(id);
        region_untrack(id);
        region_clean_cards(id);
        heap.used[POOL_OLD] -= regions[id].top;
    }
    heap.used[POOL_EDEN] = heap.used[POOL_SURVIVOR] = 0;
}

/* Slots that refer to stayers may have been left on dirty cards, which is harmless. */
static void restore_stayers(RegionId id, Evacuation *result) {
    size_t card = region_first_card(id);
    memcpy(&heap.starts[card], &heap.marks[card], REGION_CARDS * sizeof(uint64_t));
    memset(&heap.marks[card], 0, REGION_CARDS * sizeof(uint64_t));
    Object *object;
    for (BitmapWalk walk = bitmap_walk(heap.starts, id); (object = bitmap_next(&walk));)
        object->header &= ~HEADER_FORWARDED;
    regions[id].has_stayers = false;
    region_traits[id] = REGION_OLD;
    has_dirty_cards[id] = true;
    heap.used[POOL_OLD] += regions[id].top;
    result->promoted_bytes += regions[id].top;
}

static void conclude(Copier *copier, Evacuation *result) {
    buffer_retire(&copier->survivor, POOL_SURVIVOR);
    buffer_retire(&copier->old, POOL_OLD);
    buffer_close(&copier->survivor);
    size_t copied = copier->tenured_bytes - copier->untouched_bytes;
    for (int age = 0; age < AGE_COUNT; age++) {
        result->survivors_by_age[age] += copier->survivors_by_age[age];
        copied += copier->survivors_by_age[age];
        copier->survivors_by_age[age] = 0;
    }
    result->promoted_bytes += copier->tenured_bytes;
    result->copied_bytes += copied;
    result->most_copied_bytes = MAX(result->most_copied_bytes, copied);
    result->dirty_cards += copier->cards.count;
    result->overflow_bytes += copier->overflow_bytes;
    copier->tenured_bytes = copier->untouched_bytes = copier->overflow_bytes = copier->next_card = 0;
    if (copier->cards.count < copier->cards.capacity / 8) VECTOR_FREE(&copier->cards);
    copier->cards.count = 0;
    work_release(&copier->stack);
    for (uint32_t i = 0; i < copier->still_threads.count; i++) roster_try_make_dormant(copier->still_threads.items[i]);
    copier->still_threads.count = 0;
}

static void free_dead_regions(void) {
    uint32_t dead = 0;
    for (uint32_t i = 0; i < collected.count; i++) {
        RegionId id = collected.items[i];
        unsigned traits = region_traits[id];
        if (!(traits & REGION_COLLECTED)) continue;
        if ((traits & REGION_LARGE) && (traits & REGION_OLD)) heap.used[POOL_OLD] -= regions_run_bytes(id);
        collected.items[dead++] = id;
    }
    regions_free(collected.items, dead);
}

Evacuation evacuate(const EvacuationPlan *wanted) {
    int64_t start = processor_nanos();
    plan = *wanted;
    plan.survivor_limit = plan.survivor_limit ?: heap.budget[POOL_SURVIVOR];
    has_failed = false;
    for (int worker = 0; worker < plan.workers; worker++) copiers[worker].index = worker;
    choose_regions();
    next_region = heap.first / REGION_BATCH * REGION_BATCH;
    if (!plan.is_counting)
        workers_run(heap.end - heap.first < REGIONS_WORTH_SHARING ? 1 : plan.workers, take_dirty_cards);

    references_open(&discovered, false);
    next_thread = next_watched = next_run = 0;
    workers_run(plan.workers, trace);
    references_process(&discovered, &(Trace){survives, keep_alive, finish, .is_minor = true});

    Evacuation result = {.has_failed = has_failed, .root_nanos = root_nanos, .visited_threads = roster_awake_count()};
    for (uint32_t i = 0; i < collected.count; i++)
        if (regions[collected.items[i]].has_stayers) restore_stayers(collected.items[i], &result);
    for (int worker = 0; worker < plan.workers; worker++) conclude(&copiers[worker], &result);
    overflow_clear(&unscanned);
    free_dead_regions();
    if (!plan.is_counting) roots_watch_fewer();
    result.busy_nanos = processor_nanos() - start;
    return result;
}

void evacuate_close_old(void) {
    for (int worker = 0; worker < MOST_WORKERS; worker++) buffer_close(&copiers[worker].old);
}
