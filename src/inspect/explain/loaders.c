/* Why each class loader is alive. Its classes can be unloaded only when no instance of them, no reference to the
 * loader and none to one of their Class objects is reachable. Each of these leads to the others, so one counts as a pin
 * only if it can be reached without them. The shortest path to the loader's classes shows one pin at no cost. The
 * others take a search of the heap, which is made for one loader of each group. */
#include "inspect/explain/paths.h"
#include "inspect/explain/report.h"
#include "link/loading.h"
#include "model/well_known.h"

#include <stdlib.h>
#include <string.h>

#define MOST_GROUPS 10
#define MOST_GROUPS_COMPARED 200
#define MOST_NODES_SEARCHED (32 << 20) /* For all groups together. */

/* `pin` is NULL for a running method. */
static PinKind kind_of(const Object *pin, const Lifetime *lifetime) {
    if (!pin) return PIN_METHOD;
    if (object_class(pin)->lifetime == lifetime) return PIN_INSTANCE;
    return object_class(pin)->shape == SHAPE_LOADER ? PIN_LOADER : PIN_CLASS;
}

static const char *condition_text(Arena *arena, PinKind kind, const Object *pin) {
    if (kind == PIN_METHOD) return "a thread is running one of its methods";
    if (kind == PIN_LOADER) return "the loader itself is reachable";
    if (kind == PIN_INSTANCE)
        return arena_format(arena, "an instance of its class %s is reachable", type_text(arena, object_class(pin)));
    return arena_format(arena, "the Class object of %s is reachable", type_text(arena, mirror_class(pin)));
}

static LoaderGroup describe(Arena *arena, const HeapGraph *graph, const GraphLifetime *entry) {
    const Lifetime *lifetime = entry->lifetime;
    const Object *loader = loader_object(lifetime->loader);
    LoaderGroup group = {.type = type_text(arena, object_class(loader)),
                         .example_class = "",
                         .example = entry,
                         .count = 1,
                         .method_area_bytes = lifetime->arena.bytes};
    const Class *first = NULL;
    for (const Class *type = lifetime->classes; type; type = type->next_in_lifetime) {
        if (type->component) continue;
        group.class_count++;
        first = type;
    }
    if (first) group.example_class = type_text(arena, first);
    group.pin_count = 1;
    if (entry->node == NO_NODE) {
        const char *why = graph->folded_count ? "unknown, as the analysis shrank"
                                              : "nothing holds it strongly, so a full collection can unload it";
        group.pins[0] = (Pin){PIN_KIND_COUNT, why, NULL};
        return group;
    }
    NodeId before = graph->via[entry->node], loader_node = heap_graph_node_of(loader);
    const Object *folded = heap_graph_folded_referrer(graph, entry->node);
    const Object *pin = folded ?: heap_graph_object(graph, before);
    PinKind kind = kind_of(pin, lifetime);
    group.pins[0] =
        (Pin){kind, condition_text(arena, kind, pin), path_text(arena, graph, before ?: entry->node, graph->scratch)};
    group.heap_bytes = heap_graph_retained(graph, entry->node);
    if (before && !folded) group.heap_bytes = MAX(group.heap_bytes, heap_graph_retained(graph, before));
    if (loader_node != NO_NODE) group.heap_bytes = MAX(group.heap_bytes, heap_graph_retained(graph, loader_node));
    return group;
}

static bool is_alike(const LoaderGroup *a, const LoaderGroup *b) {
    return a->pins[0].kind == b->pins[0].kind && strcmp(a->type, b->type) == 0 &&
           strcmp(a->pins[0].path ?: "", b->pins[0].path ?: "") == 0;
}

static int pinned_and_larger_first(const void *first, const void *second) {
    const LoaderGroup *a = first, *b = second;
    size_t a_bytes = a->method_area_bytes + a->heap_bytes, b_bytes = b->method_area_bytes + b->heap_bytes;
    return (!a->pins[0].path - !b->pins[0].path) ?: (a_bytes < b_bytes) - (a_bytes > b_bytes);
}

/* Once there are too many groups, a new one takes the place of a lesser one. */
static void add_to_group(Report *report, LoaderGroup one) {
    LoaderGroup *least = report->loaders.items;
    for (LoaderGroup *group = least; group != report->loaders.items + report->loaders.count; group++) {
        if (pinned_and_larger_first(group, least) > 0) least = group;
        if (!is_alike(group, &one)) continue;
        group->count++;
        group->class_count += one.class_count;
        group->method_area_bytes += one.method_area_bytes;
        group->heap_bytes += one.heap_bytes;
        return;
    }
    bool is_full = report->loaders.count == MOST_GROUPS_COMPARED;
    if (is_full && pinned_and_larger_first(&one, least) >= 0) return;
    const char **texts[] = {&one.type, &one.example_class, &one.pins[0].condition, &one.pins[0].path};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (*texts[i]) *texts[i] = arena_format(&report->arena, "%s", *texts[i]);
    if (is_full)
        *least = one;
    else
        VECTOR_PUSH_IN(&report->arena, &report->loaders, one);
}

/* Returns how many nodes it has searched. */
static uint32_t add_other_pins(Arena *arena, HeapGraph *graph, LoaderGroup *group) {
    uint32_t count = heap_graph_find_paths_around(graph, group->example), seen = 1u << group->pins[0].kind;
    for (const NodeId *node = graph->scratch; node != graph->scratch + count; node++) {
        if (!heap_graph_is_part_of(graph, *node, group->example)) continue;
        const Object *pin = heap_graph_object(graph, *node);
        PinKind kind = kind_of(pin, group->example->lifetime);
        if (seen >> kind & 1) continue;
        seen |= 1u << kind;
        group->pins[group->pin_count++] =
            (Pin){kind, condition_text(arena, kind, pin), path_text(arena, graph, *node, NULL)};
    }
    return count;
}

void report_add_loaders(Report *report, HeapGraph *graph) {
    memset(graph->scratch, 0, graph->tree.count * sizeof *graph->scratch);
    for (uint32_t i = 0; i < graph->lifetimes.count; i++) {
        const GraphLifetime *entry = &graph->lifetimes.items[i];
        const Loader *loader = entry->lifetime->loader;
        if (loader->lifetime != entry->lifetime || loader->is_for_reflection || !entry->lifetime->classes) continue;
        SCRATCH_ARENA(scratch);
        add_to_group(report, describe(&scratch, graph, entry));
    }
    if (report->loaders.count)
        qsort(report->loaders.items, report->loaders.count, sizeof(LoaderGroup), pinned_and_larger_first);
    report->loaders.count = MIN(report->loaders.count, MOST_GROUPS);
    size_t searched = 0;
    for (uint32_t i = 0; i < report->loaders.count && report->loaders.items[i].pins[0].path; i++)
        if (searched < MOST_NODES_SEARCHED)
            searched += add_other_pins(&report->arena, graph, &report->loaders.items[i]);
}
