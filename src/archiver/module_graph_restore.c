/* Restoring the module graph. Its objects are allocated one by one like any others, so any collector and heap will do.
 */
#include "archiver/module_graph_format.h"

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
    Class **classes; /* Parallel to `types`. */
    Handle objects;  /* An array, parallel to `nodes`. */
} Graph;
#undef AS_LIST

static Ref *roots[COUNT_OF(graph_roots)]; /* NULL unless the graph has been restored. */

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

static MAY_THROW Object *find_static(Thread *t, Class *holder, Place place) {
    TRY(class_initialize(t, holder));
    Object *value = TRY(object_load_ref(class_mirror(holder), holder->fields[place.field].offset));
    if (!place.element) return value;
    return place.element <= array_length(value) ? array_load_ref(value, place.element - 1) : NULL;
}

static MAY_THROW Object *make_object(Thread *t, const Graph *g, Node node) {
    switch ((NodeKind)node.kind) {
    case NODE_INSTANCE: return object_try_new(t, g->classes[node.type]);
    case NODE_ARRAY: return array_try_new(t, g->classes[node.type], (int32_t)node.detail);
    case NODE_STRING: return string_intern(t, TRY(string_from_c(t, g->texts + node.detail)));
    case NODE_STATIC: return find_static(t, g->classes[node.type], node.place);
    }
    UNREACHABLE();
}

/* Has no effect that the JDK would notice, if it were to make a graph of its own after all. */
static MAY_THROW bool make_objects(Thread *t, Graph *g) {
    for (uint32_t i = 0; i < g->count->sources; i++) TRY(archive_source_holds(boot_loader_image(), &g->sources[i]));
    for (uint32_t i = 0; i < g->count->types; i++)
        g->classes[i] = TRY(class_load(t, boot_loader, symbol_permanent(g->texts + g->types[i])));
    g->objects = handle_new(t, TRY(array_new(t, TRY(class_array_of(t, known.Object)), (int32_t)g->count->nodes)));
    for (uint32_t i = 0; i < g->count->nodes; i++) {
        const Object *object = TRY(make_object(t, g, g->nodes[i]));
        array_store_ref(handle_get(g->objects), (int32_t)i, object);
    }
    for (const Value *value = g->values; value != g->values + g->count->values; value++) {
        uint32_t *word = &FIELD(object_at(g, value->node), uint32_t, value->word * GRAPH_WORD_BYTES);
        TRY(!*word || *word == value->value); /* A shared object may have another identity hash by now. */
        *word = value->value;
    }
    for (const Edge *edge = g->edges; edge != g->edges + g->count->edges; edge++)
        object_store_ref(object_at(g, edge->node), edge->word * GRAPH_WORD_BYTES, object_at(g, edge->target));
    /* The JDK must not have asked for the graph yet. */
    for (size_t i = 0; i < COUNT_OF(roots); i++) TRY(object_class(object_at(g, (Index)i))->state < CLASS_INITIALIZING);
    return true;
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

bool module_graph_restore(Thread *t, Bytes graph, bool *is_restored) {
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    Graph g = unpack(graph);
    g.classes = ARENA_ARRAY(&scratch, Class *, g.count->types);
    *is_restored = make_objects(t, &g);
    if (!*is_restored) {
        /* It may have failed an initializer, so that the ordinary way would only report a missing class. */
        if (exception_pending_is(t, "java/lang/VirtualMachineError")) return false;
        exception_take(t);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(roots); i++) roots[i] = root_add(&permanent_roots, object_at(&g, (Index)i));
    define_modules(&g, &scratch);
    for (uint32_t i = 0; i < g.count->types; i++) TRY(class_initialize(t, g.classes[i]));
    return true;
}

void module_graph_hand_over(const Class *type) {
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        if (!roots[i] || object_class(root_get(roots[i])) != type) continue;
        object_store_ref(class_mirror(type), bound_field(type, graph_roots[i])->offset, root_get(roots[i]));
    }
}
