#include "runtime/exceptions.h"

#include "base/console.h"
#include "base/ledger.h"
#include "heap/roots.h"
#include "model/agent_notices.h"
#include "model/hooks.h"
#include "runtime/backtrace.h"
#include "runtime/calls.h"
#include "runtime/classes.h"
#include "runtime/describe.h"
#include "runtime/objects.h"
#include "runtime/out_of_memory.h"
#include "runtime/shutdown.h"
#include "runtime/strings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPARE_ERRORS 4
#define USUAL_MESSAGE_BYTES 512
#define MOST_CAUSES_PRINTED 16 /* A chain of causes can be a cycle. */

static Class *out_of_memory_class, *stack_overflow_class;
/* OutOfMemoryErrors for a heap with no room for another. Each spare is thrown once, with a stack trace; after them the
 * last one, which has none and cannot be changed, is shared. */
static Ref *spare_errors[SPARE_ERRORS], *last_error;
static uint32_t spares_taken;

bool exception_pending_is(const Thread *t, const char *class_name) {
    if (!t->exception) return false;
    for (const Class *type = object_class(ref_decode(t->exception)); type; type = type->super)
        if (type->loader == boot_loader && strcmp(type->name->text, class_name) == 0) return true;
    return false;
}

MAY_THROW static Object *format_string(Thread *t, const char *format, va_list values) {
    char usual[USUAL_MESSAGE_BYTES];
    va_list again;
    va_copy(again, values);
    size_t length = (size_t)vsnprintf(usual, sizeof usual, format, again);
    va_end(again);
    if (length < sizeof usual) return string_from_utf8(t, usual, length);

    /* It may quote a name of any length. Nothing here collects, as the values may point into the heap. */
    char *text = length <= INT32_MAX && ledger_take(length, LINE_RUNNING) ? malloc(length + 1) : NULL;
    if (!text) {
        throw_out_of_memory(t, "no room for the message of an exception");
        return NULL;
    }
    vsnprintf(text, length + 1, format, values);
    Object *string = string_from_utf8(t, text, length);
    free(text);
    return string;
}

/* The Java SE API fixes these constructors, so they are the same in every release. */
static MAY_THROW Object *construct(Thread *t, const char *class_name, const Symbol *descriptor, Handle argument) {
    const Class *type = TRY(boot_class(t, class_name));
    Method *constructor = class_declared_method(type, SYMBOL("<init>"), descriptor);
    if (!constructor) fatal("the JDK's %s has no constructor %s", class_name, descriptor->text);
    return call_new(t, constructor, ARGS(slot_handle(argument)));
}

bool throw_wrapped(Thread *t, const char *class_name) {
    HANDLE_SCOPE(t);
    Handle cause = handle_new(t, exception_take(t));
    throw_object(t, TRY(construct(t, class_name, SYMBOL("(Ljava/lang/Throwable;)V"), cause)));
    return false;
}

MAY_GC_ON_FAILURE static bool throw_formatted(Thread *t, const char *class_name, Object *cause, const char *format,
                                              va_list values) {
    HANDLE_SCOPE(t);
    Handle cause_handle = handle_new(t, cause);
    t->exception = 0;
    Handle message = handle_new(t, format ? TRY(format_string(t, format, values)) : NULL);
    Object *exception =
        TRY(construct(t, class_name, format ? SYMBOL("(Ljava/lang/String;)V") : SYMBOL("()V"), message));
    if (cause) object_store_ref(exception, offsets.Throwable_cause, handle_get(cause_handle));
    throw_object(t, exception);
    return false;
}

bool throw_new(Thread *t, const char *class_name, const char *format, ...) {
    va_list values;
    va_start(values, format);
    throw_formatted(t, class_name, NULL, format, values);
    va_end(values);
    return false;
}

bool throw_with_cause(Thread *t, const char *class_name, Object *cause, const char *format, ...) {
    va_list values;
    va_start(values, format);
    throw_formatted(t, class_name, cause, format, values);
    va_end(values);
    return false;
}

bool throw_null_pointer(Thread *t) { return throw_new(t, "java/lang/NullPointerException", NULL); }

bool throw_array_index(Thread *t, int32_t index, int32_t length) {
    return throw_new(t, "java/lang/ArrayIndexOutOfBoundsException", "Index %d out of bounds for length %d", index,
                     length);
}

bool throw_array_store(Thread *t, const Class *value) {
    STACK_ARENA(scratch);
    return throw_new(t, "java/lang/ArrayStoreException", "%s", class_external_name(&scratch, value));
}

bool throw_class_cast(Thread *t, const Class *from, const Class *to) {
    STACK_ARENA(scratch);
    return throw_new(t, "java/lang/ClassCastException", "class %s cannot be cast to class %s (%s)",
                     class_external_name(&scratch, from), class_external_name(&scratch, to),
                     class_describe_places(&scratch, from, to));
}

bool throw_division_by_zero(Thread *t) { return throw_new(t, "java/lang/ArithmeticException", "/ by zero"); }

bool throw_illegal_monitor_state(Thread *t) {
    return throw_new(t, "java/lang/IllegalMonitorStateException", "current thread is not owner");
}

/* An error whose constructor has not run, which Throwable allows for. NULL on a full heap. */
MAY_GC static Object *error_try_new(Thread *t, const Class *type, const char *message) {
    HANDLE_SCOPE(t);
    Handle text = handle_new(t, message ? TRY(string_try_from_ascii(t, message)) : NULL);
    Object *error = TRY(object_try_new(t, type));
    object_store_ref(error, offsets.Throwable_detailMessage, handle_get(text));
    return error;
}

static bool throw_spare_error(Thread *t) {
    uint32_t index = LOAD_WHOLE(spares_taken);
    if (index < SPARE_ERRORS) index = __atomic_fetch_add(&spares_taken, 1, RELAXED_WHOLE);
    if (index >= SPARE_ERRORS) return throw_object(t, root_get(last_error));
    Object *error = root_get(spare_errors[index]);
    root_remove(&permanent_roots, spare_errors[index]);
    backtrace_fill_in_reserved(t, error);
    return throw_object(t, error);
}

MAY_GC_ON_FAILURE static bool throw_without_java(Thread *t, const Class *type, const char *message) {
    if (!LOAD_ACQUIRE(last_error)) {
        fprintf(console_errors(), "Error occurred during initialization of VM\nOut of memory: %s\n",
                message ? message : "stack");
        shutdown_halt(t, EXIT_FAILURE);
    }
    HANDLE_SCOPE(t);
    t->exception = 0;
    if (type == out_of_memory_class && hooks.out_of_memory) hooks.out_of_memory(t);
    Handle error = handle_new(t, error_try_new(t, type, message));
    if (handle_get(error)) backtrace_fill_in(t, handle_get(error));
    if (!handle_get(error) ||
        (type == out_of_memory_class && !object_load_ref(handle_get(error), offsets.Throwable_backtrace) &&
         LOAD_WHOLE(spares_taken) < SPARE_ERRORS))
        throw_spare_error(t);
    else
        throw_object(t, handle_get(error));
    return false;
}

/* The error may strike while the JDK undoes a binding, so it is made to find them again, from the stack. */
static void forget_scoped_values(Thread *t) {
    if (!offsets.Thread_scopedValueBindings || !t->object) return;
    object_store_ref(ref_decode(t->object), offsets.Thread_vm_scoped_value_cache, NULL);
    object_store_ref(ref_decode(t->current), offsets.Thread_scopedValueBindings, NULL);
}

bool throw_stack_overflow(Thread *t) {
    forget_scoped_values(t);
    return throw_without_java(t, stack_overflow_class, NULL);
}

bool throw_delayed_stack_overflow(Thread *t) {
    forget_scoped_values(t);
    return throw_without_java(t, stack_overflow_class,
                              "Delayed StackOverflowError due to ReservedStackAccess annotated method");
}

bool throw_out_of_memory(Thread *t, const char *message) {
    out_of_memory_report(t, message);
    NOTIFY(t, OUT_OF_MEMORY, .message = message);
    forget_scoped_values(t);
    throw_without_java(t, out_of_memory_class, message);
    if (hooks.out_of_memory_made) hooks.out_of_memory_made(t, ref_decode(t->exception));
    return false;
}

MAY_THROW static Ref *preallocate_error(Thread *t) {
    Object *error = error_try_new(t, out_of_memory_class, "Java heap space");
    if (error) return root_add(&permanent_roots, error);
    throw_out_of_memory(t, "Java heap space");
    return NULL;
}

bool exceptions_preallocate(Thread *t) {
    out_of_memory_class = TRY(boot_class(t, "java/lang/OutOfMemoryError"));
    stack_overflow_class = TRY(boot_class(t, "java/lang/StackOverflowError"));
    for (int i = 0; i < SPARE_ERRORS; i++) {
        spare_errors[i] = TRY(preallocate_error(t));
        TRY(backtrace_reserve(t, root_get(spare_errors[i])));
    }
    STORE_RELEASE(last_error, TRY(preallocate_error(t)));
    return true;
}

static void print_one(Arena *scratch, const Object *exception) {
    const Object *message = object_load_ref(exception, offsets.Throwable_detailMessage);
    const char *text = message ? string_to_utf8(scratch, message) : NULL;
    fprintf(console_errors(), "%s%s%s\n", class_external_name(scratch, object_class(exception)), text ? ": " : "",
            text ? text : "");
    for (int32_t i = 0; i < FIELD(exception, int32_t, offsets.Throwable_depth); i++) {
        TraceEntry entry = backtrace_entry(exception, i);
        char place[PLACE_BYTES];
        trace_entry_place(entry, place);
        fprintf(console_errors(), "\tat %s.%s(%s)\n", class_external_name(scratch, entry.method->holder),
                entry.method->name->text, place);
    }
}

void exception_print(UNUSED Thread *t, Object *exception) {
    SCRATCH_ARENA(scratch);
    for (int i = 0; exception && i < MOST_CAUSES_PRINTED; i++) {
        if (i) fputs("Caused by: ", console_errors());
        print_one(&scratch, exception);
        Object *cause = object_load_ref(exception, offsets.Throwable_cause);
        exception = cause == exception ? NULL : cause;
    }
}
