/* Entering and leaving methods of every kind: what a call does apart from the loop's fast path. */
#include "interp/internal.h"
#include "link/initialize.h"
#include "link/resolve.h"
#include "model/well_known.h"
#include "runtime/exceptions.h"
#include "runtime/monitor.h"
#include "thread/compiled_frame.h"
#include "thread/safepoint.h"

static Object *monitor_of_call(const Method *method, const Slot *args) {
    return method_is_static(method) ? class_mirror(method->holder) : ref_decode(args[0].ref);
}

MAY_GC static void frame_lock(Thread *t, Frame *frame, const Method *method) {
    if (frame->kind == FRAME_NATIVE)
        monitor_enter(t, monitor_of_call(method, frame->locals));
    else
        monitor_enter_or_unmount(t, monitor_of_call(method, frame->locals));
    frame->lock = ref_encode(monitor_of_call(method, frame->locals));
}

bool frame_unlock(Thread *t, Frame *frame) {
    Object *monitor = ref_decode(frame->lock);
    frame->lock = 0;
    return LIKELY(monitor_exit(t, monitor)) || throw_illegal_monitor_state(t);
}

bool frame_enter(Thread *t, Frame *frame) {
    MethodBody *body = frame->body;
    frame->top = frame->operands;
    frame->is_entering = true;
    safepoint_poll_in_java(t);
    if (body->calls_left <= 0 && !exception_is_pending(t)) {
        if (hooks.method_is_hot)
            hooks.method_is_hot(t, body);
        else
            body->calls_left = INT32_MAX;
        if (LOAD_ACQUIRE(body->compiled) && !exception_is_pending(t) && !thread_must_interpret(t)) {
            t->frame = frame->caller;
            return false;
        }
    }
    if (body->method->access & ACC_SYNCHRONIZED) frame_lock(t, frame, body->method);
    frame->is_entering = false;
    return true;
}

/* False if the call is past a stack's limit. `needed` is how far it takes the side stack. */
MAY_THROW static bool check_stack_limits(Thread *t, const void *needed) {
    return (needed <= (const void *)t->side_stack_limit && (uintptr_t)__builtin_frame_address(0) >= t->stack_limit) ||
           stack_overflow_unless_reserved(t, needed);
}

NOINLINE bool make_room_for_call(Thread *t, Method *method, Slot *args) {
    return running_room_for_call(t, method, args, UINTPTR_MAX) && check_stack_limits(t, args);
}

NOINLINE MethodBody *prepare_call(Thread *t, Method *method, Slot *args) {
    TRY(running_room_for_call(t, method, args, UINTPTR_MAX));
    MethodBody *body = method_body(method);
    return check_stack_limits(t, frame_record(body, args)) ? body : NULL;
}

Slot call_without_bytecode(Thread *t, Method *method, Slot *args) {
    if (UNLIKELY(method->kind != METHOD_NATIVE && method->kind != METHOD_DOWNCALL)) {
        Method *real = link_method_behind(t, method);
        if (real) return interpreter_call(t, real, args);
        link_throw_unselectable(t, method, method_is_static(method) ? NULL : object_class(ref_decode(args[0].ref)));
        return (Slot){0};
    }
    if (UNLIKELY(!stacks_have_room(t, method, args))) return (Slot){0};
    Frame *frame = native_frame_push(t, method, args);
    if (UNLIKELY(method->access & ACC_SYNCHRONIZED)) frame_lock(t, frame, method);
    NOTIFY_WATCHER(t, NATIVE_ENTRY);
    Builtin *builtin = LOAD_ACQUIRE(method->is_builtin) && !awaits_stub(t, method) ? (Builtin *)method->native : NULL;
    GC_SAFE("The notice keeps it up to date.")
    Slot result = builtin                           ? builtin(t, args)
                  : method->kind == METHOD_DOWNCALL ? hooks.call_downcall(t, method, args)
                                                    : hooks.call_native(t, method, args);
    NOTIFY_WATCHER(t, NATIVE_EXIT, .result = &result);
    if (UNLIKELY(frame->lock) && !frame_unlock(t, frame)) result = (Slot){0};
    t->frame = frame->caller;
    return result;
}

MAY_THROW static NOINLINE bool initialize_jump_target(Thread *t, Method *jump, Slot *args, Class *type) {
    Frame *frame = native_frame_push(t, jump, args);
    bool is_ready = class_initialize(t, type);
    t->frame = frame->caller;
    return is_ready;
}

MAY_THROW static Method *jump_target(Thread *t, Method *jump, Slot *args) {
    bool has_receiver = jump->kind != METHOD_LINK_TO_STATIC && jump->kind != METHOD_LINK_TO_NATIVE;
    Object *member = ref_decode(args[jump->kind == METHOD_INVOKE_BASIC ? 0 : jump->argument_slots - 1].ref);
    if (UNLIKELY(!member || (has_receiver && !args[0].ref))) {
        throw_null_pointer(t);
        return NULL;
    }
    if (jump->kind == METHOD_INVOKE_BASIC) return method_handle_entry(member);
    if (jump->kind == METHOD_LINK_TO_NATIVE)
        return meta_pointer(LOAD_ACQUIRE(FIELD(member, MetaRef, downcall_offset))) ?: hooks.link_downcall(member);

    Method *target = member_name_method(member);
    if (!has_receiver && UNLIKELY(!class_is_initialized(target->holder)))
        TRY(initialize_jump_target(t, jump, args, target->holder));
    if (!has_receiver || jump->kind == METHOD_LINK_TO_SPECIAL) return target;

    const Class *receiver = object_class(ref_decode(args[0].ref));
    Method *selected = method_select(target, receiver);
    if (UNLIKELY(!selected)) link_throw_not_implemented(t, receiver, target->holder);
    return selected;
}

Method *follow_jumps(Thread *t, Method *jump, Slot *args) {
    Method *method = jump;
    while (method->kind >= METHOD_INVOKE_BASIC) method = TRY(jump_target(t, method, args));
    return method;
}

Slot interpreter_call(Thread *t, Method *method, Slot *args) {
    if (method->kind == METHOD_NATIVE) return call_without_bytecode(t, method, args);
    if (method->kind != METHOD_BYTECODE) {
        method = follow_jumps(t, method, args);
        if (!method) return (Slot){0};
        if (method->kind != METHOD_BYTECODE) return call_without_bytecode(t, method, args);
    }
    MethodBody *body = LOAD_ACQUIRE(method->body);
    if (UNLIKELY(!body || !stacks_are_granted(t, frame_record(body, args)))) {
        body = prepare_call(t, method, args);
        if (!body) return (Slot){0};
    }
    if (LOAD_ACQUIRE(body->compiled) && LIKELY(!thread_must_interpret(t))) return compiled_call(t, method, args);

    Frame *frame = frame_push(t, t->frame, body, args);
    frame->returns_to_c = true;
    body->calls_left--;
    return frame_enter(t, frame) ? interpreter_resume(t) : compiled_call(t, method, args);
}

bool interpreter_invoke(Thread *t, Method *method, const Slot *args, Slot *result) {
    Slot *copy = thread_free_slots(t);
    for (int i = 0; i < method->argument_slots; i++) copy[i] = args[i];
    t->vm_calls++;
    *result = interpreter_call(t, method, copy);
    t->vm_calls--;
    return !exception_is_pending(t);
}

Frame *interpreter_push_frame(Thread *t, MethodBody *body, int bci, Slot *locals) {
    Frame *frame = frame_push(t, t->frame, body, locals);
    frame->pc += bci;
    frame->has_begun = true;
    frame->top = frame->operands;
    return frame;
}
