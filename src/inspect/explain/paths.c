#include "inspect/explain/paths.h"

#include "link/loading.h"
#include "model/well_known.h"
#include "thread/stack_walk.h"

#include <string.h>

#define STEPS_AT_EACH_END 16 /* Of a longer path, the middle is left out. */

const char *type_text(Arena *arena, const Class *type) {
    if (type->component) return arena_format(arena, "%s[]", type_text(arena, type->component));
    return type->is_hidden ? name_with_dots(arena, type->name) : class_external_name(arena, type);
}

static const char *short_name(Arena *arena, const Class *type) {
    const char *name = type_text(arena, type), *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

const char *node_text(Arena *arena, const HeapGraph *graph, NodeId node) {
    const Object *object = heap_graph_object(graph, node);
    if (!object) return "the classes of a loader";
    const Class *type = object_class(object), *mirrored = type->shape == SHAPE_MIRROR ? mirror_class(object) : NULL;
    return mirrored ? arena_format(arena, "class %s", type_text(arena, mirrored)) : type_text(arena, type);
}

static const Field *field_holding(const Object *object, const Class *type, bool is_static, const Object *target) {
    for (const Field *field = type->fields; field != type->fields + type->field_count; field++) {
        bool is_reference = field->descriptor->text[0] == 'L' || field->descriptor->text[0] == '[';
        if (is_reference && !!(field->access & ACC_STATIC) == is_static &&
            FIELD(object, Ref, field->offset) == ref_encode(target))
            return field;
    }
    return is_static || !type->super ? NULL : field_holding(object, type->super, false, target);
}

static const char *thread_root_text(Arena *arena, const Thread *thread, const Object *object) {
    if (!object) return "a running method";
    if (ref_encode(object) == thread->object) return "a running thread";
    const Method *oldest = NULL;
    for (StackWalk walk = stack_walk_with_carrier(thread); stack_walk_next(&walk);)
        for (int local = 0; walk.body && local < walk.body->max_locals; local++)
            if (stack_walk_local(&walk, local) == object) oldest = walk.method;
    if (!oldest) return "a thread's stack";
    return arena_format(arena, "a local of %s.%s", short_name(arena, oldest->holder), oldest->name->text);
}

static const char *root_text(Arena *arena, const HeapGraph *graph, NodeId node) {
    const GraphRoot *root = heap_graph_root(graph, node);
    const Object *object = heap_graph_object(graph, node);
    if (root->kind == ROOT_THREAD) return thread_root_text(arena, root->thread, object);
    if (root->kind == ROOT_VM) return "a JNI global or the VM";
    return object_class(object)->shape == SHAPE_MIRROR   ? node_text(arena, graph, node)
           : object_class(object)->shape == SHAPE_LOADER ? "a built-in loader"
                                                         : "a constant";
}

const char *step_text(Arena *arena, const HeapGraph *graph, NodeId node) {
    if (!graph->via[node]) return root_text(arena, graph, node);
    const Object *from = heap_graph_object(graph, graph->via[node]), *to = heap_graph_object(graph, node);
    if (!from) return object_class(to)->shape == SHAPE_LOADER ? "its loader" : node_text(arena, graph, node);
    const Class *type = object_class(from);
    if (!to && type->shape == SHAPE_MIRROR) return node_text(arena, graph, graph->via[node]);
    if (!to || type->component) return short_name(arena, type);
    const Class *mirrored = type->shape == SHAPE_MIRROR ? mirror_class(from) : NULL;
    const Field *field =
        (mirrored ? field_holding(from, mirrored, true, to) : NULL) ?: field_holding(from, type, false, to);
    if (!field) return short_name(arena, type);
    return arena_format(arena, "%s%s.%s", field->access & ACC_STATIC ? "static " : "", short_name(arena, field->holder),
                        field->name->text);
}

static bool is_mirror(const HeapGraph *graph, NodeId node) {
    const Object *object = heap_graph_object(graph, node);
    return object && object_class(object)->shape == SHAPE_MIRROR;
}

/* The last node of the path's beginning. */
static NodeId end_of_beginning(const HeapGraph *graph, NodeId node, NodeId *memo) {
    NodeId ahead = node, behind = node;
    for (int i = 0; i < STEPS_AT_EACH_END; i++) ahead = graph->via[ahead];
    for (; ahead && !(memo && memo[behind]); ahead = graph->via[ahead]) behind = graph->via[behind];
    NodeId end = ahead ? memo[behind] : behind;
    for (; memo && node != behind; node = graph->via[node]) memo[node] = end;
    return end;
}

/* A path is read from its end, and a run of equal steps, as along a list, is written once. */
const char *path_text(Arena *arena, const HeapGraph *graph, NodeId node, NodeId *memo) {
    SCRATCH_ARENA(scratch);
    const char *path = NULL, *later = "";
    for (int i = 0; node; i++, node = graph->via[node]) {
        NodeId resumed = i == STEPS_AT_EACH_END ? end_of_beginning(graph, node, memo) : node;
        if (resumed != node) {
            path = arena_format(&scratch, "... -> %s", path);
            later = "";
            node = resumed;
        }
        if (path && is_mirror(graph, node) && strncmp(later, "static ", strlen("static ")) == 0 &&
            !heap_graph_object(graph, graph->via[node]))
            continue; /* The static's name says which class. */
        const char *step = step_text(&scratch, graph, node);
        if (strcmp(step, later) != 0) path = path ? arena_format(&scratch, "%s -> %s", step, path) : step;
        later = step;
    }
    return arena_format(arena, "%s", path);
}
