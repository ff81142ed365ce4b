/* The stack of another thread: taken at a safepoint, and made into Java objects after it. */
#pragma once

#include "base/ledger.h"
#include "base/vector.h"
#include "runtime/backtrace.h"
#include "thread/execution_context.h"

typedef VECTOR(TraceEntry) ThreadTrace;

/* Before the traces of so many threads are taken. The promise is to be settled after that. */
MAY_THROW bool thread_traces_make_room(Thread *t, Promise *promise, size_t thread_count, bool with_monitors);
/* At a safepoint that `t` has begun. The frames' classes are kept alive by handles in the caller's scope. */
ThreadTrace thread_trace_take(Thread *t, Arena *scratch, const ExecutionContext *target);
MAY_THROW Object *thread_trace_elements(Thread *t, const ThreadTrace *trace); /* A StackTraceElement[]. */
