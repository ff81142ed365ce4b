/* Restoring the module graph. Its objects are allocated one by one like any others, so any collector and heap will do.
 */
#include "archiver/module_graph_format.h"

#include "base/saved.h"
#include "heap/roots.h"
#include "link/build.h"
#include "link/initialize.h"
#include "link/modules.h"
#include "runtime/exceptions.h"
#include "runtime/objects.h"
#include "runtime/strings.h"

#include <string.h>

#define AS_LIST(Type, name) const Type *name;
typedef struct {
    const GraphHeader *count;
    GRAPH_LISTS(AS_LIST)
    Index *shared;  /* For each NODE_STATIC, its index in `rest.shared`. */
    Handle objects; /* An array, parallel to `nodes`. */
} Graph;
#undef AS_LIST

/* An object that an initializer makes, with the identity hash by which the graph's tables have placed it, or 0. */
typedef struct {
    Class *holder;
    Place place;
    uint32_t hash;
} Shared;

typedef struct {
    Index word, shared;
} OpenEdge;

SAVED static Ref *roots[COUNT_OF(graph_roots)]; /* NULL unless the graph has been built. */

/* What is left for module_graph_finish. */
SAVED static struct {
    VECTOR(Class *) types;
    VECTOR(Shared) shared;
    VECTOR(OpenEdge) edges;
    Ref *sources; /* An array with the object that each of those starts from; NULL once finishing has begun. */
} rest;

static Graph unpack(Bytes saved) {
    Graph g = {.count = (const GraphHeader *)saved.data};
    const uint8_t *next = (const uint8_t *)(g.count + 1);
#define TAKE(Type, name)         \
    g.name = (const void *)next; \
    next += g.count->name * sizeof(Type);
    GRAPH_LISTS(TAKE)
#undef TAKE
    ASSERT(next == saved.data + saved.length);
    return g;
}

bool module_graph_has_module(Bytes graph, const char *name, size_t length) {
    Graph g = unpack(graph);
    for (uint32_t i = 0; i < g.count->modules; i++) {
        const char *own = g.texts + g.modules[i].name;
        if (strlen(own) == length && memcmp(own, name, length) == 0) return true;
    }
    return false;
}

static Object *object_at(const Graph *g, Index node) { return array_load_ref(handle_get(g->objects), node); }

bool module_graph_fits(Bytes graph) {
    Graph g = unpack(graph);
    for (uint32_t i = 0; i < g.count->sources; i++) TRY(archive_source_holds(boot_loader_image(), &g.sources[i]));
    return true;
}

static bool is_shared(const Graph *g, Index node) { return g->nodes[node].kind == NODE_STATIC; }

static MAY_THROW bool make_object(Thread *t, const Graph *g, Index index) {
    Node node = g->nodes[index];
    Class *type = rest.types.items[node.type];
    if (is_shared(g, index)) {
        g->shared[index] = (Index)rest.shared.count;
        VECTOR_PUSH(&rest.shared, ((Shared){type, node.place, 0}));
        return true;
    }
    const Object *object = node.kind == NODE_INSTANCE ? object_new(t, type)
                           : node.kind == NODE_ARRAY  ? array_new(t, type, (int32_t)node.detail)
                                                      : string_intern(t, TRY(string_from_c(t, g->texts + node.detail)));
    array_store_ref(handle_get(g->objects), index, TRY(object));
    return true;
}

static MAY_THROW Object *new_objects(Thread *t, uint32_t count) {
    return array_new(t, TRY(class_array_of(t, known.Object)), (int32_t)count);
}

static MAY_THROW bool make_edges(Thread *t, const Graph *g) {
    uint32_t open_count = 0;
    for (const Edge *edge = g->edges; edge != g->edges + g->count->edges; edge++)
        open_count += is_shared(g, edge->target);
    Object *sources = TRY(new_objects(t, open_count));
    for (const Edge *edge = g->edges; edge != g->edges + g->count->edges; edge++) {
        if (is_shared(g, edge->target)) {
            array_store_ref(sources, (int32_t)rest.edges.count, object_at(g, edge->node));
            VECTOR_PUSH(&rest.edges, ((OpenEdge){edge->word, g->shared[edge->target]}));
        } else {
            object_store_ref(object_at(g, edge->node), edge->word * GRAPH_WORD_BYTES, object_at(g, edge->target));
        }
    }
    rest.sources = root_add(&boot_loader->lifetime->roots, sources);
    return true;
}

static MAY_THROW bool make_objects(Thread *t, Graph *g) {
    for (uint32_t i = 0; i < g->count->types; i++) {
        Class *type = TRY(class_load(t, boot_loader, symbol_permanent(g->texts + g->types[i])));
        VECTOR_PUSH(&rest.types, type);
    }
    g->objects = handle_new(t, TRY(new_objects(t, g->count->nodes)));
    for (uint32_t i = 0; i < g->count->nodes; i++) TRY(make_object(t, g, (Index)i));
    for (const Value *value = g->values; value != g->values + g->count->values; value++) {
        if (is_shared(g, value->node))
            rest.shared.items[g->shared[value->node]].hash = value->value;
        else
            FIELD(object_at(g, value->node), uint32_t, value->word * GRAPH_WORD_BYTES) = value->value;
    }
    return make_edges(t, g);
}

static Module *define_module(const Graph *g, const SavedModule *saved, const SavedPackage *own, Package **packages) {
    SCRATCH_ARENA(scratch);
    Symbol **names = ARENA_ARRAY(&scratch, Symbol *, saved->package_count);
    for (int i = 0; i < saved->package_count; i++) names[i] = symbol_permanent(g->texts + own[i].name);
    ModuleDefinition definition = {.object = object_at(g, saved->node),
                                   .name = graph_text(g->texts, saved->name),
                                   .version = graph_text(g->texts, saved->version),
                                   .location = graph_text(g->texts, saved->location),
                                   .is_open = saved->is_open,
                                   .packages = names,
                                   .package_count = saved->package_count};
    Loader *loader = loader_of(object_load_ref(definition.object, offsets.Module_loader));
    const char *conflict = module_define(&scratch, loader, &definition);
    if (conflict) fatal("%s", conflict);
    for (int i = 0; i < saved->package_count; i++) {
        packages[i] = package_find(loader, names[i]);
        packages[i]->is_exported = own[i].is_exported;
        packages[i]->is_exported_to_unnamed = own[i].is_exported_to_unnamed;
    }
    Module *module = module_of(definition.object);
    module->reads_all_unnamed = saved->reads_all_unnamed;
    return module;
}

static void define_modules(const Graph *g, Arena *scratch) {
    Module **modules = ARENA_ARRAY(scratch, Module *, g->count->modules);
    Package **packages = ARENA_ARRAY(scratch, Package *, g->count->packages);
    for (uint32_t i = 0, first = 0; i < g->count->modules; first += g->modules[i++].package_count)
        modules[i] = define_module(g, &g->modules[i], &g->packages[first], &packages[first]);
    for (const Grant *grant = g->grants; grant != g->grants + g->count->grants; grant++) {
        if (grant->is_package)
            package_export_to(packages[grant->target], modules[grant->module]);
        else
            module_add_reads(modules[grant->module], modules[grant->target]);
    }
}

bool module_graph_build(Thread *t, Bytes graph) {
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    Graph g = unpack(graph);
    g.shared = ARENA_ARRAY(&scratch, Index, g.count->nodes);
    TRY(make_objects(t, &g));
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        roots[i] = root_add(&boot_loader->lifetime->roots, object_at(&g, (Index)i));
    define_modules(&g, &scratch);
    return true;
}

bool module_graph_is_built(void) { return roots[0] != NULL; }

/* Only the JDK's own start-up has run so far, and it has had no use for the hashes of these. */
static MAY_THROW Object *find_shared(Thread *t, Shared shared) {
    TRY(class_initialize(t, shared.holder));
    const Field *field = &shared.holder->fields[shared.place.field];
    Object *value = object_load_ref(class_mirror(shared.holder), field->offset);
    if (value && shared.place.element)
        value = shared.place.element <= array_length(value) ? array_load_ref(value, shared.place.element - 1) : NULL;
    if (value && !value->hash) value->hash = shared.hash;
    if (value && (!shared.hash || value->hash == shared.hash)) return value;
    throw_new(t, "java/lang/InternalError", "The saved module graph does not fit %s.%s. Run with -Xshare:off.",
              shared.holder->name->text, field->name->text);
    return NULL;
}

bool module_graph_finish(Thread *t) {
    if (!rest.sources) return true;
    HANDLE_SCOPE(t);
    Handle sources = handle_new(t, root_get(rest.sources));
    root_remove(&boot_loader->lifetime->roots, rest.sources);
    rest.sources = NULL;
    Handle shared = handle_new(t, TRY(new_objects(t, rest.shared.count)));
    for (uint32_t i = 0; i < rest.shared.count; i++) {
        const Object *object = TRY(find_shared(t, rest.shared.items[i]));
        array_store_ref(handle_get(shared), (int32_t)i, object);
    }
    for (uint32_t i = 0; i < rest.edges.count; i++)
        object_store_ref(array_load_ref(handle_get(sources), (int32_t)i), rest.edges.items[i].word * GRAPH_WORD_BYTES,
                         array_load_ref(handle_get(shared), rest.edges.items[i].shared));
    for (uint32_t i = 0; i < rest.types.count; i++) TRY(class_initialize(t, rest.types.items[i]));
    VECTOR_FREE(&rest.types);
    VECTOR_FREE(&rest.shared);
    VECTOR_FREE(&rest.edges);
    return true;
}

bool module_graph_hand_over(Thread *t, const Class *type) {
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        if (!roots[i] || object_class(root_get(roots[i])) != type) continue;
        TRY(module_graph_finish(t));
        object_store_ref(class_mirror(type), bound_field(type, graph_roots[i])->offset, root_get(roots[i]));
    }
    return true;
}
