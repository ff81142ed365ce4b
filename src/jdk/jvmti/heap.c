/* JVMTI: iterating over the heap and following references, in the functions of version 1.1 and in those of 1.0.
 * The callbacks run on the calling thread, while the world is stopped. */
#include "base/ledger.h"
#include "gc/gc.h"
#include "jdk/jvmti/heap_graph.h"
#include "runtime/strings.h"

#define ROOT_KIND_OFFSET (JVMTI_HEAP_REFERENCE_JNI_GLOBAL - JVMTI_HEAP_ROOT_JNI_GLOBAL)
#define PAGE_REFS (1u << 15) /* So many references share a page of the set of visited objects. */

typedef struct {
    HeapReader reader;
    Thread *t;
    void *data;
    jint filter;
    const Class *type; /* Or NULL. */
    jvmtiHeapCallbacks callbacks;
    struct {
        jvmtiHeapObjectCallback object;
        jvmtiHeapRootCallback root;
        jvmtiStackReferenceCallback stack;
        jvmtiObjectReferenceCallback reference;
    } old;
    bool lacks_memory;
    Arena scratch;
    Table visited;
    GC_SAFE("The world is stopped.") VECTOR(Ref) pending;
} Tour;

/* An object as a callback sees it. The callback may change `tag`. */
typedef struct {
    GC_SAFE("The world is stopped.") Object *object;
    jlong class_tag, bytes, tag, old_tag;
    jint length;
} Sight;

static Sight see(const Tour *tour, Object *object) {
    const Class *type = object_class(object);
    jlong tag = tag_get(tour->reader.environment, object);
    return (Sight){object, tag_get(tour->reader.environment, class_mirror(type)), (jlong)object_bytes(object), tag,
                   tag,    class_is_array(type) ? array_length(object) : -1};
}

/* Nothing can be collected during a tour, so a refusal of memory ends it. */
static bool goes_on_if(Tour *tour, bool has_memory) {
    if (!has_memory) tour->lacks_memory = tour->reader.has_stopped = true;
    return has_memory;
}

static bool take_memory(Tour *tour, size_t bytes) { return goes_on_if(tour, ledger_take(bytes, LINE_OPTIONAL)); }

/* The object may be garbage that a concurrent collection has passed over. */
static void save_tag(Tour *tour, const Sight *sight) {
    if (sight->tag == sight->old_tag) return;
    if (!sight->old_tag && !take_memory(tour, tag_cost(tour->reader.environment))) return;
    Ref ref = ref_encode(sight->object);
    tag_set(tour->t, (Environment *)tour->reader.environment, ref_decode(heap_load_weak(&ref)), sight->tag);
}

static bool passes_filters(const Tour *tour, const Sight *sight) {
    jint traits = (sight->tag ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED) |
                  (sight->class_tag ? JVMTI_HEAP_FILTER_CLASS_TAGGED : JVMTI_HEAP_FILTER_CLASS_UNTAGGED);
    return !tour->reader.has_stopped && !(traits & tour->filter) &&
           (!tour->type || object_class(sight->object) == tour->type);
}

static void heed(Tour *tour, const Sight *sight, jint answer) {
    save_tag(tour, sight);
    tour->reader.has_stopped |= (answer & JVMTI_VISIT_ABORT) != 0;
}

/* Primitive values. */

static void report_primitive(HeapReader *reader, const HeapEdge *edge, jvalue value, char type) {
    Tour *tour = (Tour *)reader;
    Sight sight = see(tour, edge->referrer);
    if (!passes_filters(tour, &sight)) return;
    heed(tour, &sight,
         tour->callbacks.primitive_field_callback(edge->kind, &edge->info, sight.class_tag, &sight.tag, value,
                                                  (jvmtiPrimitiveType)type, tour->data));
}

static void report_contents(Tour *tour, Object *object) {
    const Class *type = object_class(object);
    bool is_text = type == known.String && tour->callbacks.string_primitive_value_callback &&
                   object_load_ref(object, offsets.String_value);
    if (!is_text && !(type->shape == SHAPE_PRIMITIVE_ARRAY && tour->callbacks.array_primitive_value_callback)) return;
    Sight sight = see(tour, object);
    if (!passes_filters(tour, &sight)) return;
    if (!is_text)
        return heed(tour, &sight,
                    tour->callbacks.array_primitive_value_callback(
                        sight.class_tag, sight.bytes, &sight.tag, sight.length,
                        (jvmtiPrimitiveType)type->component->primitive,
                        (char *)object + array_base(type->element_shift), tour->data));
    SCRATCH_ARENA(scratch);
    int32_t length = string_length(object);
    if (!take_memory(tour, (size_t)length * sizeof(uint16_t))) return;
    uint16_t *chars = ARENA_ARRAY(&scratch, uint16_t, length + 1);
    string_get_chars(object, 0, length, chars);
    heed(tour, &sight,
         tour->callbacks.string_primitive_value_callback(sight.class_tag, sight.bytes, &sight.tag, chars, length,
                                                         tour->data));
}

/* All objects. */

static void visit_object(Object *object, void *context) {
    Tour *tour = context;
    if (tour->reader.has_stopped || (tour->type && object_class(object) != tour->type)) return;
    Sight sight = see(tour, object);
    if (!passes_filters(tour, &sight)) return;
    if (tour->callbacks.heap_iteration_callback)
        heed(tour, &sight,
             tour->callbacks.heap_iteration_callback(sight.class_tag, sight.bytes, &sight.tag, sight.length,
                                                     tour->data));
    jint filter = tour->filter;
    tour->filter = 0; /* The object has passed, whatever tag it has got since. */
    if (tour->reader.primitive) heap_graph_read_object(&tour->reader, object);
    report_contents(tour, object);
    tour->filter = filter;
}

static void visit_object_as_of_old(Object *object, void *context) {
    Tour *tour = context;
    if (tour->reader.has_stopped || (tour->type && !object_is_instance(object, tour->type))) return;
    Sight sight = see(tour, object);
    if (!(tour->filter & (sight.tag ? JVMTI_HEAP_OBJECT_TAGGED : JVMTI_HEAP_OBJECT_UNTAGGED))) return;
    jvmtiIterationControl answer = tour->old.object(sight.class_tag, sight.bytes, &sight.tag, tour->data);
    heed(tour, &sight, answer == JVMTI_ITERATION_ABORT ? JVMTI_VISIT_ABORT : 0);
}

/* Reachable objects. */

static void follow(HeapReader *reader, Object *object) {
    Tour *tour = (Tour *)reader;
    Ref ref = ref_encode(object);
    const void *key = (const void *)(uintptr_t)(ref / PAGE_REFS + 1);
    uint8_t *page = table_get(&tour->visited, key);
    if (!page) {
        if (!take_memory(tour, PAGE_REFS / 8)) return;
        page = arena_allocate(&tour->scratch, PAGE_REFS / 8);
        table_put(&tour->visited, key, page);
    }
    uint8_t *byte = &page[ref % PAGE_REFS / 8], bit = (uint8_t)(1u << ref % 8);
    if (*byte & bit || !goes_on_if(tour, VECTOR_TRY_RESERVE(&tour->pending))) return;
    VECTOR_PUSH(&tour->pending, ref);
    *byte |= bit;
}

static bool has_info(jvmtiHeapReferenceKind kind) {
    return kind == JVMTI_HEAP_REFERENCE_FIELD || kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD ||
           kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT || kind == JVMTI_HEAP_REFERENCE_CONSTANT_POOL ||
           kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL || kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL;
}

static void report_reference(HeapReader *reader, const HeapEdge *edge, Object *object) {
    Tour *tour = (Tour *)reader;
    if (!tour->callbacks.heap_reference_callback) return follow(reader, object);
    Sight sight = see(tour, object);
    if (!passes_filters(tour, &sight)) return follow(reader, object);
    Sight from = edge->referrer ? see(tour, edge->referrer) : (Sight){0};
    jlong *from_tag = !edge->referrer ? NULL : edge->referrer == object ? &sight.tag : &from.tag;
    jint answer = tour->callbacks.heap_reference_callback(edge->kind, has_info(edge->kind) ? &edge->info : NULL,
                                                          sight.class_tag, from.class_tag, sight.bytes, &sight.tag,
                                                          from_tag, sight.length, tour->data);
    save_tag(tour, &from);
    heed(tour, &sight, answer);
    if (answer & JVMTI_VISIT_OBJECTS) follow(reader, object);
}

static jvmtiIterationControl call_as_of_old(const Tour *tour, const HeapEdge *edge, Sight *sight) {
    if (edge->referrer)
        return tour->old.reference((jvmtiObjectReferenceKind)edge->kind, sight->class_tag, sight->bytes, &sight->tag,
                                   tag_get(tour->reader.environment, edge->referrer),
                                   has_info(edge->kind) ? edge->info.field.index : -1, tour->data);
    jvmtiHeapRootKind kind = (jvmtiHeapRootKind)(edge->kind - ROOT_KIND_OFFSET);
    if (!has_info(edge->kind))
        return tour->old.root ? tour->old.root(kind, sight->class_tag, sight->bytes, &sight->tag, tour->data)
                              : JVMTI_ITERATION_CONTINUE;
    if (!tour->old.stack) return JVMTI_ITERATION_CONTINUE;
    const jvmtiHeapReferenceInfoStackLocal *local = &edge->info.stack_local; /* That of a JNI local starts alike. */
    return tour->old.stack(kind, sight->class_tag, sight->bytes, &sight->tag, local->thread_tag, local->depth,
                           local->method, kind == JVMTI_HEAP_ROOT_STACK_LOCAL ? local->slot : -1, tour->data);
}

static void report_reference_as_of_old(HeapReader *reader, const HeapEdge *edge, Object *object) {
    Tour *tour = (Tour *)reader;
    Sight sight = see(tour, object);
    jvmtiIterationControl answer = call_as_of_old(tour, edge, &sight);
    heed(tour, &sight, answer == JVMTI_ITERATION_ABORT ? JVMTI_VISIT_ABORT : 0);
    if (answer == JVMTI_ITERATION_CONTINUE && tour->old.reference) follow(reader, object);
}

static void follow_all(Tour *tour, jobject first) {
    tour->reader.hidden = follow;
    if (first)
        follow(&tour->reader, jni_object(first));
    else
        heap_graph_read_roots(&tour->reader);
    while (tour->pending.count && !tour->reader.has_stopped) {
        Object *object = ref_decode(tour->pending.items[--tour->pending.count]);
        heap_graph_read_object(&tour->reader, object);
        report_contents(tour, object);
    }
}

/* The functions. */

/* Without `visit`, it follows references from `first`, or from the roots. */
MAY_GC static jvmtiError run(jvmtiEnv *env, Thread *t, Tour *tour, void (*visit)(Object *, void *), jobject first) {
    tour->t = t;
    tour->reader.environment = jvmti_environment(env);
    if (tour->callbacks.primitive_field_callback) tour->reader.primitive = report_primitive;
    safepoint_begin(t);
    gc_settle_references();
    if (visit)
        gc_for_each_object(visit, tour);
    else
        follow_all(tour, first);
    safepoint_end(t);
    table_free(&tour->reader.interface_fields);
    table_free(&tour->visited);
    VECTOR_FREE(&tour->pending);
    arena_free(&tour->scratch);
    return tour->lacks_memory ? JVMTI_ERROR_OUT_OF_MEMORY : JVMTI_ERROR_NONE;
}

#define HEAP_ENTRY(env) \
    JVMTI_ENTRY(env);   \
    JVMTI_NEEDS(env, can_tag_objects)

MAY_GC static jvmtiError iterate_through_heap(jvmtiEnv *env, jint filter, jclass type,
                                              const jvmtiHeapCallbacks *callbacks, const void *data) {
    HEAP_ENTRY(env);
    JVMTI_REQUIRE(!type || jvmti_class(type), INVALID_CLASS);
    JVMTI_REQUIRE(callbacks, NULL_POINTER);
    Tour tour = {.data = (void *)data, .filter = filter, .type = jvmti_class(type), .callbacks = *callbacks};
    return run(env, t, &tour, visit_object, NULL);
}

MAY_GC static jvmtiError follow_references(jvmtiEnv *env, jint filter, jclass type, jobject first,
                                           const jvmtiHeapCallbacks *callbacks, const void *data) {
    HEAP_ENTRY(env);
    JVMTI_REQUIRE(!type || jvmti_class(type), INVALID_CLASS);
    JVMTI_REQUIRE(!first || jni_object(first), INVALID_OBJECT);
    JVMTI_REQUIRE(callbacks, NULL_POINTER);
    Tour tour = {.reader.reference = report_reference,
                 .data = (void *)data,
                 .filter = filter,
                 .type = jvmti_class(type),
                 .callbacks = *callbacks};
    return run(env, t, &tour, NULL, jni_local(t, jni_object(first)));
}

MAY_GC static jvmtiError iterate_as_of_old(jvmtiEnv *env, jclass type, jvmtiHeapObjectFilter filter,
                                           jvmtiHeapObjectCallback callback, const void *data) {
    HEAP_ENTRY(env);
    JVMTI_REQUIRE(!type || jvmti_class(type), INVALID_CLASS);
    JVMTI_REQUIRE(filter >= JVMTI_HEAP_OBJECT_TAGGED && filter <= JVMTI_HEAP_OBJECT_EITHER, ILLEGAL_ARGUMENT);
    JVMTI_REQUIRE(callback, NULL_POINTER);
    Tour tour = {.data = (void *)data, .filter = (jint)filter, .type = jvmti_class(type), .old.object = callback};
    return run(env, t, &tour, visit_object_as_of_old, NULL);
}

MAY_GC static jvmtiError iterate_over_heap(jvmtiEnv *env, jvmtiHeapObjectFilter filter,
                                           jvmtiHeapObjectCallback callback, const void *data) {
    return iterate_as_of_old(env, NULL, filter, callback, data);
}

MAY_GC static jvmtiError iterate_over_instances(jvmtiEnv *env, jclass type, jvmtiHeapObjectFilter filter,
                                                jvmtiHeapObjectCallback callback, const void *data) {
    JVMTI_REQUIRE(type, INVALID_CLASS);
    return iterate_as_of_old(env, type, filter, callback, data);
}

MAY_GC static jvmtiError iterate_from_roots(jvmtiEnv *env, jvmtiHeapRootCallback root,
                                            jvmtiStackReferenceCallback stack, jvmtiObjectReferenceCallback reference,
                                            const void *data) {
    HEAP_ENTRY(env);
    Tour tour = {
        .reader.reference = report_reference_as_of_old, .data = (void *)data, .old = {NULL, root, stack, reference}};
    return run(env, t, &tour, NULL, NULL);
}

MAY_GC static jvmtiError iterate_from_object(jvmtiEnv *env, jobject first, jvmtiObjectReferenceCallback reference,
                                             const void *data) {
    HEAP_ENTRY(env);
    JVMTI_REQUIRE(jni_object(first), INVALID_OBJECT);
    JVMTI_REQUIRE(reference, NULL_POINTER);
    Tour tour = {.reader.reference = report_reference_as_of_old, .data = (void *)data, .old.reference = reference};
    return run(env, t, &tour, NULL, jni_local(t, jni_object(first)));
}

void jvmti_add_heap_functions(jvmtiInterface_1 *functions) {
    functions->IterateThroughHeap = iterate_through_heap;
    functions->FollowReferences = follow_references;
    functions->IterateOverHeap = iterate_over_heap;
    functions->IterateOverInstancesOfClass = iterate_over_instances;
    functions->IterateOverReachableObjects = iterate_from_roots;
    functions->IterateOverObjectsReachableFromObject = iterate_from_object;
}
