/* Throwing from C. Each throw_ function leaves an exception pending (another one, if making it fails) and returns
 * false, so that a caller can `return throw_new(...)`. All may collect. */
#pragma once

#include "model/thread.h"

static inline bool exception_is_pending(const Thread *t) { return t->exception != 0; }
static inline Object *exception_take(Thread *t) {
    Object *exception = ref_decode(t->exception);
    t->exception = 0;
    return exception;
}
static inline bool throw_object(Thread *t, const Object *exception) {
    t->exception = ref_encode(exception);
    t->thrown_hash = 0;
    return false;
}
bool exception_pending_is(const Thread *t, const char *class_name); /* Or a subclass of that boot class. */

/* `class_name` is a boot class, such as "java/lang/InternalError". A NULL format gives no message. */
MAY_GC_ON_FAILURE bool throw_new(Thread *t, const char *class_name, const char *format, ...) PRINTF_LIKE(3, 4);
MAY_GC_ON_FAILURE bool throw_with_cause(Thread *t, const char *class_name, Object *cause, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* Replaces the pending exception by one whose constructor takes it. */
MAY_GC_ON_FAILURE bool throw_wrapped(Thread *t, const char *class_name);

/* What instructions throw, with HotSpot's messages. */
MAY_GC_ON_FAILURE bool throw_null_pointer(Thread *t);
MAY_GC_ON_FAILURE bool throw_array_index(Thread *t, int32_t index, int32_t length);
MAY_GC_ON_FAILURE bool throw_array_store(Thread *t, const Class *value);
MAY_GC_ON_FAILURE bool throw_class_cast(Thread *t, const Class *from, const Class *to);
MAY_GC_ON_FAILURE bool throw_division_by_zero(Thread *t);
MAY_GC_ON_FAILURE bool throw_illegal_monitor_state(Thread *t);

/* These two run no Java code, and work on a full stack and a full heap. */
MAY_GC_ON_FAILURE bool throw_stack_overflow(Thread *t);
MAY_GC_ON_FAILURE bool throw_delayed_stack_overflow(Thread *t);
MAY_GC_ON_FAILURE bool throw_out_of_memory(Thread *t, const char *message);

/* At boot, once Throwable is initialized. */
MAY_THROW bool exceptions_preallocate(Thread *t);
/* Prints the exception and its causes on stderr without running Java code: for failures during boot. */
void exception_print(Thread *t, Object *exception);
