/* The search is breadth first over places, not over objects. So a whole collection is traced in one turn, however deep
 * its buckets or its tree are, and the only queue is one of places. */
#include "inspect/explain/heap_graph.h"

#include "gc/slots.h"
#include "heap/roots.h"
#include "inspect/explain/application.h"
#include "inspect/explain/progress.h"
#include "inspect/explain/sites.h"
#include "link/loading.h"
#include "runtime/named_fields.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <string.h>

#define PLACE_COST_BYTES 256 /* With its share of the tables, here and in the graph's readers. */
#define MOST_PLACES (1 << 18)
#define FIXED_PLACES 16 /* For the kinds of roots, which always get one. */
#define DEEPEST_PLACE 200
#define DEEPEST_NESTING 48
#define SMALL_ARRAY_BYTES KB
#define POOLS_KEPT_APART 32
#define MOST_NAMED_LOCALS 10000 /* Of one thread. */
#define MANY_PLACES 64
#define MANY_LOADERS 10
#define PROGRESS_OBJECTS (1 << 20)

bool lifetime_is_lasting(const Lifetime *lifetime) {
    if (lifetime->is_permanent) return true;
    const Object *loader = lifetime == lifetime->loader->lifetime ? loader_object(lifetime->loader) : NULL;
    return loader && strcmp(object_class(loader)->name->text, binding_row(SourceLauncher_findClass)->holder) == 0;
}

const Object *loader_behind(const Object *object) {
    const Class *type = object_class(object);
    if (type->shape == SHAPE_LOADER) return object;
    if (type->shape == SHAPE_MIRROR) type = mirror_class(object) ?: type;
    return type->loader == boot_loader ? NULL : loader_object(type->loader);
}

size_t heap_graph_native_bytes(const HeapGraph *g, const Object *object) {
    if (object_class(object) == g->arena_block) return (size_t)BOUND_FIELD(object, int64_t, ArenaBlock_bytes);
    if (object_class(object) != g->direct_buffer || BOUND_REF(object, MappedByteBuffer_fd)) return 0;
    const Object *cleaner = BOUND_REF(object, DirectByteBuffer_cleaner);
    if (!cleaner || BOUND_REF(cleaner, Cleaner_next) == cleaner) return 0; /* A view, or freed already. */
    return (size_t)BOUND_FIELD(object, int32_t, Buffer_capacity);
}

/* Places. */

static PlaceId add_place(HeapGraph *g, PlaceId parent, Link *link, const Object *source) {
    PlaceId id = g->place_count++;
    link->place_count++;
    g->places[id] = (Place){.link = link,
                            .parent = parent,
                            .named = link->is_applications ? id : g->places[parent].named,
                            .depth = g->places[parent].depth + 1,
                            .source = ref_encode(source),
                            .loader = source ? ref_encode(loader_behind(source)) : 0};
    return id;
}

/* A library's link is not looked for above the application's, or that would drop out of the path. */
static PlaceId place_repeated(const HeapGraph *g, PlaceId from, const Link *link) {
    PlaceId top = link->is_applications ? ROOT_PLACE : g->places[from].named;
    for (PlaceId id = from; id != top; id = g->places[id].parent)
        if (g->places[id].link == link) return id;
    return NO_PLACE;
}

/* The last places are kept for collections, and the very last for the application. A web of objects can have a path for
 * each order of its fields, so a link that has many places gets no more of those. */
static bool has_room_for(HeapGraph *g, PlaceId from, const Link *link, const Object *target) {
    bool is_collection = target && layout_of(&g->links, object_class(target))->is_collection;
    uint32_t eighths = link->is_applications ? 8 : is_collection || link->kind != LINK_FIELD ? 7 : 4;
    if (link->place_count >= MANY_PLACES) eighths = 4;
    uint32_t used = MAX(g->place_count, g->children.count) + FIXED_PLACES;
    bool has_room = used < g->most_places / 8 * eighths && g->places[from].depth < DEEPEST_PLACE;
    g->lacks_places |= !has_room && link->is_applications;
    return has_room;
}

static PlaceId find_child(HeapGraph *g, PlaceId from, Link *link, const Object *source, const Object *target) {
    if (link->last_to && link->last_from == from) return link->last_to;
    const void *key = (void *)((uintptr_t)from << 32 | link->number);
    PlaceId child = (PlaceId)(uintptr_t)table_get(&g->children, key);
    if (!child) {
        if (link->kind != LINK_ROOT && !has_room_for(g, from, link, target)) return NO_PLACE;
        child = place_repeated(g, from, link);
        /* Two pools are told apart, so that each can be named by the field that refers to it. */
        if (child == NO_PLACE && link->leads_to_pool && link->place_count < POOLS_KEPT_APART &&
            !g->places[from].named && g->places[from].depth <= 3)
            return add_place(g, from, link, source);
        if (child == NO_PLACE) child = add_place(g, from, link, source);
        table_put(&g->children, key, (void *)(uintptr_t)child);
    }
    link->last_from = from;
    link->last_to = child;
    return child;
}

/* Counts a reference, and returns the place that it leads to. With no room for one, that is `otherwise`. */
static PlaceId enter(HeapGraph *g, PlaceId from, Link *link, const Object *source, const Object *target,
                     PlaceId otherwise) {
    PlaceId id = find_child(g, from, link, source, target);
    if (id == NO_PLACE) return otherwise;
    if (!g->places[id].entries++) g->places[id].first = ref_encode(target);
    return id;
}

static PlaceId root_place(HeapGraph *g, const char *text) {
    return find_child(g, ROOT_PLACE, link_named(&g->links, LINK_ROOT, text), NULL, NULL);
}

static void enqueue(HeapGraph *g, PlaceId id) {
    if (g->places[id].is_queued) return;
    g->places[id].is_queued = true;
    g->places[id].next_queued = ROOT_PLACE;
    *(g->queue_head ? &g->places[g->queue_tail].next_queued : &g->queue_head) = id;
    g->queue_tail = id;
}

/* Its objects are not scanned until it is resumed. */
static PlaceId postponed_place(HeapGraph *g, const char *text) {
    PlaceId id = root_place(g, text);
    g->places[id].is_queued = true;
    return id;
}

static void resume(HeapGraph *g, PlaceId id) {
    g->places[id].is_queued = false;
    enqueue(g, id);
}

/* Objects. */

static void scan(HeapGraph *g, const Object *object, PlaceId id);

static bool is_claimed(const HeapGraph *g, const Object *object) {
    return object->header & HEADER_FORWARDED || (g->lacks_hashes && bitmap_test(g->scanned, ref_encode(object)));
}

static void count(HeapGraph *g, const Object *object, PlaceId id) {
    size_t bytes = object_bytes(object), native_bytes = heap_graph_native_bytes(g, object);
    bitmap_set(g->scanned, ref_encode(object));
    g->places[id].objects++;
    g->places[id].bytes += bytes + native_bytes;
    g->places[id].native_bytes += native_bytes;
    g->reachable_bytes += bytes;
    if (++g->object_count % PROGRESS_OBJECTS == 0) progress_show("tracing the heap", g->object_count);
}

/* With no word to wait in a chain by, the object is scanned at once. */
static void claim_with_its_hash(HeapGraph *g, const Object *object, PlaceId id) {
    g->lacks_hashes = true;
    count(g, object, id);
    if (g->nesting == DEEPEST_NESTING) return;
    g->nesting++;
    scan(g, object, id);
    g->nesting--;
}

static void push(Ref *chain, Object *object) {
    object->hash = *chain;
    *chain = ref_encode(object);
}

static Object *pop(Ref *chain) {
    Object *object = ref_decode(*chain);
    *chain = object->hash;
    return object;
}

static void claim(HeapGraph *g, Object *object, PlaceId id, bool is_text) {
    if (object->hash) {
        if (g->hash_count == g->most_hashes) return claim_with_its_hash(g, object, id);
        g->hashes[g->hash_count++] = (SavedHash){ref_encode(object), object->hash};
    }
    object->header |= HEADER_FORWARDED;
    if (object_class(object)->shape == SHAPE_PRIMITIVE_ARRAY) {
        object->hash = id | (is_text ? PLACE_IS_TEXT : 0);
        count(g, object, id);
    } else {
        push(&g->places[id].pending, object);
        enqueue(g, id);
    }
}

typedef struct {
    RefVisitor visitor;
    HeapGraph *graph;
    PlaceId place;
    bool (*wants)(const Object *object); /* NULL for all. */
} RootClaimer;

static void claim_root(RefVisitor *self, Ref *slot) {
    RootClaimer *claimer = (RootClaimer *)self;
    HeapGraph *g = claimer->graph;
    Object *object = ref_decode(*slot);
    if (!object || is_claimed(g, object) || (claimer->wants && !claimer->wants(object))) return;
    Place *place = &g->places[claimer->place];
    place->entries += place->link->kind == LINK_ROOT;
    place->first = place->first ?: *slot;
    claim(g, object, claimer->place, false);
}

#define CLAIMER(g, place, wants) (&(&(RootClaimer){{claim_root}, g, place, wants})->visitor)

static bool is_mirror(const Object *object) { return object_class(object)->shape == SHAPE_MIRROR; }

static bool is_applications_mirror(const Object *object) {
    return is_mirror(object) && mirror_class(object) && class_is_of_application(mirror_class(object));
}

static bool is_other_mirror(const Object *object) { return is_mirror(object) && !is_applications_mirror(object); }

/* Its other roots wait, since a constant of compiled code is often just a copy of a static. */
static void reach_lifetime(HeapGraph *g, const Lifetime *lifetime, const Object *pin, PlaceId id) {
    if (lifetime->is_permanent || table_get(&g->lifetimes, lifetime) || lifetime_is_lasting(lifetime)) return;
    GraphLifetime *entry = ARENA_NEW(&g->links.arena, GraphLifetime);
    PlaceId classes = enter(g, id, link_named(&g->links, LINK_CLASSES, "a loader's classes"), pin, NULL, id);
    *entry = (GraphLifetime){lifetime, pin, id, classes};
    table_put(&g->lifetimes, lifetime, entry);
    VECTOR_PUSH(&g->unfinished_lifetimes, entry);
    if (lifetime == lifetime->loader->lifetime) {
        g->places[classes].loader_count++;
        g->places[classes].class_bytes += lifetime->arena.bytes;
    }
    root_set_visit(&lifetime->roots, CLAIMER(g, classes, is_mirror));
}

static void reach_lifetimes_of(HeapGraph *g, const Object *object, PlaceId id) {
    const Class *type = object_class(object);
    if (!type->lifetime->is_permanent && !layout_of(&g->links, type)->has_been_met) {
        layout_of(&g->links, type)->has_been_met = true;
        reach_lifetime(g, type->lifetime, object, id);
    }
    const Lifetime *represented = represented_lifetime(object);
    if (represented) reach_lifetime(g, represented, object, id);
}

/* A field with a short text or a small array is not worth a place. */
static bool is_small_leaf(const Object *object) {
    if (object_class(object) == known.String) object = ref_decode(FIELD(object, Ref, offsets.String_value));
    return !object ||
           (object_class(object)->shape == SHAPE_PRIMITIVE_ARRAY && object_bytes(object) < SMALL_ARRAY_BYTES);
}

static const Object *referent_of(const Object *reference) {
    return ref_decode(peek_weak(&FIELD(reference, Ref, offsets.Reference_referent)));
}

static PlaceId place_if_scanned(const HeapGraph *g, const Object *object) {
    return object && bitmap_test(g->scanned, ref_encode(object)) ? heap_graph_place_of(object) : NO_PLACE;
}

static PlaceId follow(HeapGraph *g, PlaceId from, Link *link, const Object *source, const Object *target) {
    PlaceId parent = from;
    if (link->kind == LINK_THREAD_TABLE) return g->thread_tables;
    if (link->kind == LINK_THREAD_LIST) return g->thread_list;
    if (link->kind == LINK_THREAD_VALUE) {
        /* The value counts for the field that has the ThreadLocal. */
        parent = place_if_scanned(g, referent_of(source));
        if (parent == NO_PLACE) parent = root_place(g, "a ThreadLocal that was dropped");
        return enter(g, parent, link, NULL, target, parent);
    }
    if (is_small_leaf(target)) return from;
    if (link->kind == LINK_STATIC) {
        const GraphLifetime *entry = table_get(&g->lifetimes, mirror_class(source)->lifetime);
        parent = entry ? entry->classes_place : ROOT_PLACE;
    }
    const Method *waiting = link->kind == LINK_PARKED ? site_of_parked_stack(source).method : NULL;
    if (waiting && !g->places[from].named) parent = ROOT_PLACE; /* Like the locals of any thread. */
    return enter(g, parent, waiting ? link_of_local(&g->links, waiting) : link, source, target, from);
}

typedef struct {
    HeapGraph *graph;
    const Object *object;
    PlaceId place;
} Scan;

static void claim_target(void *context, Object *target, Link *link) {
    const Scan *s = context;
    if (is_claimed(s->graph, target)) return;
    PlaceId id = link ? follow(s->graph, s->place, link, s->object, target) : s->place;
    claim(s->graph, target, id, object_class(s->object) == known.String);
}

static void scan(HeapGraph *g, const Object *object, PlaceId id) {
    reach_lifetimes_of(g, object, id);
    links_visit(&g->links, object, claim_target, &(Scan){g, object, id});
}

static void settle(HeapGraph *g, Object *object, PlaceId id) {
    object->hash = id;
    count(g, object, id);
    scan(g, object, id);
}

static void trace_queued(HeapGraph *g) {
    while (g->queue_head || g->unfinished_lifetimes.count) {
        if (!g->queue_head) {
            const GraphLifetime *entry = g->unfinished_lifetimes.items[--g->unfinished_lifetimes.count];
            root_set_visit(&entry->lifetime->roots, CLAIMER(g, entry->classes_place, NULL));
            continue;
        }
        PlaceId id = g->queue_head;
        Place *place = &g->places[id];
        g->queue_head = place->next_queued;
        while (place->pending) settle(g, pop(&place->pending), id);
        place->is_queued = false;
    }
}

/* An entry whose ThreadLocal has not been found waits for the next roots, unless these are the last. */
static void trace_with_thread_locals(HeapGraph *g, bool is_last) {
    Ref *pending = &g->places[g->thread_tables].pending, waiting = 0;
    for (trace_queued(g); *pending; trace_queued(g)) {
        while (*pending) {
            Object *object = pop(pending);
            const Object *key = object_class(object)->shape == SHAPE_REFERENCE ? referent_of(object) : NULL;
            if (key && !is_last && place_if_scanned(g, key) == NO_PLACE)
                push(&waiting, object);
            else
                settle(g, object, g->thread_tables);
        }
    }
    *pending = waiting;
}

/* Roots. */

static HeapGraph *tracing; /* For reach_running_class, which gets no context. */

static void reach_running_class(Class *type) {
    reach_lifetime(tracing, type->lifetime, NULL, root_place(tracing, "a running method"));
}

typedef struct {
    RefVisitor visitor;
    const HeapGraph *graph;
    Table unclaimed;
} RootLister;

static void list_root(RefVisitor *self, Ref *slot) {
    RootLister *lister = (RootLister *)self;
    Object *object = ref_decode(*slot);
    if (lister->unclaimed.count == MOST_NAMED_LOCALS) table_free(&lister->unclaimed); /* Older frames follow. */
    if (object && !is_claimed(lister->graph, object)) table_put(&lister->unclaimed, object, object);
}

static void ignore_root(UNUSED RefVisitor *self, UNUSED Ref *slot) {}

typedef struct {
    Object *object;
    const Method *method;
} Local;

/* The oldest frame is traced first, since the younger ones mostly hold parts of what it holds. */
static void trace_locals(HeapGraph *g, Thread *t, bool only_applications) {
    RootLister roots = {{list_root}, g, {0}};
    thread_visit_roots(t, &roots.visitor, reach_running_class);
    VECTOR(Local) locals = {0};
    for (StackWalk walk = stack_walk_with_carrier(t); roots.unclaimed.count && stack_walk_next(&walk);) {
        if (!walk.body || (only_applications && !class_is_of_application(walk.method->holder))) continue;
        for (int i = walk.body->max_locals; i-- > 0;) {
            Object *object = stack_walk_local(&walk, i); /* It may be a number, which is not among the roots. */
            if (object && table_get(&roots.unclaimed, object) && VECTOR_TRY_RESERVE(&locals))
                VECTOR_PUSH(&locals, ((Local){object, walk.method}));
        }
    }
    for (uint32_t i = locals.count; i-- > 0;) {
        Local local = locals.items[i];
        if (is_claimed(g, local.object)) continue;
        Link *link = link_of_local(&g->links, local.method);
        claim(g, local.object, enter(g, ROOT_PLACE, link, NULL, local.object, root_place(g, "a thread's stack")),
              false);
        trace_queued(g);
    }
    VECTOR_FREE(&locals);
    table_free(&roots.unclaimed);
}

static void claim_lasting_roots(HeapGraph *g, const char *text, bool (*wants)(const Object *object)) {
    for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next)
        if (lifetime_is_lasting(lifetime)) root_set_visit(&lifetime->roots, CLAIMER(g, root_place(g, text), wants));
}

/* The roots with the best names come first. Within a place, what is claimed last is scanned first. */
static void trace(HeapGraph *g) {
    tracing = g;
    g->thread_tables = postponed_place(g, "the tables of ThreadLocals");
    g->thread_list = postponed_place(g, "the JDK's list of threads"); /* What they wait for is a better name. */
    claim_lasting_roots(g, "a class", is_other_mirror);
    claim_lasting_roots(g, "a class", is_applications_mirror);
    /* No path is to lead through a running thread, but their own turn comes after the statics'. */
    PlaceId running = postponed_place(g, "a running thread");
    for (Thread *t = threads; t; t = t->next) claim_root(CLAIMER(g, running, NULL), &t->object);
    trace_queued(g);
    resume(g, running);
    trace_with_thread_locals(g, false);
    for (Thread *t = threads; t; t = t->next) thread_visit_roots(t, &(RefVisitor){ignore_root}, reach_running_class);
    trace_queued(g);
    for (Thread *t = threads; t; t = t->next) trace_locals(g, t, true);
    resume(g, g->thread_list);
    trace_with_thread_locals(g, false);
    for (Thread *t = threads; t; t = t->next) trace_locals(g, t, false);
    for (Thread *t = threads; t; t = t->next)
        thread_visit_roots(t, CLAIMER(g, root_place(g, "a thread's stack"), NULL), reach_running_class);
    trace_queued(g);
    roots_visit_registered(ROOTS_STRONG, CLAIMER(g, root_place(g, "a JNI global or the VM"), NULL));
    trace_queued(g);
    claim_lasting_roots(g, "a constant", NULL);
    trace_with_thread_locals(g, true);
}

/* The classes of a few loaders are the program itself. Those of many are a part of what their holder costs. */
static void add_up(HeapGraph *g) {
    for (PlaceId id = g->place_count; id-- > 1;) {
        Place *place = &g->places[id];
        if (place->loader_count < MANY_LOADERS) place->class_bytes = 0;
        place->bytes += place->class_bytes;
        place->total_bytes += place->bytes;
        g->places[place->parent].total_bytes += place->total_bytes;
    }
}

static size_t bitmap_bytes(void) { return region_first_card(heap.end - heap.first) * sizeof(uint64_t); }

static void release(HeapGraph *g) {
    if (g->places) os_unmap(AREA_INTERNAL, g->places, g->most_places * sizeof(Place));
    if (g->hashes) os_unmap(AREA_INTERNAL, g->hashes, g->most_hashes * sizeof(SavedHash));
    if (g->scanned) os_unmap(AREA_INTERNAL, g->scanned + region_first_card(heap.first), bitmap_bytes());
    VECTOR_FREE(&g->unfinished_lifetimes);
    table_free(&g->children);
    table_free(&g->lifetimes);
    links_free(&g->links);
}

bool heap_graph_open(HeapGraph *g, size_t budget) {
    *g = (HeapGraph){.place_count = 1,
                     .most_places = (uint32_t)MIN(budget / 2 / PLACE_COST_BYTES + FIXED_PLACES, MOST_PLACES),
                     .most_hashes = budget / 2 / sizeof(SavedHash) + 1};
    g->direct_buffer = class_find_loaded(boot_loader, SYMBOL("java/nio/DirectByteBuffer"));
    g->arena_block = class_find_loaded(boot_loader, symbol_permanent(binding_row(ArenaBlock_bytes)->holder));
    if (!binding_look_up(g->arena_block, ArenaBlock_bytes)) g->arena_block = NULL; /* An update may rename it. */
    g->places = os_map(AREA_INTERNAL, NULL, g->most_places * sizeof(Place));
    g->hashes = os_map(AREA_INTERNAL, NULL, g->most_hashes * sizeof(SavedHash));
    uint64_t *bitmap = os_map(AREA_INTERNAL, NULL, bitmap_bytes());
    if (bitmap) g->scanned = bitmap - region_first_card(heap.first);
    if (!g->places || !g->hashes || !bitmap) {
        release(g);
        return false;
    }
    trace(g);
    add_up(g);
    return true;
}

void heap_graph_close(HeapGraph *g) {
    HEAP_GRAPH_FOR_EACH(g, object) {
        object->header &= ~HEADER_FORWARDED;
        object->hash = 0;
    }
    for (size_t i = 0; i < g->hash_count; i++) ref_decode(g->hashes[i].object)->hash = g->hashes[i].hash;
    release(g);
    progress_clear();
}
