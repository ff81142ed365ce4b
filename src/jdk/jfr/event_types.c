/* The classes of Java code's events: see link/event_classes.h.
 *
 * The JDK expects a class to register itself as it is initialized, which starts up much of jdk.jfr. Many programs have
 * such classes and never record. So a class that is initialized before that module's first use is *overdue*, and is
 * registered when the JDK first asks about it. */
#include "engine/redefine.h"
#include "jdk/jfr/java_events.h"
#include "jdk/jfr/recorder.h"
#include "jdk/jfr/store.h"
#include "jdk/jvmti/jvmti.h"
#include "link/build.h"
#include "link/event_classes.h"
#include "link/lifetime.h"
#include "model/module.h"
#include "model/well_known.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/objects.h"
#include "thread/safepoint.h"

#define FIRST_TYPE_ID 1000 /* Above those in the JDK's list. */

/* Under `recorder_lock`. */
static Table type_ids, overdue, instrumented;
static int64_t last_type_id = FIRST_TYPE_ID, unloaded_count;

static int64_t type_id(const Class *type) {
    LOCK_SCOPE(&recorder_lock);
    if (!table_get(&type_ids, type)) table_put(&type_ids, type, (void *)++last_type_id);
    return (int64_t)table_get(&type_ids, type);
}

void event_types_forget(const Class *type) {
    unloaded_count += class_is_event(type);
    table_remove(&type_ids, type);
    table_remove(&instrumented, type);
    table_remove(&overdue, type);
}

/* The JDK registers its own by name. */
static MAY_THROW bool register_if_wanted(Thread *t, const Class *type) {
    const Class *base = meta_pointer(type->display[2]);
    bool is_of_jdk = type->loader == boot_loader && type->package->module->name;
    if (is_of_jdk || type->is_hidden || base->name != SYMBOL("jdk/jfr/Event") || !event_class_settings(type))
        return true;
    const Class *registered = TRY(boot_class(t, "jdk/jfr/Registered"));
    Slot annotation, is_wanted = slot_int(true);
    TRY(call_bound(t, known.Class, Class_getAnnotation,
                   ARGS(slot_object(class_mirror(type)), slot_object(class_mirror(registered))), &annotation));
    if (annotation.ref) TRY(call_bound_virtual(t, registered, Registered_value, &annotation, &is_wanted));
    if (!is_wanted.i) return true;
    const Class *recorder = TRY(boot_class(t, "jdk/jfr/FlightRecorder"));
    return call_bound(t, recorder, FlightRecorder_register, ARGS(slot_object(class_mirror(type))), NULL);
}

static bool has_begun(const Class *type) {
    return LOAD_ACQUIRE(type->state) == CLASS_INITIALIZING || class_is_initialized(type);
}

typedef struct {
    Thread *thread;
    Arena *scratch;
    VECTOR(Class *) classes;
} Search;

static void note_event_class(Class *type, void *context) {
    Search *search = context;
    if (!has_begun(type) || !event_class_settings(type)) return;
    handle_new(search->thread, class_mirror(type));
    VECTOR_PUSH_IN(search->scratch, &search->classes, type);
}

/* Handles keep them alive. */
static Search find_event_classes(Thread *t, Arena *scratch) {
    Search search = {.thread = t, .scratch = scratch};
    classes_visit_loaded(note_event_class, &search);
    return search;
}

void event_types_start(Thread *t) {
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    STORE_RELEASE(hooks.initializing_event, register_if_wanted);
    FULL_FENCE(); /* A class that is being initialized sees the hook, or is found. */
    Search found = find_event_classes(t, &scratch);
    LOCK_SCOPE(&recorder_lock);
    for (uint32_t i = 0; i < found.classes.count; i++) table_put(&overdue, found.classes.items[i], &overdue);
}

static bool take_overdue(const Class *type) {
    LOCK_SCOPE(&recorder_lock);
    TRY(table_get(&overdue, type));
    table_remove(&overdue, type);
    return true;
}

static MAY_THROW bool catch_up(Thread *t, const Class *type) {
    return !take_overdue(type) || register_if_wanted(t, type);
}

static MAY_THROW Object *list_event_classes(Thread *t) {
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    Search found = find_event_classes(t, &scratch);
    const Class *list_class = TRY(boot_class(t, "java/util/ArrayList"));
    Handle list = handle_new(t, TRY(call_bound_constructor(t, list_class, ArrayList_newEmpty, NULL)));
    for (uint32_t i = 0; i < found.classes.count; i++) {
        const Class *type = found.classes.items[i];
        if (!catch_up(t, type)) exception_take(t); /* One malformed class must not stop a recording. */
        TRY(call_bound(t, list_class, ArrayList_append, ARGS(slot_handle(list), slot_object(class_mirror(type))),
                       NULL));
    }
    return handle_get(list);
}

BUILTIN(get_event_classes, JFR_VM, "getAllEventClasses", "()Ljava/util/List;") {
    return slot_object(list_event_classes(t));
}

BUILTIN(get_unloaded_count, JFR_VM, "getUnloadedEventClassCount", "()J") {
    LOCK_SCOPE(&recorder_lock);
    return slot_long(unloaded_count);
}

static Class *class_parameter(Slot *args) { return mirror_class(argument_object(parameters_of(args), 0)); }

BUILTIN(get_type_id, JFR_VM, "getTypeId", "(" J_CLASS ")J") { return slot_long(type_id(class_parameter(args))); }

BUILTIN_IN(FROM_21, get_settings, JFR_VM, "getConfiguration", "(" J_CLASS ")" J_OBJECT) {
    Class *type = class_parameter(args);
    const Field *field = event_class_settings(type);
    if (!field || (!has_begun(type) && !class_initialize(t, type)) || !catch_up(t, type)) return NO_RESULT;
    return field_read(field, class_mirror(type));
}
BUILTIN_ALIAS_IN(ONLY_17, get_settings, JFR_VM, "getHandler", "(" J_CLASS ")" J_OBJECT);

BUILTIN_IN(FROM_21, set_settings, JFR_VM, "setConfiguration",
           "(" J_CLASS "L" JFR_CLASS("event/EventConfiguration") ";)Z") {
    const Class *type = class_parameter(args);
    const Field *field = event_class_settings(type);
    if (field) field_write(field, class_mirror(type), parameters_of(args)[1]);
    return slot_int(field != NULL);
}
BUILTIN_ALIAS_IN(ONLY_17, set_settings, JFR_VM, "setHandler", "(" J_CLASS "L" JFR_CLASS("handlers/EventHandler") ";)Z");

BUILTIN_IN(FROM_21, is_class_excluded, JFR_VM, "isExcluded", "(" J_CLASS ")Z") {
    const Class *type = class_parameter(args);
    return slot_int(!(type->access & ACC_ABSTRACT) && !event_class_settings(type));
}

/* The JDK expects the members that the class was given as it was loaded, which an agent's bytes may lack. */
static MAY_THROW bool add_event_members(Thread *t, Arena *scratch, const Class *type, Bytes *bytes) {
    if (!class_is_event(type->super)) return true;
    __attribute__((cleanup(arena_free))) Arena trial = {.in_metaspace = true};
    TRY(lifetime_make_room(t, true, bytes->length));
    ClassDefinition definition = {.name = type->name, .bytes = *bytes, .loader = type->loader};
    const ClassFile *file = TRY(definition_parse(t, &definition, &trial));
    const ClassFile *complete = event_class_complete(&trial, file, type->loader);
    if (complete != file) *bytes = classfile_unparse(scratch, complete);
    classfile_release_symbols(complete);
    return true;
}

/* The JDK's rewriting of the class. */
static MAY_THROW bool instrument(Thread *t, Transformation *transformation) {
    SCRATCH_ARENA(scratch);
    const Class *type = transformation->redefined, *upcalls = TRY(boot_class(t, JFR_CLASS("JVMUpcalls")));
    Bytes given = transformation->bytes;
    TRY(add_event_members(t, &scratch, type, &given));
    Slot id = slot_long(type_id(type)), result;
    Slot bytes = slot_object(TRY(array_of_bytes(t, given.data, given.length)));
    Slot mirror = slot_object(class_mirror(type)), no = slot_int(false);
    TRY(call_bound(t, upcalls, JVMUpcalls_onRetransform,
                   release_is_in(ONLY_17) ? ARGS(id, no, no, mirror, bytes) : ARGS(id, no, no, no, mirror, bytes),
                   &result));
    const Object *array = ref_decode(result.ref);
    uint32_t length = (uint32_t)array_length(array);
    if (!transformation->base.data) transformation->base = transformation->bytes;
    transformation->bytes = (Bytes){arena_copy(transformation->scratch, ARRAY_DATA(array, uint8_t), length), length};
    transformation->is_changed = true;
    return true;
}

static bool is_instrumented(const Class *type) {
    LOCK_SCOPE(&recorder_lock);
    return table_get(&instrumented, type);
}

/* As with an agent, a failure leaves the bytes as they are. If they are malformed, the redefinition says so. */
void recorder_instrument(Thread *t, Transformation *transformation) {
    if (is_instrumented(transformation->redefined) && !instrument(t, transformation)) exception_take(t);
}

BUILTIN(retransform, JFR_VM, "retransformClasses", "([" J_CLASS ")V") {
    SCRATCH_ARENA(scratch);
    const Object *mirrors = argument_object(parameters_of(args), 0);
    Redefinition *requests = ARENA_ARRAY(&scratch, Redefinition, array_length(mirrors));
    int count = 0;
    for (int32_t i = 0; i < array_length(mirrors); i++) {
        Class *type = mirror_class(array_load_ref(mirrors, i));
        if (!class_is_modifiable(type)) continue;
        requests[count++].type = type;
        LOCK_SCOPE(&recorder_lock);
        table_put(&instrumented, type, &instrumented);
    }
    jvmti_offer_redefinitions();
    ShapeChange change;
    if (count && !redefine_classes(t, requests, count, &change) && !exception_is_pending(t))
        throw_new(t, "java/lang/IllegalStateException", "The flight recorder would change the members of a class");
    return NO_RESULT;
}
