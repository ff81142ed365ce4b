/* Linking and initializing a class (JVMS 5.4, 5.5).
 *
 * A class goes from CLASS_LOADED through CLASS_LINKED and CLASS_INITIALIZING to CLASS_INITIALIZED or CLASS_FAILED.
 * Linking needs no owner, since any number of threads may verify a class at once. Initializing must happen once, so
 * a thread first claims the class by becoming its `initializer`. Then, with no lock held, it initializes the
 * superclass and the interfaces that have default methods, and runs <clinit>.
 *
 * Another thread that needs the class waits for the outcome. The initializer itself never waits: it goes on with the
 * half initialized class, which is how cycles between classes end. Two threads that enter one cycle at different
 * classes deadlock, as the specification has it. A failure is final, and each later use gets a NoClassDefFoundError. */
#include "link/initialize.h"

#include "classfile/descriptor.h"
#include "heap/roots.h"
#include "link/build.h"
#include "link/errors.h"
#include "link/event_classes.h"
#include "link/verify.h"
#include "model/agent_notices.h"
#include "runtime/calls.h"
#include "runtime/objects.h"
#include "runtime/strings.h"
#include "thread/safepoint.h"

#include <string.h>

#define INITIALIZER_ERROR "java/lang/ExceptionInInitializerError"

/* The initialization lock of every class: it guards `state` from CLASS_LINKED on, and `initializer`. */
static InitializationLock states_lock;
static Condition state_changed;
static Table waiting;    /* From a thread to the class that it waits for. */
static Table announcers; /* From a class that has just been linked to the thread that tells the agents so. */

/* No other thread initializes the class until a debugger has had its chance to set breakpoints. */
MAY_GC static void finish_linking_for_agents(Thread *t, Class *type) {
    lock_acquire(&states_lock);
    bool is_first = COMPARE_AND_SET(type->state, CLASS_LOADED, CLASS_LINKED);
    if (is_first) table_put(&announcers, type, t);
    lock_release(&states_lock);
    if (!is_first) return;
    NOTIFY(t, CLASS_PREPARE, .type = type);
    LOCK_SCOPE(&states_lock);
    table_remove(&announcers, type);
    condition_broadcast(&state_changed);
}

/* Threads that race do the same checks, which have no effect but to load classes. */
bool class_link(Thread *t, Class *type) {
    if (LIKELY(LOAD_ACQUIRE(type->state) != CLASS_LOADED)) return true;
    TRY(check_recursion(t));
    HANDLE_SCOPE(t);
    handle_new(t, class_mirror(type));
    if (type->super) TRY(class_link(t, type->super));
    for (int i = 0; i < type->interface_count; i++) TRY(class_link(t, type->interfaces[i]));
    if (!loader_is_trusted(type->loader) && !type->is_reflection_accessor) TRY(class_verify(t, type, type->file));
    TRY(overriding_constrain_loaders(t, type));
    if (notice_is_wanted(NOTICE_CLASS_PREPARE))
        finish_linking_for_agents(t, type);
    else
        COMPARE_AND_SET(type->state, CLASS_LOADED, CLASS_LINKED);
    return true;
}

static bool belongs_to_another(const Thread *t, const Class *type) {
    if (type->state == CLASS_INITIALIZING) return type->initializer != t;
    const Thread *announcer = announcers.count && type->state == CLASS_LINKED ? table_get(&announcers, type) : NULL;
    return announcer && announcer != t;
}

/* Steps 1 to 6 of JVMS 5.5. Returns the state that it found; after CLASS_LINKED the class is this thread's. */
MAY_GC static ClassState claim(Thread *t, Class *type) {
    lock_acquire(&states_lock);
    while (belongs_to_another(t, type)) {
        lock_release(&states_lock);
        safe_region_enter(t);
        lock_acquire(&states_lock);
        table_put(&waiting, t, type);
        while (belongs_to_another(t, type)) condition_wait(&state_changed, &states_lock, -1);
        table_remove(&waiting, t);
        lock_release(&states_lock);
        safe_region_leave(t);
        lock_acquire(&states_lock);
    }
    ClassState found = type->state;
    if (found == CLASS_LINKED) {
        type->initializer = t;
        STORE_RELEASE(type->state, CLASS_INITIALIZING);
    }
    lock_release(&states_lock);
    return found;
}

const Class *class_awaited_by(const Thread *thread) {
    LOCK_SCOPE(&states_lock);
    return table_get(&waiting, thread);
}

static void finish(Class *type, ClassState state, Ref *failure) {
    LOCK_SCOPE(&states_lock);
    type->failure = failure;
    STORE_RELEASE(type->state, state);
    if (waiting.count) condition_broadcast(&state_changed);
}

static Bytes constant_value_of(const Field *field) {
    const Class *type = field->holder;
    return attribute_find(type->file->fields[field - type->fields].attributes, ATTRIBUTE_ConstantValue);
}

static MAY_THROW bool set_constant_field(Thread *t, const Field *field) {
    Bytes value = constant_value_of(field);
    if (!value.data) return true;
    const Class *type = field->holder;
    const Constants *constants = &type->file->constants;
    int index = read_u16(value.data);
    if (field->type == 'L') {
        HANDLE_SCOPE(t);
        pool_hold(t, type->pool);
        Object *text = TRY(string_intern_symbol(t, constant_text(constants, index)));
        object_store_ref(class_mirror(type), field->offset, text);
        return true;
    }
    int shift = type_shift(field->type);
    uint64_t bits = shift == 3 ? constant_wide(constants, index) : constants->words[index];
    if (field->type == 'Z') bits &= 1;
    memcpy((char *)class_mirror(type) + field->offset, &bits, (size_t)1 << shift); /* Little-endian. */
    return true;
}

static MAY_THROW bool set_constant_fields(Thread *t, const Class *type) {
    for (const Field *field = type->fields; field != type->fields + type->field_count; field++)
        if (field->access & ACC_STATIC) TRY(set_constant_field(t, field));
    return true;
}

bool field_is_constant(const Field *field) {
    return (field->access & (ACC_STATIC | ACC_FINAL)) == (ACC_STATIC | ACC_FINAL) && constant_value_of(field).data;
}

bool field_set_constant_early(Thread *t, const Field *field) {
    return class_is_initialized(field->holder) || !field_is_constant(field) || set_constant_field(t, field);
}

/* Whether the interface or one above it has default methods and still needs to be initialized. Without this test, an
 * interface that is reached by many paths would be visited once for each. */
static bool awaits_default_methods(const Thread *t, const Class *interface) {
    CLASS_FOR_EACH_SECONDARY(interface, entry) {
        const Class *super = meta_pointer(entry->type);
        if (super->has_default_methods && !class_is_initialized(super) && LOAD_WHOLE(super->initializer) != t)
            return true;
    }
    return false;
}

static MAY_THROW bool initialize_interfaces(Thread *t, const Class *type) {
    for (int i = 0; i < type->interface_count; i++) {
        Class *interface = type->interfaces[i];
        if (!awaits_default_methods(t, interface)) continue;
        TRY(check_recursion(t) && initialize_interfaces(t, interface));
        if (interface->has_default_methods) TRY(class_initialize(t, interface));
    }
    return true;
}

/* What later users of a failed class get as their error's cause. It has the trace of the pending exception, but does
 * not keep that or its classes alive. NULL if it cannot be made. */
MAY_GC static Object *describe_failure(Thread *t, Handle thrown, bool is_short_of_room) {
    SCRATCH_ARENA(scratch);
    const Object *thread = ref_decode(t->object);
    if (!thread || !class_is_initialized(known.Throwable)) return NULL;
    const Object *name = object_load_ref(thread, offsets.Thread_name);
    const Object *message = object_load_ref(handle_get(thrown), offsets.Throwable_detailMessage);
    throw_new(t, INITIALIZER_ERROR, "Exception %s%s%s [in thread \"%s\"]",
              class_external_name(&scratch, object_class(handle_get(thrown))), message ? ": " : "",
              message ? string_to_utf8(&scratch, message) : "", name ? string_to_utf8(&scratch, name) : "");
    if (!exception_pending_is(t, INITIALIZER_ERROR)) return NULL;
    Handle summary = handle_new(t, exception_take(t));
    /* Short of stack or memory, the classes that make traces could fail to initialize as well. */
    if (is_short_of_room) return handle_get(summary);
    Slot trace;
    TRY(call_bound_virtual(t, known.Throwable, Throwable_getOurStackTrace, ARGS(slot_object(handle_get(thrown))),
                           &trace));
    object_store_ref(handle_get(summary), bound_field(known.Throwable, Throwable_stackTrace)->offset,
                     ref_decode(trace.ref));
    object_store_ref(handle_get(summary), offsets.Throwable_backtrace, NULL);
    return handle_get(summary);
}

/* Steps 7, 11 and 12. Returns false. */
MAY_GC static bool fail(Thread *t, Class *type) {
    bool is_short_of_room = exception_pending_is(t, "java/lang/VirtualMachineError");
    Handle thrown = handle_new(t, exception_take(t));
    Object *summary = describe_failure(t, thrown, is_short_of_room);
    finish(type, CLASS_FAILED, summary ? root_add(&type->lifetime->roots, summary) : NULL);
    throw_object(t, handle_get(thrown));
    if (exception_pending_is(t, "java/lang/Error")) return false;
    return throw_wrapped(t, INITIALIZER_ERROR);
}

MAY_GC_ON_FAILURE static bool throw_failed_before(Thread *t, const Class *type) {
    SCRATCH_ARENA(scratch);
    const char *name = class_external_name(&scratch, type);
    if (!type->failure) return throw_new(t, NO_CLASS_DEF_FOUND_ERROR, "Could not initialize class %s", name);
    return throw_with_cause(t, NO_CLASS_DEF_FOUND_ERROR, root_get(type->failure), "Could not initialize class %s",
                            name);
}

static MAY_THROW bool run_initializers(Thread *t, const Class *type) {
    TRY(set_constant_fields(t, type));
    if (type->super && !class_is_interface(type)) {
        if (!class_is_initialized(type->super)) TRY(check_recursion(t) && class_initialize_slow(t, type->super));
        TRY(initialize_interfaces(t, type));
    }
    WEAK_MEMORY_FENCE(__ATOMIC_SEQ_CST); /* After the class's new state. It pairs with event_types_start. */
    if (LOAD_ACQUIRE(hooks.initializing_event) && class_is_event(type->super)) TRY(hooks.initializing_event(t, type));
    Method *initializer = class_declared_method(type, SYMBOL("<clinit>"), SYMBOL("()V"));
    return !initializer || call_method(t, initializer, NULL, NULL);
}

bool class_initialize_slow(Thread *t, Class *type) {
    /* The usual case, while a <clinit> runs. Only this thread can have made it so, or can end it. */
    if (LOAD_WHOLE(type->initializer) == t) return true;
    HANDLE_SCOPE(t);
    handle_new(t, class_mirror(type));
    TRY(class_link(t, type));
    ClassState found = claim(t, type);
    if (found != CLASS_LINKED) return found != CLASS_FAILED || throw_failed_before(t, type);
    if (!run_initializers(t, type)) return fail(t, type);
    finish(type, CLASS_INITIALIZED, NULL);
    return true;
}
