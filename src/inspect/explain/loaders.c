/* Why each class loader is alive. Its classes can be unloaded only when no instance of them, no reference to the
 * loader and none to one of their Class objects is reachable. Each of these leads to the others, so one counts as a pin
 * only if its path goes through none of them. The heap graph has found the first pin. The others are looked for in one
 * pass over the heap, for one loader of each group. */
#include "inspect/explain/paths.h"
#include "inspect/explain/report.h"
#include "inspect/explain/sites.h"
#include "link/loading.h"

#include <stdlib.h>
#include <string.h>

#define MOST_GROUPS 10
#define MOST_SITES 3

typedef struct {
    LoaderGroup shown;
    const Object *example; /* The ClassLoader. */
    const Object *pin;     /* The example's first. */
    PlaceId pin_place;     /* NO_PLACE if nothing holds it. */
    const Class *first_class;
    Amounts sampled_sites; /* For loaders that have defined no class. */
} Group;

typedef struct {
    Report *report;
    HeapGraph *graph;
    Arena scratch;
    Table by_key, by_loader, by_example;
    VECTOR(Group *) groups;
    PlaceId from;
    const Object *source;
} Census;

/* `pin` is NULL for a running method. */
static PinKind kind_of(const Object *pin, const Object *loader) {
    if (!pin) return PIN_METHOD;
    if (pin == loader) return PIN_LOADER;
    return object_class(pin)->shape == SHAPE_MIRROR ? PIN_CLASS : PIN_INSTANCE;
}

static const char *condition_text(Arena *arena, PinKind kind, const Object *pin) {
    if (kind == PIN_METHOD) return "a thread is running one of its methods";
    if (kind == PIN_LOADER) return "the loader itself is reachable";
    if (kind == PIN_INSTANCE)
        return arena_format(arena, "an instance of its class %s is reachable", type_text(arena, object_class(pin)));
    return arena_format(arena, "the Class object of %s is reachable", type_text(arena, mirror_class(pin)));
}

/* Loaders are alike if they have one class, and their first pins are of one kind and in one place. */
static Group *add_loader(Census *c, const Object *loader, const Object *pin, PlaceId place) {
    PinKind kind = place == NO_PLACE ? PIN_KIND_COUNT : kind_of(pin, loader);
    const void *key = (void *)((uintptr_t)place << 32 | meta_ref(object_class(loader)) | kind);
    Group *group = table_get(&c->by_key, key);
    if (!group) {
        group = ARENA_NEW(&c->scratch, Group);
        *group = (Group){.example = loader, .pin = pin, .pin_place = place};
        table_put(&c->by_key, key, group);
        VECTOR_PUSH_IN(&c->scratch, &c->groups, group);
    }
    table_put(&c->by_loader, loader, group);
    group->shown.count++;
    group->shown.heap_bytes += object_bytes(loader);
    return group;
}

static void add_lifetime(Census *c, const Lifetime *lifetime) {
    const Object *loader = loader_object(lifetime->loader);
    const GraphLifetime *entry = table_get(&c->graph->lifetimes, lifetime);
    if (!entry && !lifetime->classes) return;
    Group *group = add_loader(c, loader, entry ? entry->pin : NULL, entry ? entry->pin_place : NO_PLACE);
    group->shown.method_area_bytes += lifetime->arena.bytes;
    bool wants_class = !group->first_class;
    for (const Class *type = lifetime->classes; type; type = type->next_in_lifetime) {
        if (type->component) continue;
        group->shown.class_count++;
        if (wants_class) group->first_class = type;
    }
    const char *site = site_of_loader(lifetime->loader);
    if (site) amounts_add(&c->report->arena, &group->shown.sites, site, lifetime->arena.bytes, 1);
}

/* The VM has no record of a loader until it needs one. */
static void add_unrecorded_loaders(Census *c) {
    HEAP_GRAPH_FOR_EACH(c->graph, object) {
        if (object_class(object)->shape == SHAPE_LOADER && !FIELD(object, MetaRef, offsets.ClassLoader_vm_loader) &&
            strncmp(object_class(object)->name->text, "jdk/internal/", strlen("jdk/internal/")) != 0)
            add_loader(c, object, object, heap_graph_place_of(object));
    }
}

/* Whether the path goes through a part of a loader of that class. A place stands for many paths, so no more is known.
 */
static bool is_behind(const HeapGraph *g, PlaceId id, const Object *loader) {
    for (; id != ROOT_PLACE; id = g->places[id].parent)
        if (g->places[id].loader && object_class(ref_decode(g->places[id].loader)) == object_class(loader)) return true;
    return false;
}

static void add_heap_bytes(Census *c) {
    const HeapGraph *g = c->graph;
    for (const Place *place = g->places + 1; place != g->places + g->place_count; place++) {
        Group *group = place->loader ? table_get(&c->by_loader, ref_decode(place->loader)) : NULL;
        if (group && !is_behind(g, place->parent, group->example))
            group->shown.heap_bytes += place->total_bytes - place->class_bytes;
    }
}

static void add_sample(const Object *object, SampledSite site, void *context) {
    Census *c = context;
    Group *group = table_get(&c->by_loader, object);
    if (group) amounts_add(&c->report->arena, &group->sampled_sites, site.name, site.bytes, 1);
}

static int pinned_and_larger_first(const void *first, const void *second) {
    const Group *a = *(Group *const *)first, *b = *(Group *const *)second;
    size_t a_bytes = a->shown.method_area_bytes + a->shown.heap_bytes;
    size_t b_bytes = b->shown.method_area_bytes + b->shown.heap_bytes;
    return ((a->pin_place == NO_PLACE) - (b->pin_place == NO_PLACE)) ?: (a_bytes < b_bytes) - (a_bytes > b_bytes);
}

static void add_pin(Census *c, Group *group, const Object *pin, PlaceId from, const Link *link) {
    Arena *arena = &c->report->arena;
    PinKind kind = kind_of(pin, group->example);
    group->shown.pins[group->shown.pin_count++] =
        (Pin){kind, condition_text(arena, kind, pin), path_over(arena, c->graph, from, link)};
}

static void consider_pin(void *context, Object *target, Link *link) {
    Census *c = context;
    const Object *loader = loader_behind(target);
    Group *group = loader ? table_get(&c->by_example, loader) : NULL;
    if (!group || loader_behind(c->source) == loader) return;
    for (size_t i = 0; i < group->shown.pin_count; i++)
        if (group->shown.pins[i].kind == kind_of(target, loader)) return;
    if (!is_behind(c->graph, c->from, loader)) add_pin(c, group, target, c->from, link);
}

static void describe(Census *c, Group *group) {
    Arena *arena = &c->report->arena;
    LoaderGroup *shown = &group->shown;
    shown->type = type_text(arena, object_class(group->example));
    shown->example_class = group->first_class ? type_text(arena, group->first_class) : "";
    if (!shown->sites.count) shown->sites = group->sampled_sites;
    amounts_keep_largest(&shown->sites, MOST_SITES);
    if (group->pin_place == NO_PLACE) {
        shown->pins[shown->pin_count++] =
            (Pin){PIN_KIND_COUNT, "nothing holds it strongly, so a full collection can unload it", NULL};
        return;
    }
    add_pin(c, group, group->pin, group->pin_place, NULL);
    if (group->first_class) table_put(&c->by_example, group->example, group);
}

void report_add_loaders(Report *report, HeapGraph *graph) {
    Census c = {.report = report, .graph = graph};
    for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next)
        if (lifetime->loader->lifetime == lifetime && !lifetime->loader->is_for_reflection &&
            !lifetime_is_lasting(lifetime))
            add_lifetime(&c, lifetime);
    add_unrecorded_loaders(&c);
    add_heap_bytes(&c);
    sites_for_each(add_sample, &c);
    if (c.groups.count) qsort(c.groups.items, c.groups.count, sizeof(Group *), pinned_and_larger_first);
    c.groups.count = MIN(c.groups.count, MOST_GROUPS);
    for (uint32_t i = 0; i < c.groups.count; i++) describe(&c, c.groups.items[i]);
    if (c.by_example.count) {
        HEAP_GRAPH_FOR_EACH(graph, object) {
            c.source = object;
            c.from = heap_graph_place_of(object);
            links_visit(&graph->links, object, consider_pin, &c);
        }
    }
    for (uint32_t i = 0; i < c.groups.count; i++)
        VECTOR_PUSH_IN(&report->arena, &report->loaders, c.groups.items[i]->shown);
    table_free(&c.by_key);
    table_free(&c.by_loader);
    table_free(&c.by_example);
    arena_free(&c.scratch);
}
