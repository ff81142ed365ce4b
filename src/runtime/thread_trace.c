#include "runtime/thread_trace.h"

#include "memory/limit.h"
#include "runtime/classes.h"
#include "runtime/exceptions.h"
#include "runtime/objects.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"

/* A vector in an arena leaves its smaller copies behind. */
#define BYTES_PER_FRAME (3 * sizeof(TraceEntry))
#define BYTES_PER_MONITOR 160
#define BYTES_PER_STACK_BYTE 16 /* More than a dump takes, as a rule. */

static size_t guess_bytes(const Thread *thread, UNUSED bool with_monitors) {
    size_t unused = MIN(LOAD_HINT(thread->stack_granted) - thread->stack_limit, thread->stack_bytes);
    const Slot *side = MAX(LOAD_HINT(thread->side_stack_granted), thread->side_stack);
    return (thread->stack_bytes - unused + (size_t)(side - thread->side_stack) * sizeof(Slot)) * BYTES_PER_STACK_BYTE;
}

static size_t count_bytes(const Thread *thread, bool with_monitors) {
    size_t bytes = with_monitors ? (size_t)(thread->locks_top - thread->locks) * BYTES_PER_MONITOR : 0;
    for (StackWalk walk = stack_walk_begin(thread); stack_walk_next(&walk);) bytes += BYTES_PER_FRAME;
    return bytes;
}

static size_t most_bytes(size_t thread_count, size_t (*bytes_of)(const Thread *, bool), bool with_monitors) {
    size_t total = 0, most = 0;
    for (const Thread *thread = threads; thread; thread = thread->next) {
        size_t bytes = bytes_of(thread, with_monitors);
        total += bytes;
        most = MAX(most, bytes);
    }
    return most && thread_count < total / most + 1 ? most * thread_count : total;
}

/* Counting takes a safepoint of its own, so it is done only near the limit. */
bool thread_traces_make_room(Thread *t, Promise *promise, size_t thread_count, bool with_monitors) {
    if (!ledger_is_kept()) return true;
    threads_hold(t);
    size_t bytes = most_bytes(thread_count, guess_bytes, with_monitors);
    threads_release();
    if (bytes < ledger_rough_room()) return true;
    safepoint_begin(t);
    bytes = most_bytes(thread_count, count_bytes, with_monitors);
    safepoint_end(t);
    return promise_add(promise, bytes, LINE_RUNNING) || limit_promise(t, promise, bytes) ||
           throw_out_of_memory(t, LIMIT_MESSAGE);
}

ThreadTrace thread_trace_take(Thread *t, Arena *scratch, const ExecutionContext *target) {
    ThreadTrace trace = {0};
    for (StackWalk walk = stack_walk_of(target); stack_walk_next(&walk);) {
        TraceEntry entry = {walk.method, walk.body, walk.bci};
        VECTOR_PUSH_IN(scratch, &trace, entry);
        const Class *keeper = trace_entry_keeper(entry);
        if (!keeper->lifetime->is_permanent) handle_new(t, class_mirror(keeper));
    }
    return trace;
}

Object *thread_trace_elements(Thread *t, const ThreadTrace *trace) {
    HANDLE_SCOPE(t);
    Class *element_class = TRY(boot_class(t, "java/lang/StackTraceElement"));
    Handle array = handle_new(t, TRY(array_new(t, TRY(class_array_of(t, element_class)), (int32_t)trace->count)));
    for (uint32_t i = 0; i < trace->count; i++) {
        Object *element = TRY(object_new(t, element_class));
        array_store_ref(handle_get(array), (int32_t)i, element);
        TRY(stack_trace_element_fill(t, element, trace->items[i]));
    }
    return handle_get(array);
}
