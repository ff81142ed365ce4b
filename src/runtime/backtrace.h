/* Stack traces. A backtrace is a compact heap object that keeps its methods' classes alive. */
#pragma once

#include "model/thread.h"

/* Throwable.fillInStackTrace: sets `backtrace` and `depth`. On a full heap it leaves the trace empty. */
MAY_GC void backtrace_fill_in(Thread *t, Object *throwable);

/* For an error that is thrown on a full heap: the first gives it room for a short trace, and the second, which never
 * collects, fills that. */
MAY_THROW bool backtrace_reserve(Thread *t, Object *throwable);
void backtrace_fill_in_reserved(Thread *t, Object *throwable);

typedef struct {
    Method *method;
    MethodBody *body; /* NULL for a native method. */
    int bci;
} TraceEntry;

/* The class that must stay loaded for the entry to be read. */
static inline const Class *trace_entry_keeper(TraceEntry entry) {
    return entry.body ? pool_keeper(entry.body->pool) : entry.method->holder;
}

TraceEntry backtrace_frame(const Object *backtrace, int32_t index);
TraceEntry backtrace_entry(const Object *throwable, int32_t index);
bool method_is_hidden(const Method *method);   /* From stack traces. */
bool method_is_left_out(const Method *method); /* It is hidden, and no flag asks to show it. */
uint32_t backtrace_most_frames(void);

/* Such as "System.java:1969" or "Native Method". */
enum { PLACE_BYTES = 300 };
void trace_entry_place(TraceEntry entry, char text[PLACE_BYTES]);

/* Sets every field of a StackTraceElement. */
MAY_THROW bool stack_trace_element_fill(Thread *t, Object *element, TraceEntry entry);
/* NullPointerException.getExtendedNPEMessage; NULL if there is nothing to say. */
const char *backtrace_null_pointer_message(Arena *scratch, const Object *exception);
