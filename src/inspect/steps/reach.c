/* A marking like the collector's, which ends as soon as it has met every object that is asked about.
 *
 * It runs at each step, and the JDK's own objects outnumber the program's by far. So it starts from the threads, and
 * from the anchors: those other roots that have led to one of the objects before. Only when an object has died or has
 * passed to a new holder does it go on to the rest of the roots.
 *
 * The mark is HEADER_FORWARDED, and is taken off again before the safepoint ends. */
#include "inspect/steps/reach.h"

#include "base/flags.h"
#include "gc/slots.h"
#include "heap/roots.h"
#include "inspect/explain/heap_graph.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

static VECTOR(Ref) marked; /* Those from `scanned` on are yet to be scanned. */
static uint32_t scanned;
static VECTOR(Ref) references; /* The marked instances of java.lang.ref.Reference. */
static VECTOR(const Object *) sought;
static Table reached_lifetimes;
static Table anchors; /* The addresses of root slots. They are only compared, so one that is freed does no harm. */
static bool was_refused;
static uint64_t work;

static bool is_marked(const Object *object) { return object->header & HEADER_FORWARDED; }

static void mark(Ref ref) {
    work++;
    if (!ref || was_refused || is_marked(ref_decode(ref))) return;
    was_refused = !VECTOR_TRY_RESERVE(&marked);
    if (was_refused) return;
    ref_decode(ref)->header |= HEADER_FORWARDED;
    VECTOR_PUSH(&marked, ref);
}

/* A permanent class or loader is a root, and waits for its turn as one. Else any object would lead to the whole JDK. */
static void mark_slot(UNUSED void *context, Ref *slot) {
    const Lifetime *lifetime = *slot ? represented_lifetime(ref_decode(*slot)) : NULL;
    mark(lifetime && lifetime->is_permanent ? 0 : *slot);
}

static void mark_root(UNUSED RefVisitor *self, Ref *slot) { mark_slot(NULL, slot); }

static void reach_lifetime(const Lifetime *lifetime) {
    if (!lifetime || lifetime->is_permanent || table_get(&reached_lifetimes, lifetime)) return;
    table_put(&reached_lifetimes, lifetime, (void *)lifetime);
    root_set_visit(&lifetime->roots, &(RefVisitor){mark_root});
}

static void reach_class(Class *type) { reach_lifetime(type->lifetime); }

static void scan_marked(void) {
    while (scanned < marked.count && !was_refused) {
        Object *object = ref_decode(marked.items[scanned++]);
        const Class *type = object_class(object);
        reach_lifetime(type->lifetime);
        reach_lifetime(represented_lifetime(object));
        if (type->shape != SHAPE_REFERENCE) {
            visit_slots(object, type, mark_slot, NULL);
            continue;
        }
        visit_strong_fields(object, type, mark_slot, NULL);
        was_refused |= !VECTOR_TRY_RESERVE(&references);
        if (!was_refused) VECTOR_PUSH(&references, ref_encode(object));
    }
}

/* True if any of the sought objects has been marked. They are not sought any more. */
static bool drop_found(void) {
    uint32_t before = sought.count;
    for (uint32_t i = sought.count; i-- > 0;)
        if (is_marked(sought.items[i])) sought.items[i] = sought.items[--sought.count];
    return sought.count < before;
}

static void mark_anchor(UNUSED RefVisitor *self, Ref *slot) {
    work++;
    if (table_get(&anchors, slot)) mark(*slot);
}

static void try_as_anchor(UNUSED RefVisitor *self, Ref *slot) {
    if (!sought.count || !*slot || is_marked(ref_decode(*slot))) return;
    mark(*slot);
    scan_marked();
    if (drop_found()) table_put(&anchors, slot, slot);
}

static void visit_other_roots(RefVisitor *visitor) {
    for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next)
        if (lifetime_is_lasting(lifetime) || lifetime->holds || !flags.ClassUnloading)
            root_set_visit(&lifetime->roots, visitor);
    roots_visit_registered(ROOTS_STRONG, visitor);
}

static void mark_strong(void) {
    for (Thread *t = threads; t; t = t->next) thread_visit_roots(t, &(RefVisitor){mark_root}, reach_class);
    scan_marked();
    drop_found();
    if (!sought.count) return;
    visit_other_roots(&(RefVisitor){mark_anchor});
    scan_marked();
    drop_found();
    if (sought.count) visit_other_roots(&(RefVisitor){try_as_anchor});
}

static void mark_referents(Reach weakest) {
    static const Reach reaches[] = {[STRENGTH_STRONG] = REACH_STRONG,
                                    [STRENGTH_SOFT] = REACH_SOFT,
                                    [STRENGTH_WEAK] = REACH_WEAK,
                                    [STRENGTH_FINAL] = REACH_FINAL,
                                    [STRENGTH_PHANTOM] = REACH_NONE};
    for (uint32_t i = 0; i < references.count; i++) {
        const Object *reference = ref_decode(references.items[i]);
        if (reaches[object_class(reference)->strength] <= weakest) mark(peek_weak(referent_slot(reference)));
        scan_marked();
    }
    drop_found();
}

void reach_find(Reached *objects, uint32_t count) {
    SCRATCH_ARENA(scratch);
    bool *is_settled = ARENA_ARRAY(&scratch, bool, count);
    for (uint32_t i = 0; i < count; i++)
        if (objects[i].reach != REACH_NONE) VECTOR_PUSH(&sought, objects[i].object);
    mark_strong();
    for (Reach reach = REACH_STRONG; reach <= REACH_NONE && !was_refused; reach++) {
        if (reach != REACH_STRONG && reach != REACH_NONE && sought.count) mark_referents(reach);
        for (uint32_t i = 0; i < count; i++) {
            if (is_settled[i] || (reach != REACH_NONE && !is_marked(objects[i].object))) continue;
            objects[i].reach = reach;
            is_settled[i] = true;
        }
    }
    for (uint32_t i = 0; i < marked.count; i++) ref_decode(marked.items[i])->header &= ~HEADER_FORWARDED;
    marked.count = references.count = sought.count = scanned = 0;
    table_free(&reached_lifetimes);
    was_refused = false;
}

uint64_t reach_work(void) { return work; }
