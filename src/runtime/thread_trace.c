#include "runtime/thread_trace.h"

#include "link/loading.h"
#include "runtime/objects.h"
#include "thread/stack_walk.h"

ThreadTrace thread_trace_take(Thread *t, Arena *scratch, const Thread *target) {
    ThreadTrace trace = {0};
    for (StackWalk walk = stack_walk_begin(target); stack_walk_next(&walk);) {
        VECTOR_PUSH_IN(scratch, &trace, ((TraceEntry){walk.method, walk.body, walk.bci}));
        if (!walk.method->holder->lifetime->is_permanent) handle_new(t, class_mirror(walk.method->holder));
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
