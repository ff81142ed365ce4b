/* JVMTI: the events of a thread's top frame. The interpreter calls jvmti_watch_step before each instruction of a
 * watched thread or method. A callback may enable other events, or have the frame end, so each test is made afresh. */
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "jdk/jvmti/agent_threads.h"
#include "jdk/jvmti/events.h"
#include "runtime/objects.h"

#include <string.h>

jvmtiFrameInfo jvmti_top_frame(const Thread *t) {
    StackWalk walk = stack_walk_begin(t);
    return stack_walk_next(&walk) ? jvmti_frame_info(&walk) : (jvmtiFrameInfo){0};
}

static Opcode next_opcode(const Frame *frame) { return frame->body->bytecode->bytes[frame_bci(frame)]; }

/* Entries and exits. */

MAY_GC static void post_entry(Thread *t) {
    jmethodID method = jvmti_top_frame(t).method;
    DELIVER (d, t, JVMTI_EVENT_METHOD_ENTRY) CALL_AGENT(d, MethodEntry, d.thread, method);
}

jvalue jvmti_value(char type, Slot slot, jobject reference) {
    if (type == 'L') return (jvalue){.l = reference};
    return (jvalue){.j = type == 'V' ? 0 : type_slots(type) == 2 ? slot.l : (uint32_t)slot.i};
}

MAY_GC static void post_frame_pops(Thread *t, jmethodID method, bool is_by_exception) {
    int height = stack_height(stack_walk_begin(t));
    bool has_posted = false;
    FOR_EACH_ENVIRONMENT (environment) {
        if (!jvmti_take_frame_pop(t, environment, height)) continue;
        DELIVER (d, t, JVMTI_EVENT_FRAME_POP, environment) CALL_AGENT(d, FramePop, d.thread, method, is_by_exception);
        jvmti_take_frame_pop(t, environment, height);
        has_posted = true;
    }
    if (has_posted) jvmti_refresh(t);
}

void jvmti_post_exit(Thread *t, Slot *result) {
    if (!(t->watch & (WATCH_CALLS | WATCH_RETURNS))) return;
    HANDLE_SCOPE(t);
    jmethodID method = jvmti_top_frame(t).method;
    char type = result ? jni_method(method)->result_type : 'V';
    GC_SAFE("A reference is taken from the handle.") Slot primitive = result ? *result : slot_int(0);
    Handle object = handle_new(t, type == 'L' ? ref_decode(result->ref) : NULL);
    DELIVER (d, t, JVMTI_EVENT_METHOD_EXIT, .objects = {object})
        CALL_AGENT(d, MethodExit, d.thread, method, !result, jvmti_value(type, primitive, d.locals[0]));
    if (t->watch & WATCH_RETURNS && !jvmti_early_exit_is_due(t)) post_frame_pops(t, method, !result);
    if (type == 'L') *result = slot_object(handle_get(object));
}

MAY_GC static void post_return(Thread *t) {
    const Frame *frame = t->frame;
    char type = frame->body->method->result_type;
    Slot result = type == 'V' ? slot_int(0) : frame->top[-type_slots(type)];
    jvmti_post_exit(t, &result);
}

/* Exceptions. */

/* No class is loaded for this, so a catch type that is not resolved yet is known by its name. */
static bool catches(const MethodBody *body, const Handler *handler, const Class *thrown) {
    if (!handler->catch_type) return true;
    const Class *type = meta_pointer(LOAD_ACQUIRE(body->pool->resolved[handler->catch_type]));
    const Symbol *name = constant_text(&body->pool->file->constants, handler->catch_type);
    return type ? class_is_subtype(thrown, type) : jvmti_is_named(thrown, name->text, name->length);
}

static jvmtiFrameInfo find_catcher(const Thread *t, const Class *thrown) {
    for (StackWalk walk = stack_walk_begin(t); stack_walk_next(&walk);)
        for (int i = 0; walk.body && i < walk.body->bytecode->handler_count; i++) {
            const Handler *handler = &bytecode_handlers(walk.body->bytecode)[i];
            if (walk.bci >= handler->start && walk.bci < handler->end && catches(walk.body, handler, thrown))
                return (jvmtiFrameInfo){jvmti_frame_method(walk.method, walk.body), handler->target};
        }
    return (jvmtiFrameInfo){0};
}

/* Only the first frame that an exception reaches reports it. */
MAY_GC static void post_throw(Thread *t) {
    if (!(t->watch & WATCH_EXCEPTIONS)) return;
    Object *exception = ref_decode(t->exception);
    uint32_t hash = (uint32_t)object_identity_hash(t, exception);
    if (hash == t->thrown_hash) return;
    t->thrown_hash = hash;
    if (!jvmti_is_enabled(ON(EXCEPTION))) return;
    jvmtiFrameInfo place = jvmti_top_frame(t), catcher = find_catcher(t, object_class(exception));
    DELIVER (d, t, JVMTI_EVENT_EXCEPTION, .objects = {handle_new(t, exception)})
        CALL_AGENT(d, Exception, d.thread, place.method, place.location, d.locals[0], catcher.method, catcher.location);
}

MAY_GC static void post_catch(Thread *t) {
    t->thrown_hash = 0;
    const Frame *frame = t->frame;
    if (!(t->watch & WATCH_EXCEPTIONS) || frame->top == frame->operands) return;
    jvmtiFrameInfo place = jvmti_top_frame(t);
    DELIVER (d, t, JVMTI_EVENT_EXCEPTION_CATCH, .objects = {handle_new(t, ref_decode(frame->operands[0].ref))})
        CALL_AGENT(d, ExceptionCatch, d.thread, place.method, place.location, d.locals[0]);
}

/* The natives that begin and end the switches of virtual threads would have an entry or an exit, but not both. */
static bool shows_native_frame(const Thread *t) {
    const Method *method = t->frame->native;
    StackWalk walk = stack_walk_begin(t);
    if (!stack_walk_next(&walk) || walk.frame != t->frame) return false;
    return method->holder->loader != boot_loader ||
           strncmp(method->name->text, "notifyJvmti", strlen("notifyJvmti")) != 0;
}

MAY_GC static void post_native_exit(Thread *t, Slot *result) {
    if (exception_is_pending(t)) post_throw(t);
    jvmti_post_exit(t, exception_is_pending(t) ? NULL : result);
}

void jvmti_notify_of_frame(Thread *t, const Notice *notice) {
    switch (notice->kind) {
    case NOTICE_NATIVE_ENTRY:
        if (t->watch & WATCH_CALLS && shows_native_frame(t)) post_entry(t);
        return;
    case NOTICE_NATIVE_EXIT:
        if ((t->watch & WATCH_CALLS || exception_is_pending(t)) && shows_native_frame(t))
            post_native_exit(t, notice->result);
        return;
    case NOTICE_CAUGHT: return post_catch(t);
    case NOTICE_THROWING: post_throw(t); break;
    case NOTICE_UNWINDING: jvmti_post_exit(t, NULL); break;
    default: UNREACHABLE();
    }
    /* A compiled frame that is to end early is deoptimized, and the notice is then given again. */
    if (t->frame->kind == FRAME_COMPILED || !jvmti_early_exit_is_due(t)) return;
    exception_take(t);
    t->thrown_hash = 0;
}

/* Instructions. */

static bool goes_on(const Thread *t) {
    return !t->stop_exception && !exception_is_pending(t) && !jvmti_early_exit_is_due(t);
}

MAY_GC static void post_step(Thread *t) {
    jvmtiFrameInfo place = jvmti_top_frame(t);
    DELIVER (d, t, JVMTI_EVENT_SINGLE_STEP) CALL_AGENT(d, SingleStep, d.thread, place.method, place.location);
}

bool jvmti_watch_step(Thread *t, Slot *result) {
    Frame *frame = t->frame;
    bool is_entry = !frame->has_begun && frame_bci(frame) == 0;
    frame->has_begun = true;
    if (t->is_switching) return false;
    if (jvmti_exit_early(t, result)) return true;
    if (is_entry && t->watch & WATCH_CALLS) post_entry(t);
    if (t->watch & WATCH_STEPS && !t->hides_steps && goes_on(t)) post_step(t);
    if (frame->body->method->has_breakpoints && goes_on(t)) jvmti_post_breakpoint(t);
    Opcode opcode = next_opcode(frame);
    if (opcode >= OP_getstatic && opcode <= OP_putfield && LOAD_RECHECKED_BY(jvmti_lock, jvmti_watched_fields) &&
        goes_on(t))
        jvmti_post_field_instruction(t);
    if (opcode >= OP_ireturn && opcode <= OP_return && goes_on(t)) post_return(t);
    if (t->stop_exception) safepoint_poll_in_java(t);
    return !exception_is_pending(t) && jvmti_exit_early(t, result);
}
