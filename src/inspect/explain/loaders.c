/* Why each class loader is alive. Its classes can be unloaded only when no instance of them, no reference to the
 * loader and none to one of their Class objects is reachable; the shortest path to them shows one that fails. */
#include "inspect/explain/paths.h"
#include "inspect/explain/report.h"
#include "link/loading.h"
#include "model/well_known.h"

#include <stdlib.h>
#include <string.h>

#define MOST_GROUPS 10
#define MOST_GROUPS_COMPARED 200

static const char *failed_condition(Arena *arena, const HeapGraph *graph, const GraphLifetime *entry) {
    const Object *pin =
        heap_graph_folded_referrer(graph, entry->node) ?: heap_graph_object(graph, graph->via[entry->node]);
    if (!pin) return "a thread is running one of its methods";
    const Class *type = object_class(pin);
    if (type->lifetime == entry->lifetime)
        return arena_format(arena, "an instance of its class %s is reachable", type_text(arena, type));
    if (type->shape == SHAPE_LOADER) return "the loader itself is reachable";
    return arena_format(arena, "the Class object of %s is reachable", type_text(arena, mirror_class(pin)));
}

static LoaderGroup describe(Arena *arena, const HeapGraph *graph, const GraphLifetime *entry) {
    const Lifetime *lifetime = entry->lifetime;
    const Object *loader = loader_object(lifetime->loader);
    LoaderGroup group = {.type = type_text(arena, object_class(loader)),
                         .example_class = "",
                         .count = 1,
                         .method_area_bytes = lifetime->arena.bytes};
    const Class *first = NULL;
    for (const Class *type = lifetime->classes; type; type = type->next_in_lifetime) {
        if (type->component) continue;
        group.class_count++;
        first = type;
    }
    if (first) group.example_class = type_text(arena, first);
    if (entry->node == NO_NODE) {
        group.condition =
            graph->folded_count ? "unknown" : "nothing holds it strongly, so a full collection can unload it";
        return group;
    }
    NodeId pin = graph->via[entry->node], loader_node = heap_graph_node_of(loader);
    group.condition = failed_condition(arena, graph, entry);
    group.path = path_text(arena, graph, pin ?: entry->node);
    group.heap_bytes = heap_graph_retained(graph, entry->node);
    if (pin && !heap_graph_folded_referrer(graph, entry->node))
        group.heap_bytes = MAX(group.heap_bytes, heap_graph_retained(graph, pin));
    if (loader_node != NO_NODE) group.heap_bytes = MAX(group.heap_bytes, heap_graph_retained(graph, loader_node));
    return group;
}

static bool is_alike(const LoaderGroup *a, const LoaderGroup *b) {
    return strcmp(a->type, b->type) == 0 && strcmp(a->path ?: "", b->path ?: "") == 0;
}

static void add_to_group(Report *report, LoaderGroup one) {
    for (LoaderGroup *group = report->loaders.items; group != report->loaders.items + report->loaders.count; group++) {
        if (!is_alike(group, &one)) continue;
        group->count++;
        group->class_count += one.class_count;
        group->method_area_bytes += one.method_area_bytes;
        group->heap_bytes += one.heap_bytes;
        return;
    }
    if (report->loaders.count == MOST_GROUPS_COMPARED) return;
    const char **texts[] = {&one.type, &one.example_class, &one.condition, &one.path};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (*texts[i]) *texts[i] = arena_format(&report->arena, "%s", *texts[i]);
    VECTOR_PUSH_IN(&report->arena, &report->loaders, one);
}

static int pinned_and_larger_first(const void *first, const void *second) {
    const LoaderGroup *a = first, *b = second;
    size_t a_bytes = a->method_area_bytes + a->heap_bytes, b_bytes = b->method_area_bytes + b->heap_bytes;
    return (!a->path - !b->path) ?: (a_bytes < b_bytes) - (a_bytes > b_bytes);
}

void report_add_loaders(Report *report, const HeapGraph *graph) {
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
}
