/* Finding the handler for an exception in an interpreted frame (JVMS 2.10). */
#include "classfile/flow.h"
#include "interp/internal.h"
#include "link/resolve.h"
#include "runtime/held_exception.h"

/* A failure to resolve the catch type replaces the pending exception, which later handlers then get. */
MAY_GC static Class *resolve_catch_type(Thread *t, ConstantPool *pool, int index) {
    HANDLE_SCOPE(t);
    HeldException held = exception_hold(t);
    Class *type = TRY(resolve_class(t, pool, index));
    exception_resume(t, held);
    return type;
}

MAY_GC static bool handler_matches(Thread *t, ConstantPool *pool, const Handler *handler) {
    if (!handler->catch_type) return true;
    Class *type = meta_pointer(LOAD_ACQUIRE(pool->resolved[handler->catch_type]));
    if (UNLIKELY(!type)) type = TRY(resolve_catch_type(t, pool, handler->catch_type));
    return class_is_subtype(object_class(ref_decode(t->exception)), type);
}

/* A synchronized block has no lock if that was a removed object for which deoptimization found no room. */
static void skip_missing_lock(Frame *frame, const Handler *handler) {
    UnlockHandler unlock = handler_as_unlock(frame->body->bytecode, handler);
    if (!unlock.rethrow_bci || frame->locals[unlock.lock_local].ref) return;
    if (unlock.exception_local != NO_LOCAL) frame->locals[unlock.exception_local] = *--frame->top;
    frame->pc = &frame->body->quick[unlock.after_unlock];
}

bool frame_catch(Thread *t, Frame *frame) {
    MethodBody *body = frame->body;
    const Handler *handlers = bytecode_handlers(body->bytecode);
    int bci = frame_bci(frame);
    frame->top = frame->operands; /* A callee may have overwritten the arguments. */
    NOTIFY_WATCHER(t, THROWING);
    if (UNLIKELY(!exception_is_pending(t))) return true;
    for (int i = 0; i < body->bytecode->handler_count; i++) {
        const Handler *handler = &handlers[i];
        if (bci < handler->start || bci >= handler->end || !handler_matches(t, body->pool, handler)) continue;
        if (UNLIKELY(hooks.step_exception)) hooks.step_exception(t, handler);
        uint64_t bit = (uint64_t)1 << (i % 64);
        if (!(LOAD_HINT(body->handlers_entered) & bit)) __atomic_fetch_or(&body->handlers_entered, bit, RELAXED_COUNT);
        frame->pc = &body->quick[handler->target];
        *frame->top++ = slot_object(exception_take(t));
        if (!body->has_unpaired_monitors) skip_missing_lock(frame, handler);
        NOTIFY_WATCHER(t, CAUGHT);
        return true;
    }
    if (UNLIKELY(hooks.step_exception)) hooks.step_exception(t, NULL);
    NOTIFY_WATCHER(t, UNWINDING);
    if (UNLIKELY(!exception_is_pending(t))) return true;
    if (UNLIKELY(body->has_unpaired_monitors)) unpaired_monitors_unwind(t, frame);
    if (UNLIKELY(t->owes_stack_overflow)) stack_reserve_settle(t);
    return false;
}
