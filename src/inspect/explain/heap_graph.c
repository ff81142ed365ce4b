#include "inspect/explain/heap_graph.h"

#include "heap/bitmap.h"
#include "heap/roots.h"
#include "inspect/explain/progress.h"
#include "link/loading.h"
#include "model/well_known.h"
#include "runtime/named_fields.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <string.h>

#define NODE_BYTES (DOMINATOR_NODE_BYTES + sizeof(Vertex))
#define PROGRESS_NODES (1 << 20)
#define PREFETCH_DISTANCE 4
#define RECENT_ROOTS 8
#define GRANTED_ROOTS 32768 /* Whatever the ledger says. */
#define SHORTCUT_BYTES 64   /* With the slack of its table. */
#define SHORTCUT_SHARE 8    /* Of the budget. */

static HeapGraph *gathering; /* For the visitors of roots, which take no context. */
static GraphRoot root_pattern;

static bool is_object(Vertex vertex) { return region_of(vertex) >= heap.first; }
static const void *key_of(Vertex vertex) { return (void *)(uintptr_t)vertex; }

bool lifetime_is_lasting(const Lifetime *lifetime) {
    if (lifetime->is_permanent) return true;
    const Object *loader = lifetime == lifetime->loader->lifetime ? loader_object(lifetime->loader) : NULL;
    return loader && strcmp(object_class(loader)->name->text, binding_row(SourceLauncher_findClass)->holder) == 0;
}

/* 0 for a lasting one. */
static Vertex vertex_of(const HeapGraph *g, const Lifetime *lifetime) {
    return lifetime->is_permanent ? 0 : (Vertex)(uintptr_t)table_get(&g->lifetime_numbers, lifetime);
}

static void add_root(Vertex vertex) {
    __auto_type roots = &gathering->roots;
    /* Deep stacks name the same object again and again. */
    for (uint32_t back = 1; back <= MIN(roots->count, RECENT_ROOTS); back++)
        if (roots->items[roots->count - back].vertex == vertex) return;
    root_pattern.vertex = vertex;
    if (!vertex || gathering->lacks_roots) return;
    gathering->lacks_roots = roots->count >= GRANTED_ROOTS && !VECTOR_TRY_RESERVE(roots);
    if (!gathering->lacks_roots) VECTOR_PUSH(roots, root_pattern);
}

static void add_root_slot(UNUSED RefVisitor *self, Ref *slot) { add_root(*slot); }
static void add_root_class(Class *type) { add_root(vertex_of(gathering, type->lifetime)); }
static void add_lifetime_edge(UNUSED RefVisitor *self, Ref *slot) { VECTOR_PUSH(&gathering->lifetime_edges, *slot); }

/* The order decides which of two equally short paths is shown. */
static void gather_roots(HeapGraph *g) {
    gathering = g;
    RefVisitor roots = {add_root_slot};
    root_pattern = (GraphRoot){.kind = ROOT_CLASS};
    for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next) {
        if (lifetime_is_lasting(lifetime)) {
            root_set_visit(&lifetime->roots, &roots);
            continue;
        }
        uint32_t first = g->lifetime_edges.count;
        root_set_visit(&lifetime->roots, &(RefVisitor){add_lifetime_edge});
        VECTOR_PUSH(&g->lifetimes, ((GraphLifetime){lifetime, NO_NODE, first, g->lifetime_edges.count - first}));
        table_put(&g->lifetime_numbers, lifetime, (void *)(uintptr_t)g->lifetimes.count);
    }
    for (Thread *t = threads; t; t = t->next) {
        root_pattern = (GraphRoot){.kind = ROOT_THREAD, .thread = t};
        thread_visit_roots(t, &roots, add_root_class);
    }
    root_pattern = (GraphRoot){.kind = ROOT_VM};
    roots_visit_registered(ROOTS_STRONG, &roots);
}

/* The lifetime that a mirror or a ClassLoader stands for. */
static Vertex represented_lifetime(const HeapGraph *g, const Object *object, const Class *type) {
    if (type->shape == SHAPE_MIRROR) return mirror_class(object) ? vertex_of(g, mirror_class(object)->lifetime) : 0;
    if (type->shape != SHAPE_LOADER) return 0;
    const Loader *loader = meta_pointer(FIELD(object, MetaRef, offsets.ClassLoader_vm_loader));
    return loader ? vertex_of(g, loader->lifetime) : 0;
}

/* The next target that is not null, or 0. The edges are: fields or elements, statics, the two lifetimes. */
static Vertex next_of_object(const HeapGraph *g, const Object *object, uint32_t *cursor) {
    const Class *type = object_class(object);
    uint32_t count = type->ref_count;
    if (type->shape == SHAPE_REF_ARRAY) {
        const Ref *elements = ARRAY_DATA(object, Ref);
        for (count = (uint32_t)array_length(object); *cursor < count;) {
            if (*cursor + PREFETCH_DISTANCE < count)
                __builtin_prefetch(ref_decode(elements[*cursor + PREFETCH_DISTANCE]));
            if (elements[(*cursor)++]) return elements[*cursor - 1];
        }
    }
    while (*cursor < count) {
        Ref ref = FIELD(object, Ref, type->ref_offsets[(*cursor)++]);
        if (ref) return ref;
    }
    if (type->shape == SHAPE_MIRROR) {
        const Ref *statics = &FIELD(object, Ref, type->instance_bytes);
        for (count += FIELD(object, uint32_t, offsets.Class_vm_static_refs); *cursor < count;) {
            Ref ref = statics[(*cursor)++ - type->ref_count];
            if (ref) return ref;
        }
    }
    Vertex vertex = 0;
    while (!vertex && *cursor < count + 2)
        vertex = (*cursor)++ == count ? vertex_of(g, type->lifetime) : represented_lifetime(g, object, type);
    return vertex;
}

static Vertex next_of_node(const HeapGraph *g, NodeId node, uint32_t *cursor) {
    Vertex vertex = g->vertices[node];
    if (is_object(vertex)) return next_of_object(g, ref_decode(vertex), cursor);
    if (!vertex) return *cursor < g->roots.count ? g->roots.items[(*cursor)++].vertex : 0;
    const GraphLifetime *lifetime = &g->lifetimes.items[vertex - 1];
    return *cursor < lifetime->edge_count ? g->lifetime_edges.items[lifetime->first_edge + (*cursor)++] : 0;
}

NodeId heap_graph_node_of(const Object *object) { return object->header & HEADER_FORWARDED ? object->hash : NO_NODE; }

static NodeId node_of(const HeapGraph *g, Vertex vertex) {
    return is_object(vertex) ? heap_graph_node_of(ref_decode(vertex)) : g->lifetimes.items[vertex - 1].node;
}

size_t heap_graph_direct_bytes(const HeapGraph *g, const Object *object) {
    if (object_class(object) == g->arena_block) return (size_t)BOUND_FIELD(object, int64_t, ArenaBlock_bytes);
    if (object_class(object) != g->direct_buffer || BOUND_REF(object, MappedByteBuffer_fd)) return 0;
    const Object *cleaner = BOUND_REF(object, DirectByteBuffer_cleaner);
    if (!cleaner || BOUND_REF(cleaner, Cleaner_next) == cleaner) return 0; /* A view, or freed already. */
    return (size_t)BOUND_FIELD(object, int32_t, Buffer_capacity);
}

static size_t count_object(HeapGraph *g, const Object *object) {
    size_t bytes = object_bytes(object);
    g->reachable_bytes += bytes;
    g->object_count++;
    return (bytes + heap_graph_direct_bytes(g, object)) / OBJECT_ALIGNMENT;
}

static uint32_t add_units(uint32_t units, size_t more) { return (uint32_t)MIN(units + more, UINT32_MAX); }

static size_t spent_bytes(const HeapGraph *g) {
    return g->tree.count * NODE_BYTES + (size_t)g->tree.edge_count * DOMINATOR_EDGE_BYTES +
           ((size_t)g->hashes.capacity + g->folded_units.capacity) * sizeof(NodeValue) +
           g->fold_stack.capacity * sizeof(Ref) + g->roots.capacity * sizeof(GraphRoot);
}

/* Classes, loaders and threads are where paths begin, so they and what they refer to get the last of the memory. */
static bool is_landmark(Vertex vertex) {
    if (!is_object(vertex)) return true;
    const Class *type = object_class(ref_decode(vertex));
    return type->shape == SHAPE_MIRROR || type->shape == SHAPE_LOADER || class_is_subtype(type, known.Thread);
}

static bool deserves_node(const HeapGraph *g, NodeId from, Vertex vertex) {
    if (g->tree.count == g->tree.most_nodes) return false;
    return spent_bytes(g) < g->budget / 2 || is_landmark(vertex) || is_landmark(g->vertices[from]);
}

static bool is_folded(const HeapGraph *g, Vertex vertex) {
    return g->folded_count && is_object(vertex) && bitmap_test(g->folded, vertex);
}

/* The objects that are yet to be traced are chained through their hashes, which takes no memory. The few that have a
 * hash go on the stack; false if that is full. */
static bool fold_push(HeapGraph *g, Ref *chain, Ref ref) {
    bitmap_set(g->folded, ref);
    Object *object = ref_decode(ref);
    if (!object->hash) {
        object->hash = *chain;
        *chain = ref;
        return true;
    }
    if (g->fold_stack.count && g->fold_stack.count == g->fold_stack.capacity && spent_bytes(g) >= g->budget / 4 * 3)
        return false;
    VECTOR_PUSH(&g->fold_stack, ref);
    return true;
}

static const Object *fold_pop(HeapGraph *g, Ref *chain) {
    if (!*chain) return g->fold_stack.count ? ref_decode(g->fold_stack.items[--g->fold_stack.count]) : NULL;
    Object *object = ref_decode(*chain);
    *chain = object->hash;
    object->hash = 0;
    return object;
}

static void plan_shortcut(HeapGraph *g, NodeId from, const Object *referrer, Vertex landmark) {
    if (g->folded_referrers.count >= g->budget / SHORTCUT_SHARE / SHORTCUT_BYTES ||
        table_get(&g->folded_referrers, key_of(landmark)))
        return;
    table_put(&g->folded_referrers, key_of(landmark), (void *)referrer);
    VECTOR_PUSH(&g->waiting, ((NodeValue){from, landmark}));
}

/* Counts for `node` the object and all that only plain objects without a node lead to. */
static void fold(HeapGraph *g, NodeId node, Ref first) {
    size_t units = 0;
    Ref chain = 0;
    fold_push(g, &chain, first);
    for (const Object *object; (object = fold_pop(g, &chain));) {
        units += count_object(g, object);
        g->folded_count++;
        uint32_t cursor = 0;
        for (Vertex next; (next = next_of_object(g, object, &cursor));) {
            if (node_of(g, next) != NO_NODE || is_folded(g, next)) continue;
            if (is_landmark(next))
                plan_shortcut(g, node, object, next);
            else if (!fold_push(g, &chain, next))
                units += count_object(g, ref_decode(next));
        }
    }
    NodeValue *last = g->folded_units.count ? &g->folded_units.items[g->folded_units.count - 1] : NULL;
    if (last && last->node == node)
        last->value = add_units(last->value, units);
    else
        VECTOR_PUSH(&g->folded_units, ((NodeValue){node, add_units(0, units)}));
}

static NodeId add_node(HeapGraph *g, Vertex vertex) {
    NodeId node = g->tree.count;
    g->vertices[node] = vertex;
    if (node % PROGRESS_NODES == 0) progress_show("tracing the heap", node);
    if (!is_object(vertex)) return g->lifetimes.items[vertex - 1].node = node;
    Object *object = ref_decode(vertex);
    if (object->hash) VECTOR_PUSH(&g->hashes, ((NodeValue){node, object->hash}));
    object->header |= HEADER_FORWARDED;
    return object->hash = node;
}

/* The search is depth first, so those that wait for `from` are on top. */
static NodeId next_shortcut(HeapGraph *g, NodeId from) {
    while (g->waiting.count && g->waiting.items[g->waiting.count - 1].node == from) {
        Vertex vertex = g->waiting.items[--g->waiting.count].value;
        if (node_of(g, vertex) != NO_NODE) {
            table_remove(&g->folded_referrers, key_of(vertex));
        } else if (g->tree.count < g->tree.most_nodes) {
            VECTOR_PUSH(&g->shortcuts, ((NodeValue){from, g->tree.count}));
            return add_node(g, vertex);
        }
    }
    return NO_NODE;
}

static NodeId next_edge(Graph *graph, NodeId from, uint32_t *cursor) {
    HeapGraph *g = (HeapGraph *)graph;
    for (Vertex vertex; (vertex = next_of_node(g, from, cursor));) {
        NodeId node = node_of(g, vertex);
        if (node != NO_NODE) return node;
        if (is_folded(g, vertex)) continue;
        if (deserves_node(g, from, vertex)) return add_node(g, vertex);
        if (is_object(vertex)) fold(g, from, vertex);
    }
    return next_shortcut(g, from);
}

bool heap_graph_is_part_of(const HeapGraph *g, NodeId node, const GraphLifetime *entry) {
    const Object *object = heap_graph_object(g, node);
    if (!object) return node == entry->node;
    const Class *type = object_class(object);
    return type->lifetime == entry->lifetime || represented_lifetime(g, object, type) == g->vertices[entry->node];
}

/* Queues the node's targets that have no path yet, and returns the new end of the queue. */
static uint32_t extend_paths(HeapGraph *g, NodeId from, uint32_t tail, bool only_landmarks) {
    if (g->avoided && heap_graph_is_part_of(g, from, g->avoided)) return tail;
    uint32_t cursor = 0;
    for (Vertex vertex; (vertex = next_of_node(g, from, &cursor));) {
        NodeId node = node_of(g, vertex);
        if (node == NO_NODE || g->via[node] != NO_NODE || (only_landmarks && !is_landmark(vertex))) continue;
        g->via[node] = from;
        g->scratch[tail++] = node;
        if (!from) table_put(&g->root_of_node, (void *)(uintptr_t)node, &g->roots.items[cursor - 1]);
    }
    return tail;
}

static uint32_t drain_queue(HeapGraph *g, uint32_t head, uint32_t tail, bool prefers_names) {
    for (const NodeId *queue = g->scratch; head < tail; head++) {
        if (head && head % PROGRESS_NODES == 0) progress_show("finding paths", head);
        if (head + PREFETCH_DISTANCE < tail)
            __builtin_prefetch(ref_decode(g->vertices[queue[head + PREFETCH_DISTANCE]]));
        tail = extend_paths(g, queue[head], tail, prefers_names && !is_object(g->vertices[queue[head]]));
    }
    return tail;
}

/* Paths that start at a class or a Thread come first, as every step of them has a name. A stack slot or a constant of
 * compiled code is often just a copy of a static. */
static uint32_t find_direct_paths(HeapGraph *g) {
    memset(g->via, 0xff, g->tree.count * sizeof *g->via);
    g->scratch[0] = g->via[0] = 0;
    uint32_t named = drain_queue(g, 0, 1, true), tail = extend_paths(g, 0, named, false);
    for (uint32_t i = 0; i < g->lifetimes.count; i++) {
        NodeId node = g->lifetimes.items[i].node;
        if (node != NO_NODE && g->via[node] != NO_NODE) tail = extend_paths(g, node, tail, false);
    }
    return drain_queue(g, named, tail, false);
}

uint32_t heap_graph_find_paths_around(HeapGraph *g, const GraphLifetime *entry) {
    g->avoided = entry;
    return find_direct_paths(g);
}

static void find_shortest_paths(HeapGraph *g) {
    uint32_t tail = find_direct_paths(g);
    for (uint32_t i = 0; i < g->shortcuts.count; i++) {
        NodeId node = g->shortcuts.items[i].value;
        if (g->via[node] != NO_NODE) {
            table_remove(&g->folded_referrers, key_of(g->vertices[node]));
            continue;
        }
        g->via[node] = g->shortcuts.items[i].node;
        g->scratch[tail] = node;
        tail = drain_queue(g, tail, tail + 1, false);
    }
}

static void sum_retained(HeapGraph *g) {
    memset(g->retained, 0, g->tree.count * sizeof *g->retained);
    for (uint32_t i = 0; i < g->folded_units.count; i++) {
        NodeValue folded = g->folded_units.items[i];
        g->retained[folded.node] = add_units(g->retained[folded.node], folded.value);
    }
    for (NodeId node = g->tree.count - 1; node > 0; node--) {
        const Object *object = heap_graph_object(g, node);
        if (object) g->retained[node] = add_units(g->retained[node], count_object(g, object));
        NodeId above = g->tree.dominator[node];
        g->retained[above] = add_units(g->retained[above], g->retained[node]);
    }
}

static size_t bitmap_bytes(void) { return region_first_card(heap.end - heap.first) * sizeof(uint64_t); }

static void release(HeapGraph *g) {
    if (g->vertices) os_unmap(AREA_INTERNAL, g->vertices, g->tree.most_nodes * sizeof(Vertex));
    if (g->folded) os_unmap(AREA_INTERNAL, g->folded + region_first_card(heap.first), bitmap_bytes());
    VECTOR_FREE(&g->roots);
    VECTOR_FREE(&g->lifetimes);
    VECTOR_FREE(&g->lifetime_edges);
    VECTOR_FREE(&g->hashes);
    VECTOR_FREE(&g->folded_units);
    VECTOR_FREE(&g->fold_stack);
    VECTOR_FREE(&g->waiting);
    VECTOR_FREE(&g->shortcuts);
    table_free(&g->folded_referrers);
    table_free(&g->lifetime_numbers);
    table_free(&g->root_of_node);
}

bool heap_graph_open(HeapGraph *g, size_t budget) {
    *g = (HeapGraph){.graph = {next_edge}, .budget = budget};
    g->direct_buffer = class_find_loaded(boot_loader, SYMBOL("java/nio/DirectByteBuffer"));
    g->arena_block = class_find_loaded(boot_loader, symbol_permanent(binding_row(ArenaBlock_bytes)->holder));
    if (!binding_look_up(g->arena_block, ArenaBlock_bytes)) g->arena_block = NULL; /* An update may rename it. */
    gather_roots(g);
    size_t most_objects = (heap.end - heap.first) * (REGION_BYTES / OBJECT_ALIGNMENT) + g->lifetimes.count + 1;
    g->tree.most_nodes = (uint32_t)MIN(MIN(budget / 8 * 5 / NODE_BYTES + 1, most_objects), NO_NODE - 1);
    g->tree.most_edges = (uint32_t)MIN(budget / 8 * 3 / DOMINATOR_EDGE_BYTES, UINT32_MAX - 1);
    g->vertices = os_map(AREA_INTERNAL, NULL, g->tree.most_nodes * sizeof(Vertex));
    uint64_t *bitmap = os_map(AREA_INTERNAL, NULL, bitmap_bytes());
    if (bitmap) g->folded = bitmap - region_first_card(heap.first);
    if (g->lacks_roots || !g->vertices || !bitmap || !dominators_compute(&g->tree, &g->graph)) {
        release(g);
        return false;
    }
    g->via = g->tree.spare[0];
    g->retained = g->tree.spare[1];
    g->scratch = g->tree.spare[2];
    find_shortest_paths(g);
    sum_retained(g);
    return true;
}

void heap_graph_close(HeapGraph *g) {
    for (NodeId node = 1; node < g->tree.count; node++) {
        Object *object = heap_graph_object(g, node);
        if (object) *object = (Object){object->header & ~HEADER_FORWARDED, 0};
    }
    for (uint32_t i = 0; i < g->hashes.count; i++)
        heap_graph_object(g, g->hashes.items[i].node)->hash = g->hashes.items[i].value;
    dominators_free(&g->tree);
    release(g);
    progress_clear();
}

Object *heap_graph_object(const HeapGraph *g, NodeId node) {
    return is_object(g->vertices[node]) ? ref_decode(g->vertices[node]) : NULL;
}

const Lifetime *heap_graph_lifetime(const HeapGraph *g, NodeId node) {
    return node && !is_object(g->vertices[node]) ? g->lifetimes.items[g->vertices[node] - 1].lifetime : NULL;
}

const Object *heap_graph_folded_referrer(const HeapGraph *g, NodeId node) {
    return table_get(&g->folded_referrers, key_of(g->vertices[node]));
}

const GraphRoot *heap_graph_root(const HeapGraph *g, NodeId node) {
    return table_get(&g->root_of_node, (void *)(uintptr_t)node);
}
