/* The stack of another thread: taken at a safepoint, and made into Java objects after it. */
#pragma once

#include "base/vector.h"
#include "runtime/backtrace.h"

typedef VECTOR(TraceEntry) ThreadTrace;

/* At a safepoint that `t` has begun. The frames' classes are kept alive by handles in the caller's scope. */
ThreadTrace thread_trace_take(Thread *t, Arena *scratch, const Thread *target);
MAY_THROW Object *thread_trace_elements(Thread *t, const ThreadTrace *trace); /* A StackTraceElement[]. */
