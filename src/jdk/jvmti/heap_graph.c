#include "jdk/jvmti/heap_graph.h"

#include "engine/contexts.h"
#include "heap/roots.h"
#include "jdk/jvmti/agent_threads.h"
#include "link/loading.h"
#include "runtime/fields.h"
#include "runtime/java_thread.h"

static void report(HeapReader *reader, HeapEdge edge, Object *object) {
    if (object && reader->reference && !reader->has_stopped) reader->reference(reader, &edge, object);
}

static void report_plain(HeapReader *reader, jvmtiHeapReferenceKind kind, Object *referrer, Object *object) {
    report(reader, (HeapEdge){.kind = kind, .referrer = referrer}, object);
}

/* Fields. JVMTI numbers those of all interfaces first, and then those of each class from Object down. */

static int interface_fields(HeapReader *reader, const Class *type) {
    uintptr_t known_count = (uintptr_t)table_get(&reader->interface_fields, type);
    if (known_count) return (int)known_count - 1;
    int count = 0;
    CLASS_FOR_EACH_SECONDARY(type, entry) {
        const Class *super = meta_pointer(entry->type);
        if (super != type && class_is_interface(super)) count += super->field_count;
    }
    table_put(&reader->interface_fields, type, (void *)(uintptr_t)(count + 1));
    return count;
}

static int inherited_fields(const Class *type) {
    int count = 0;
    for (const Class *super = class_is_interface(type) ? NULL : type->super; super; super = super->super)
        count += super->field_count;
    return count;
}

/* Those that `type` declares, of a mirror if they are static. */
static void read_fields(HeapReader *reader, Object *object, const Class *type, int first_index, bool are_static) {
    HeapEdge edge = {.kind = are_static ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD,
                     .referrer = object};
    for (int i = 0; i < type->field_count && !reader->has_stopped; i++) {
        const Field *field = &type->fields[i];
        if (!!(field->access & ACC_STATIC) != are_static) continue;
        edge.info.field.index = first_index + i;
        if (field->type == 'L')
            report(reader, edge, ref_decode(FIELD(object, Ref, field->offset)));
        else if (reader->primitive)
            reader->primitive(reader, &edge, jvmti_value(field->type, field_read(field, object), NULL), field->type);
    }
}

static void read_instance(HeapReader *reader, Object *object) {
    const Class *type = object_class(object);
    int before = interface_fields(reader, type);
    for (const Class *holder = type; holder; holder = holder->super)
        read_fields(reader, object, holder, before + inherited_fields(holder), false);
    for (; reader->hidden && type; type = type->super) {
        if (type->name != SYMBOL("jdk/internal/vm/Continuation") || type->loader != boot_loader) continue;
        Object *parked = ref_decode(FIELD(object, Ref, offsets.Continuation_vm_refs));
        if (parked) reader->hidden(reader, parked);
    }
}

static void read_constants(HeapReader *reader, Object *mirror, const ConstantPool *pool) {
    const Constants *constants = &pool->file->constants;
    for (int i = 1; i < constants->count; i++) {
        void *resolved = meta_pointer(pool->resolved[i]);
        if (!resolved || (constants->tags[i] != CONSTANT_String && constants->tags[i] != CONSTANT_Class)) continue;
        report(reader, (HeapEdge){JVMTI_HEAP_REFERENCE_CONSTANT_POOL, {.constant_pool = {i}}, mirror},
               constants->tags[i] == CONSTANT_Class ? class_mirror(resolved) : ref_decode(*(Ref *)resolved));
    }
}

static void read_class(HeapReader *reader, Object *mirror, const Class *type) {
    if (!type || !type->file || type->state == CLASS_LOADED) return;
    if (type->super && type->super != known.Object)
        report_plain(reader, JVMTI_HEAP_REFERENCE_SUPERCLASS, mirror, class_mirror(type->super));
    report_plain(reader, JVMTI_HEAP_REFERENCE_CLASS_LOADER, mirror, loader_object(type->loader));
    report_plain(reader, JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN, mirror,
                 object_load_ref(mirror, offsets.Class_vm_protection_domain));
    report_plain(reader, JVMTI_HEAP_REFERENCE_SIGNERS, mirror, object_load_ref(mirror, offsets.Class_vm_signers));
    read_constants(reader, mirror, type->pool);
    for (int i = 0; i < type->interface_count; i++)
        report_plain(reader, JVMTI_HEAP_REFERENCE_INTERFACE, mirror, class_mirror(type->interfaces[i]));
    read_fields(reader, mirror, type, interface_fields(reader, type) + inherited_fields(type), true);
}

void heap_graph_read_object(HeapReader *reader, Object *object) {
    const Class *type = object_class(object);
    if (type == known.Class) return read_class(reader, object, mirror_class(object));
    report_plain(reader, JVMTI_HEAP_REFERENCE_CLASS, object, class_mirror(type));
    if (!class_is_array(type)) return read_instance(reader, object);
    for (int32_t i = 0; type->shape == SHAPE_REF_ARRAY && reader->reference && i < array_length(object); i++)
        report(reader, (HeapEdge){JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT, {.array = {i}}, object},
               ref_decode(ARRAY_DATA(object, Ref)[i]));
}

/* Roots. */

typedef struct {
    RefVisitor visitor;
    HeapReader *reader;
    HeapEdge edge;
    Table reported; /* The objects that have been given to a frame of the thread. */
} RootReader;

static void visit_global(RefVisitor *visitor, Ref *slot) {
    bool is_own = root_set_of(slot) == &permanent_roots;
    report_plain(((RootReader *)visitor)->reader, is_own ? JVMTI_HEAP_REFERENCE_OTHER : JVMTI_HEAP_REFERENCE_JNI_GLOBAL,
                 NULL, ref_decode(*slot));
}

static void visit_of_thread(RefVisitor *visitor, Ref *slot) {
    RootReader *roots = (RootReader *)visitor;
    if (*slot && !table_get(&roots->reported, ref_decode(*slot))) report(roots->reader, roots->edge, ref_decode(*slot));
}

static void read_locals(RootReader *roots, const ExecutionContext *context, jvmtiHeapReferenceInfoStackLocal place) {
    for (StackWalk walk = stack_walk_of(context); stack_walk_next(&walk); place.depth++) {
        if (!walk.body) continue;
        place.method = jvmti_frame_info(&walk).method;
        place.location = walk.bci;
        for (place.slot = 0; place.slot < walk.body->max_locals; place.slot++) {
            if (!jvmti_local_is_reference(walk.body, walk.bci, place.slot)) continue;
            Object *object = stack_walk_local(&walk, place.slot);
            if (object) table_put(&roots->reported, object, object);
            report(roots->reader, (HeapEdge){JVMTI_HEAP_REFERENCE_STACK_LOCAL, {.stack_local = place}, NULL}, object);
        }
    }
}

/* Operands, a native method's arguments and local references are all given to the top frame, as JNI's. */
static void read_stack(HeapReader *reader, const ExecutionContext *context, bool has_handles) {
    Object *thread = ref_decode(context->thread);
    report_plain(reader, JVMTI_HEAP_REFERENCE_THREAD, NULL, thread);
    jlong tag = tag_get(reader->environment, thread), id = java_thread_id(thread);
    RootReader roots = {.visitor = {visit_of_thread}, .reader = reader};
    read_locals(&roots, context, (jvmtiHeapReferenceInfoStackLocal){.thread_tag = tag, .thread_id = id});
    StackWalk top = stack_walk_of(context);
    jmethodID method = stack_walk_next(&top) ? jvmti_frame_info(&top).method : NULL;
    roots.edge = (HeapEdge){JVMTI_HEAP_REFERENCE_JNI_LOCAL, {.jni_local = {tag, id, 0, method}}, NULL};
    frames_visit(context->frame, context->base, &roots.visitor, NULL);
    table_free(&roots.reported);
    if (has_handles) handles_visit(context->carrier, &roots.visitor);
}

static void visit_class(Class *type, void *reader) {
    if (type->mirror && type->lifetime == boot_loader->lifetime)
        report_plain(reader, JVMTI_HEAP_REFERENCE_SYSTEM_CLASS, NULL, class_mirror(type));
}

void heap_graph_read_roots(HeapReader *reader) {
    roots_visit_registered(ROOTS_STRONG, &(RootReader){.visitor = {visit_global}, .reader = reader}.visitor);
    classes_visit_loaded(visit_class, reader);
    for (Thread *carrier = threads; carrier; carrier = carrier->next) {
        if (!carrier->object) continue;
        ExecutionContext running = context_running_on(carrier), platform = context_of_platform_thread(carrier);
        read_stack(reader, &running, true);
        if (thread_has_mounted_frames(carrier)) read_stack(reader, &platform, false);
    }
}
