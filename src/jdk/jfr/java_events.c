/* The JDK's EventWriter encodes an event into a buffer of its native thread. The event then goes to the store at once,
 * so no other thread ever looks at that buffer. */
#include "jdk/jfr/java_events.h"

#include "base/ledger.h"
#include "base/os.h"
#include "heap/roots.h"
#include "jdk/jfr/constants.h"
#include "model/well_known.h"
#include "runtime/classes.h"
#include "runtime/java_thread.h"
#include "runtime/objects.h"
#include "runtime/strings.h"

#include <string.h>

#define USUAL_BUFFER_BYTES (2 * KB)
#define MOST_KEPT_BYTES (64 * KB)
#define MOST_EVENT_BYTES (256 * MB)

typedef struct {
    Ref *object; /* The EventWriter. */
    uint8_t *buffer;
    size_t capacity;
    uint8_t *committed; /* JDK 17 stores the end of an event here, and then asks for a flush. */
    /* The constants in the event that is being written. Another epoch may begin before it is done. */
    ConstantList held;
} Writer;

typedef struct {
    Symbol *holder, *name; /* No name stands for all methods. */
} FilteredMethod;

typedef VECTOR(FilteredMethod) StackFilter;

static __thread Writer *writer;
static Table filters; /* By number, under `recorder_lock`. */
static int64_t last_filter;

static ExcludedThreadsLock excluded_lock;
static Table excluded; /* By the threads' ids. */

bool java_events_excludes(const Object *thread) {
    TRY(thread && LOAD_RECHECKED_BY(excluded_lock, excluded.count) && java_thread_id(thread));
    LOCK_SCOPE(&excluded_lock);
    return table_get(&excluded, (void *)java_thread_id(thread));
}

static Slot set_excluded(const Object *thread, bool is_excluded) {
    if (!thread || !java_thread_id(thread)) return NO_RESULT;
    LOCK_SCOPE(&excluded_lock);
    if (is_excluded)
        table_put(&excluded, (void *)java_thread_id(thread), &excluded);
    else
        table_remove(&excluded, (void *)java_thread_id(thread));
    return NO_RESULT;
}

BUILTIN(exclude, JFR_VM, "exclude", "(" J_LANG("Thread") ")V") {
    return set_excluded(argument_object(parameters_of(args), 0), true);
}

BUILTIN(include, JFR_VM, "include", "(" J_LANG("Thread") ")V") {
    return set_excluded(argument_object(parameters_of(args), 0), false);
}

BUILTIN(is_excluded, JFR_VM, "isExcluded", "(" J_LANG("Thread") ")Z") {
    return slot_int(java_events_excludes(argument_object(parameters_of(args), 0)));
}

static void release_constants(void) {
    while (writer->held.count) constant_release(writer->held.items[--writer->held.count]);
}

void java_events_end_thread(const Object *thread) {
    set_excluded(thread, false);
    if (!writer) return;
    root_remove(&permanent_roots, writer->object);
    LOCK_SCOPE(&recorder_lock);
    release_constants();
    VECTOR_FREE(&writer->held);
    os_free(writer->buffer);
    os_free(writer);
    writer = NULL;
}

static Slot use(Constant *constant) {
    if (constant && writer) {
        constant_hold(constant);
        VECTOR_PUSH(&writer->held, constant);
    }
    return slot_long((int64_t)constant_id(constant));
}

/* The buffer starts with `used` bytes of an event. */
static void point_at_buffer(size_t used) {
    Object *object = root_get(writer->object);
    writer->committed = writer->buffer;
    BOUND_FIELD(object, uint8_t *, EventWriter_startPosition) = writer->buffer;
    BOUND_FIELD(object, uint8_t *, EventWriter_currentPosition) = writer->buffer + used;
    BOUND_FIELD(object, uint8_t *, EventWriter_maxPosition) = writer->buffer + writer->capacity;
}

static bool resize(size_t capacity) {
    writer->buffer = TRY(vector_try_resize(writer->buffer, writer->capacity, capacity));
    writer->capacity = capacity;
    return true;
}

static void commit(const Thread *t, const uint8_t *end) {
    LOCK_SCOPE(&recorder_lock);
    if (!java_events_excludes(ref_decode(t->current))) store_add_event(writer->buffer, (size_t)(end - writer->buffer));
    release_constants();
    if (writer->capacity > MOST_KEPT_BYTES) {
        writer->buffer = os_reallocate(writer->buffer, USUAL_BUFFER_BYTES);
        writer->capacity = USUAL_BUFFER_BYTES;
    }
    point_at_buffer(0);
}

/* Each event begins here. A carrier's virtual threads share its writer, since none unmounts within an event. */
BUILTIN_IN(FROM_21, get_writer, JFR_VM, "getEventWriter", "()" J_EVENT_WRITER) {
    if (!writer) return slot_object(NULL);
    Object *object = root_get(writer->object);
    LOCK_SCOPE(&recorder_lock);
    if (BOUND_FIELD(object, uint8_t *, EventWriter_currentPosition) == writer->buffer) release_constants();
    BOUND_FIELD(object, int64_t, EventWriter_threadID) = use(constant_of_current_thread()).l;
    return slot_object(object);
}
BUILTIN_ALIAS_IN(ONLY_17, get_writer, JFR_VM, "getEventWriter", "()" J_OBJECT);

BUILTIN_IN(FROM_21, new_writer, JFR_VM, "newEventWriter", "()" J_EVENT_WRITER) {
    Class *type = boot_class(t, binding_row(EventWriter_valid)->holder);
    Object *object = type ? object_new(t, type) : NULL;
    if (!object || writer) return object ? get_writer(t, args) : NO_RESULT;
    writer = os_allocate(sizeof *writer);
    *writer = (Writer){.object = root_add(&permanent_roots, object),
                       .buffer = os_allocate(USUAL_BUFFER_BYTES),
                       .capacity = USUAL_BUFFER_BYTES};
    BOUND_FIELD(object, bool, EventWriter_valid) = true;
    if (binding_exists(EventWriter_flushOnEnd)) {
        BOUND_FIELD(object, bool, EventWriter_flushOnEnd) = true;
        BOUND_FIELD(object, uint8_t **, EventWriter_startPositionAddress) = &writer->committed;
    }
    point_at_buffer(0);
    return get_writer(t, args);
}
BUILTIN_ALIAS_IN(ONLY_17, new_writer, JFR_VM, "newEventWriter", "()L" JFR_CLASS("EventWriter") ";");

/* An event for which there is no memory is dropped. JDK 17 takes the result for whether to flush after each event. */
BUILTIN_IN(FROM_21, flush_writer, JFR_VM, "flush", "(" J_EVENT_WRITER "II)V") {
    size_t used = (size_t)args[1].i, needed = used + (uint32_t)args[2].i;
    if (writer->committed != writer->buffer) {
        commit(t, writer->committed);
    } else if (needed > writer->capacity) {
        bool has_room = needed <= MOST_EVENT_BYTES && resize(MAX(needed, 2 * writer->capacity));
        BOUND_FIELD(argument_object(args, 0), bool, EventWriter_valid) = has_room;
        point_at_buffer(used);
    }
    return slot_int(true);
}
BUILTIN_ALIAS_IN(ONLY_17, flush_writer, JFR_VM, "flush", "(L" JFR_CLASS("EventWriter") ";II)Z");

/* 0 says that the writer's positions have been set. */
BUILTIN_IN(FROM_21, commit_event, JFR_VM, "commit", "(J)J") {
    commit(t, (const uint8_t *)args[0].l);
    return slot_long(0);
}

/* The JDK would refer to a string by a number for as long as it likes, and the store could forget none. So every string
 * is written into its event. See is_replaced_by_builtin in link/define.c. */
BUILTIN_IN(UNTIL_21, decline_string, JFR_CLASS("StringPool"), "addString", "(" J_STRING ")J") { return slot_long(-1); }
BUILTIN_ALIAS_IN(FROM_25, decline_string, JFR_CLASS("StringPool"), "addString", "(" J_STRING "Z)J");

BUILTIN(get_thread_id, JFR_VM, "getThreadId", "(" J_LANG("Thread") ")J") {
    LOCK_SCOPE(&recorder_lock);
    return use(constant_of_thread(argument_object(parameters_of(args), 0)));
}

BUILTIN(get_class_id, JFR_VM, "getClassId", "(" J_CLASS ")J") {
    LOCK_SCOPE(&recorder_lock);
    return use(args[0].ref ? constant_of_class(mirror_class(argument_object(args, 0))) : NULL);
}

static bool is_filtered(const Method *method, const void *context) {
    const StackFilter *filter = context;
    for (const FilteredMethod *entry = filter->items; entry != filter->items + filter->count; entry++)
        if (entry->holder == method->holder->name && (!entry->name || entry->name == method->name)) return true;
    return false;
}

BUILTIN_IN(UNTIL_21, get_stack_id, JFR_VM, "getStackTraceId", "(I)J") {
    LOCK_SCOPE(&recorder_lock);
    const StackFilter *filter = release_is_in(FROM_25) && args[1].l > 0 ? table_get(&filters, (void *)args[1].l) : NULL;
    return use(constant_of_own_stack(t, parameters_of(args)[0].i, filter ? is_filtered : NULL, filter));
}
BUILTIN_ALIAS_IN(FROM_25, get_stack_id, JFR_VM, "getStackTraceId", "(IJ)J");

static Symbol *symbol_at(const Object *strings, int32_t index) {
    return string_to_symbol(TRY(array_load_ref(strings, index)));
}

BUILTIN_IN(FROM_25, add_filter, JFR_VM, "registerStackFilter", "([" J_STRING "[" J_STRING ")J") {
    const Object *holders = argument_object(args, 0), *names = argument_object(args, 1);
    StackFilter *filter = os_allocate(sizeof *filter);
    for (int32_t i = 0; i < MIN(array_length(holders), array_length(names)); i++)
        VECTOR_PUSH(filter, ((FilteredMethod){symbol_at(holders, i), symbol_at(names, i)}));
    LOCK_SCOPE(&recorder_lock);
    table_put(&filters, (void *)++last_filter, filter);
    return slot_long(last_filter);
}

BUILTIN_IN(FROM_25, remove_filter, JFR_VM, "unregisterStackFilter", "(J)V") {
    LOCK_SCOPE(&recorder_lock);
    StackFilter *filter = args[0].l > 0 ? table_get(&filters, (void *)args[0].l) : NULL;
    if (!filter) return NO_RESULT;
    table_remove(&filters, (void *)args[0].l);
    for (uint32_t i = 0; i < filter->count; i++) {
        symbol_release(filter->items[i].holder);
        symbol_release(filter->items[i].name);
    }
    VECTOR_FREE(filter);
    os_free(filter);
    return NO_RESULT;
}
