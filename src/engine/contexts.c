#include "engine/contexts.h"

#include "engine/continuation.h"
#include "engine/parked_frames.h"
#include "runtime/virtual_thread.h"

static ExecutionContext whole_of(const Thread *carrier) {
    return (ExecutionContext){.thread = carrier->object,
                              .blocked_on = carrier->blocked_on,
                              .carrier = (Thread *)carrier,
                              .frame = carrier->frame,
                              .locks = carrier->locks,
                              .locks_top = carrier->locks_top};
}

ExecutionContext context_of_platform_thread(const Thread *carrier) {
    ExecutionContext context = whole_of(carrier);
    if (!thread_has_mounted_frames(carrier)) return context;
    context.blocked_on = 0;
    context.frame = carrier->virtual_base;
    context.locks_top = continuation_first_virtual_lock(carrier) - (carrier->carrier_locks != 0);
    return context;
}

ExecutionContext context_running_on(const Thread *carrier) {
    ExecutionContext context = whole_of(carrier);
    if (!thread_has_mounted_frames(carrier)) return context;
    context.thread = carrier->current;
    context.base = carrier->virtual_base;
    context.locks = continuation_first_virtual_lock(carrier);
    return context;
}

bool context_find(Arena *scratch, const Object *thread, ExecutionContext *context) {
    const Object *continuation = virtual_thread_continuation(thread);
    if (!continuation) {
        *context = context_of_platform_thread(TRY(java_thread_record(thread)));
        return true;
    }
    if (parked_stack_view(scratch, continuation, context)) {
        context->thread = ref_encode(thread);
        return true;
    }
    *context = context_running_on(TRY(virtual_thread_carrier(thread)));
    return context->thread == ref_encode(thread);
}
