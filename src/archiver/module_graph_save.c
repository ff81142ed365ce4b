/* Saving the module graph. An object that a static field also has must keep its identity, so it is saved as the way
 * to it. If there is an object in the graph that later runs could not be given faithfully, nothing is saved. */
#include "archiver/module_graph_format.h"

#include "heap/barrier.h"
#include "link/archived.h"
#include "link/modules.h"
#include "model/well_known.h"
#include "runtime/strings.h"

#include <string.h>

typedef struct {
    const char *holder, *name;
} FieldName;

/* The JDK gives these new values once it has the graph. */
static const FieldName cleared_fields[] = {
    {"java/lang/ClassLoader", "classLoaderValueMap"},
    {"jdk/internal/loader/BuiltinClassLoader", "ucp"},
};

/* Static fields that lead into the graph, and that the JDK sets from it or does not need with it. */
static const FieldName derived_fields[] = {
    {"jdk/internal/loader/ArchivedClassLoaders", "archivedClassLoaders"},
    {"jdk/internal/module/ArchivedBootLayer", "archivedBootLayer"},
    {"jdk/internal/module/ArchivedModuleGraph", "archivedModuleGraph"},
    {"jdk/internal/module/Builder", "cachedVersion"},
    {"jdk/internal/loader/BuiltinClassLoader", "packageToModule"},
    {"java/lang/System", "bootLayer"},
};

typedef struct {
    const Class *holder;
    Place place;
} Static;

typedef VECTOR(Object *) Objects;

#define AS_LIST(Type, name) VECTOR(Type) name;
typedef struct {
    Thread *t;
    Arena scratch;
    const char *problem;
    Table statics;   /* From an object to a Static. */
    Table indices;   /* From an object, class, module or package to its index plus one. */
    Objects objects; /* Parallel to `nodes`. */
    GRAPH_LISTS(AS_LIST)
} Saver;
#undef AS_LIST

#define ADD(s, list, ...) VECTOR_PUSH_IN(&(s)->scratch, &(s)->list, ((__typeof__(*(s)->list.items)){__VA_ARGS__}))

static void refuse(Saver *s, const char *why, const char *name) {
    if (!s->problem) s->problem = arena_format(&s->scratch, "%s: %s", why, name);
}

static Index narrow(Saver *s, size_t index) {
    if (index >= UINT16_MAX) refuse(s, "too large", "an index");
    return (Index)index;
}

static bool has_index(const Saver *s, const void *key) { return table_get(&s->indices, key) != NULL; }
static Index index_of(const Saver *s, const void *key) { return (Index)((uintptr_t)table_get(&s->indices, key) - 1); }
static void set_index(Saver *s, const void *key, size_t index) {
    table_put(&s->indices, key, (void *)(narrow(s, index) + (uintptr_t)1));
}

static Text add_text(Saver *s, const char *text) {
    if (!text) return 0;
    Text start = s->texts.count;
    for (size_t i = 0; i <= strlen(text); i++) ADD(s, texts, text[i]);
    return start;
}

static Index add_type(Saver *s, const Class *type) {
    if (type->loader != boot_loader || type->is_hidden) refuse(s, "not a class of the image", type->name->text);
    if (!has_index(s, type)) {
        set_index(s, type, s->types.count);
        ADD(s, types, add_text(s, type->name->text));
    }
    return index_of(s, type);
}

static bool is_among(const Field *field, const FieldName *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(field->name->text, names[i].name) == 0 && strcmp(field->holder->name->text, names[i].holder) == 0)
            return true;
    return false;
}

/* NULL unless the field is static and has an object of its own. */
static Object *static_value(const Field *field) {
    if (!(field->access & ACC_STATIC) || field->type != 'L' ||
        is_among(field, derived_fields, COUNT_OF(derived_fields)))
        return NULL;
    return object_load_ref(class_mirror(field->holder), field->offset);
}

static void note_static(Saver *s, const Object *object, const Field *field, size_t element) {
    if (!object || object_class(object)->shape == SHAPE_LOADER || element >= UINT16_MAX) return;
    Static own = {field->holder, {(Index)(field - field->holder->fields), (Index)element}};
    table_put(&s->statics, object, arena_copy(&s->scratch, &own, sizeof own));
}

/* Of several classes that have an object, the one that was loaded first comes last, and wins. */
static void find_statics(Saver *s) {
    for (const Class *type = boot_loader->lifetime->classes; type; type = type->next_in_lifetime) {
        for (const Field *field = type->fields; field != type->fields + type->field_count; field++) {
            const Object *value = field->access & ACC_FINAL || field->is_stable ? static_value(field) : NULL;
            note_static(s, value, field, 0);
            for (int i = 0; value && object_class(value)->shape == SHAPE_REF_ARRAY && i < array_length(value); i++)
                note_static(s, array_load_ref(value, i), field, i + 1u);
        }
    }
}

static Node describe(Saver *s, const Object *object) {
    const Class *type = object_class(object);
    if (type == known.String) return (Node){NODE_STRING, 0, {add_text(s, string_to_utf8(&s->scratch, object))}};
    const Static *kept = table_get(&s->statics, object);
    if (kept) return (Node){NODE_STATIC, add_type(s, kept->holder), .place = kept->place};
    if (type->shape == SHAPE_MIRROR || type->shape == SHAPE_REFERENCE || type->has_finalizer)
        refuse(s, "cannot be copied", type->name->text);
    if (class_is_array(type)) return (Node){NODE_ARRAY, add_type(s, type), {(uint32_t)array_length(object)}};
    return (Node){NODE_INSTANCE, add_type(s, type), {0}};
}

static Index add_node(Saver *s, Object *object) {
    if (object_class(object) == known.String) object = string_intern(s->t, object);
    if (!has_index(s, object)) {
        set_index(s, object, s->nodes.count);
        VECTOR_PUSH_IN(&s->scratch, &s->objects, object);
        VECTOR_PUSH_IN(&s->scratch, &s->nodes, describe(s, object));
    }
    return index_of(s, object);
}

static bool is_reference(const Object *object, size_t offset) {
    const Class *type = object_class(object);
    if (type->shape == SHAPE_REF_ARRAY) return offset >= (size_t)array_base(type->element_shift);
    for (uint32_t i = 0; i < type->ref_count; i++)
        if (type->ref_offsets[i] == offset) return true;
    return false;
}

static bool is_cleared(const Class *type, size_t offset) {
    if (class_is_array(type)) return offset == ARRAY_LENGTH_OFFSET;
    if (type == known.Module) return offset == offsets.Module_vm_module;
    if (type->shape != SHAPE_LOADER) return false;
    for (; type; type = type->super)
        for (const Field *field = type->fields; field != type->fields + type->field_count; field++)
            if (!(field->access & ACC_STATIC) && field->offset == offset)
                return is_among(field, cleared_fields, COUNT_OF(cleared_fields));
    return offset == offsets.ClassLoader_vm_loader;
}

static bool is_copied(Node node) { return node.kind == NODE_INSTANCE || node.kind == NODE_ARRAY; }

static void add_content(Saver *s, Index node) {
    const Object *object = s->objects.items[node];
    size_t end = is_copied(s->nodes.items[node]) ? object_bytes(object) / GRAPH_WORD_BYTES : HASH_WORD + 1;
    for (size_t word = HASH_WORD; word < end; word++) {
        size_t offset = word * GRAPH_WORD_BYTES;
        uint32_t value = FIELD(object, uint32_t, offset);
        if (!value || is_cleared(object_class(object), offset)) continue;
        if (is_reference(object, offset))
            ADD(s, edges, node, narrow(s, word), add_node(s, ref_decode(value)));
        else
            ADD(s, values, node, narrow(s, word), value);
    }
}

/* If a static field also reaches this object indirectly, a restored run would have two objects where this run has
 * one. */
static void check_unshared(Saver *s, Table *seen, const Field *field) {
    Objects pending = {0};
    VECTOR_PUSH_IN(&s->scratch, &pending, static_value(field));
    while (pending.count) {
        Object *object = pending.items[--pending.count];
        if (!object || table_get(seen, object)) continue;
        table_put(seen, object, object);
        const Class *type = object_class(object);
        if (type == known.String || type->shape == SHAPE_LOADER || type->shape == SHAPE_MIRROR) continue;
        if (has_index(s, object) && is_copied(s->nodes.items[index_of(s, object)]))
            refuse(s, "leads into the graph",
                   arena_format(&s->scratch, "%s.%s", field->holder->name->text, field->name->text));
        for (size_t offset = sizeof *object; offset < object_bytes(object); offset += sizeof(Ref))
            if (is_reference(object, offset)) VECTOR_PUSH_IN(&s->scratch, &pending, object_load_ref(object, offset));
    }
}

static void add_objects(Saver *s) {
    find_statics(s);
    for (size_t i = 0; i < COUNT_OF(graph_roots); i++) {
        const char *name = binding_row(graph_roots[i])->holder;
        const Class *holder = class_find_loaded(boot_loader, symbol_permanent(name));
        const Field *field = binding_look_up(holder, graph_roots[i]);
        Object *root = field ? object_load_ref(class_mirror(holder), field->offset) : NULL;
        if (root)
            add_node(s, root);
        else
            refuse(s, "the JDK offers nothing in", name);
    }
    for (uint32_t node = 0; node < s->nodes.count && !s->problem; node++) add_content(s, (Index)node);
    Table seen = {0};
    for (const Class *type = boot_loader->lifetime->classes; type; type = type->next_in_lifetime)
        for (int i = 0; i < type->field_count; i++) check_unshared(s, &seen, &type->fields[i]);
    table_free(&seen);
}

static void add_module(Saver *s, const Module *module) {
    uint32_t first = s->packages.count;
    TABLE_FOR_EACH(&module->loader->packages, entry) {
        const Package *package = entry->value;
        if (package->module != module) continue;
        set_index(s, package, s->packages.count);
        ADD(s, packages, add_text(s, package->name->text), package->is_exported, package->is_exported_to_unnamed);
    }
    if (!has_index(s, module_object(module))) refuse(s, "not in the boot layer", module->name);
    set_index(s, module, s->modules.count);
    ADD(s, modules, add_text(s, module->name), add_text(s, module->version), add_text(s, module->location),
        index_of(s, module_object(module)), narrow(s, s->packages.count - first), module->is_open,
        module->reads_all_unnamed);
}

static void add_grants(Saver *s, const Module *module) {
    TABLE_FOR_EACH(&module->grants, entry) {
        if (!has_index(s, entry->key)) refuse(s, "depends on an unnamed module", module->name);
        ADD(s, grants, index_of(s, module), index_of(s, entry->key), entry->key != entry->value);
    }
}

static void visit_modules(Saver *s, void (*visit)(Saver *s, const Module *module)) {
    for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next) {
        if (!lifetime->is_permanent) continue;
        for (const Module *module = lifetime->loader->named_modules; module; module = module->next) visit(s, module);
    }
}

static Bytes pack(const Saver *s, Arena *arena) {
#define AS_COUNT(Type, name) .name = s->name.count,
#define ADD_BYTES(Type, name) bytes += s->name.count * sizeof(Type);
#define COPY(Type, name) \
    if (s->name.count) end = mempcpy(end, s->name.items, s->name.count * sizeof(Type));
    GraphHeader header = {GRAPH_LISTS(AS_COUNT)};
    size_t bytes = sizeof header;
    GRAPH_LISTS(ADD_BYTES)
    uint8_t *start = arena_allocate(arena, bytes), *end = mempcpy(start, &header, sizeof header);
    GRAPH_LISTS(COPY)
    return (Bytes){start, (uint32_t)(end - start)};
}

Bytes module_graph_save(Thread *t, Arena *arena, const char **problem) {
    Saver s = {.t = t};
    ADD(&s, texts, 0);
    add_objects(&s);
    visit_modules(&s, add_module);
    visit_modules(&s, add_grants);
    ArchiveItems items = archive_items_loaded(&s.scratch);
    for (uint32_t i = 0; i < items.count; i++) VECTOR_PUSH_IN(&s.scratch, &s.sources, items.items[i].source);
    *problem = s.problem ? arena_format(arena, "%s", s.problem) : NULL;
    Bytes graph = s.problem ? (Bytes){0} : pack(&s, arena);
    table_free(&s.statics);
    table_free(&s.indices);
    arena_free(&s.scratch);
    return graph;
}
