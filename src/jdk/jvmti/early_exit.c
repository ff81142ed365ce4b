/* JVMTI: PopFrame and ForceEarlyReturn.
 *
 * A request waits until its thread runs again. That thread is then watched step by step, so all its frames are
 * interpreted, and the frame returns at its next instruction. A popped frame returns a dummy. At the caller's next
 * step its arguments are put back on the operand stack, and the caller is set to the invoke instruction again. */
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "heap/roots.h"
#include "interp/arithmetic.h"
#include "jdk/jvmti/agent_threads.h"
#include "jdk/jvmti/events.h"
#include "runtime/monitor.h"

typedef struct {
    GC_SAFE("It is a primitive.") Slot primitive;
    Ref *reference; /* A root slot, or NULL for a primitive. */
} Kept;

typedef struct EarlyExit {
    int height;
    uint32_t vm_calls; /* An agent may have the thread run other methods first, on top of the frame. */
    bool pops, has_left;
    int invoke_bci;     /* Of a popped frame's caller. */
    VECTOR(Kept) slots; /* The result, or the arguments. */
} EarlyExit;

uint32_t jvmti_early_exit_count;

static void keep(EarlyExit *exit, Slot value, bool is_reference) {
    VECTOR_PUSH(&exit->slots, ((Kept){value, is_reference ? root_add(&permanent_roots, ref_decode(value.ref)) : NULL}));
}

static Slot kept_value(Kept kept) { return kept.reference ? slot_object(root_get(kept.reference)) : kept.primitive; }

void jvmti_drop_early_exit(AgentThread *thread) {
    EarlyExit *exit = thread->exit;
    if (!exit) return;
    for (uint32_t i = 0; i < exit->slots.count; i++)
        if (exit->slots.items[i].reference) root_remove(&permanent_roots, exit->slots.items[i].reference);
    VECTOR_FREE(&exit->slots);
    os_free(exit);
    thread->exit = NULL;
    STORE_ORDERED_BY(jvmti_lock, jvmti_early_exit_count, jvmti_early_exit_count - 1);
}

/* The thread's own side. Agents change its request only while it is stopped. */

static EarlyExit *due_exit(const Thread *t) {
    TRY(LOAD_RECHECKED_BY(jvmti_lock, jvmti_early_exit_count));
    LOCK_SCOPE(&jvmti_lock);
    EarlyExit *exit = TRY(TRY(agent_thread_running_on(t))->exit);
    return t->vm_calls <= exit->vm_calls ? exit : NULL;
}

bool jvmti_early_exit_is_due(const Thread *t) { return due_exit(t) != NULL; }

static void finish_request(Thread *t) {
    lock_acquire(&jvmti_lock);
    jvmti_drop_early_exit(agent_thread_running_on(t));
    jvmti_update_wants();
    lock_release(&jvmti_lock);
    jvmti_refresh(t);
}

/* The interpreter releases a synchronized method's own monitor. */
static void leave_synchronized_blocks(Thread *t, const Frame *frame) {
    const Bytecode *code = frame->body->bytecode;
    int bci = frame_bci(frame);
    for (const Handler *handler = bytecode_handlers(code); handler < bytecode_handlers(code) + code->handler_count;
         handler++) {
        int local =
            bci >= handler->start && bci < handler->end ? handler_as_unlock(code, handler).lock_local : NO_LOCAL;
        if (local != NO_LOCAL && jvmti_local_is_reference(frame->body, bci, local) && frame->locals[local].ref)
            monitor_exit(t, ref_decode(frame->locals[local].ref));
    }
}

/* The method may have stored another kind of value in a parameter's slot. */
static void keep_arguments(EarlyExit *exit, const Frame *frame) {
    const Method *method = frame->body->method;
    const char *parameter = method->descriptor->text + 1;
    for (int slot = 0; slot < method->argument_slots;) {
        bool is_receiver = slot == 0 && !method_is_static(method);
        char type = is_receiver ? 'L' : descriptor_type(parameter);
        bool is_intact = jvmti_local_is_reference(frame->body, frame_bci(frame), slot) == (type == 'L');
        for (int end = slot + type_slots(type); slot < end; slot++)
            keep(exit, is_intact ? frame->locals[slot] : slot_long(0), type == 'L');
        if (!is_receiver) parameter = descriptor_next(parameter);
    }
}

/* The last argument of a linkTo jump never reaches the method. The JDK's code has loaded it from a local. */
static Slot member_name_before(const Frame *frame, int invoke_bci) {
    int local = 0;
    for (int bci = 0; bci < invoke_bci;) {
        Instruction instruction = instruction_decode(frame->body->bytecode, bci);
        if (instruction.opcode == OP_aload) local = instruction.index;
        bci = instruction.next;
    }
    return jvmti_local_is_reference(frame->body, invoke_bci, local) ? frame->locals[local] : slot_long(0);
}

static void return_to_invoke(Frame *frame, const EarlyExit *exit) {
    MethodBody *body = frame->body;
    const CallSite *site = method_body_site(body, exit->invoke_bci);
    uint32_t count =
        ((const Method *)meta_pointer(site->target))->argument_slots - (site->kind == SITE_ADAPTER && site->appendix);
    uint64_t bits[(body->max_locals + body->bytecode->max_stack) / 64u + 1];
    frame->pc = &body->quick[exit->invoke_bci];
    frame->top = frame->operands + frame_maps_at(method_body_frame_maps(body), exit->invoke_bci, bits).stack_depth;
    Slot *arguments = frame->top - count;
    for (uint32_t i = 0; i < count; i++)
        arguments[i] =
            i < exit->slots.count ? kept_value(exit->slots.items[i]) : member_name_before(frame, exit->invoke_bci);
}

static bool abandon_frame(Thread *t, int height, Slot *result) {
    FOR_EACH_ENVIRONMENT (environment) jvmti_take_frame_pop(t, environment, height);
    leave_synchronized_blocks(t, t->frame);
    *result = slot_long(0);
    return true;
}

bool jvmti_exit_early(Thread *t, Slot *result) {
    EarlyExit *exit = TRY(due_exit(t));
    int height = stack_height(stack_walk_begin(t));
    if (height > exit->height) return abandon_frame(t, height, result); /* It was stopped in the middle of a call. */
    if (height < exit->height) {
        if (exit->has_left && height == exit->height - 1) return_to_invoke(t->frame, exit);
        finish_request(t);
        return false;
    }
    if (exit->pops) {
        keep_arguments(exit, t->frame);
        exit->has_left = true;
        return abandon_frame(t, height, result);
    }
    *result = kept_value(exit->slots.items[0]);
    finish_request(t);
    jvmti_post_exit(t, result);
    if (jvmti_exit_early(t, result)) return true;
    leave_synchronized_blocks(t, t->frame);
    return true;
}

/* Requests. */

/* A method whose monitors may not pair up cannot be left in the middle. */
static jvmtiError find_top_frame(const Target *target, StackWalk *walk) {
    JVMTI_TRY(target_require_still(target));
    JVMTI_TRY(target_find_frame(target, 0, walk));
    const Thread *carrier = target->context.carrier;
    JVMTI_REQUIRE(carrier && carrier->current == ref_encode(target->object) && !carrier->is_switching, OPAQUE_FRAME);
    JVMTI_REQUIRE(walk->body && !walk->body->has_unpaired_monitors, OPAQUE_FRAME);
    return JVMTI_ERROR_NONE;
}

/* NULL if the thread has a request already. The caller refreshes it. */
static EarlyExit *add_request(const Target *target, const StackWalk *top) {
    LOCK_SCOPE(&jvmti_lock);
    AgentThread *thread = agent_thread_make(target->object);
    if (thread->exit) return NULL;
    thread->exit = os_allocate(sizeof(EarlyExit));
    *thread->exit = (EarlyExit){.height = stack_height(*top) + 1, .vm_calls = target->context.carrier->vm_calls};
    STORE_ORDERED_BY(jvmti_lock, jvmti_early_exit_count, jvmti_early_exit_count + 1);
    jvmti_update_wants();
    return thread->exit;
}

/* False if the VM has called the method on the caller's behalf, to load or initialize a class. */
static bool has_invoked(const StackWalk *caller, const Method *callee) {
    TRY(opcode_info[caller->body->bytecode->bytes[caller->bci]].effects & INVOKES);
    const CallSite *site = method_body_site(caller->body, caller->bci);
    TRY(LOAD_ACQUIRE(site->kind) != SITE_UNLINKED);
    const Method *target = meta_pointer(site->target);
    if (target->kind >= METHOD_INVOKE_BASIC) return callee->name != SYMBOL("<clinit>");
    return target->name == callee->name && target->descriptor == callee->descriptor;
}

MAY_GC static jvmtiError pop_frame(jvmtiEnv *env, jthread thread) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_pop_frame);
    JVMTI_REQUIRE(thread, INVALID_THREAD);
    TARGET_SCOPE(target, t, thread);
    StackWalk top;
    JVMTI_TRY(find_top_frame(&target, &top));
    StackWalk caller = top;
    JVMTI_REQUIRE(stack_walk_next(&caller), NO_MORE_FRAMES);
    JVMTI_REQUIRE(caller.body && has_invoked(&caller, top.method), OPAQUE_FRAME);
    EarlyExit *exit = add_request(&target, &top);
    JVMTI_REQUIRE(exit, OPAQUE_FRAME);
    exit->pops = true;
    exit->invoke_bci = caller.bci;
    target_refresh(&target);
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError force_return(jvmtiEnv *env, jthread thread, char given_type, jvalue given) {
    JVMTI_ENTRY(env);
    JVMTI_NEEDS(env, can_force_early_return);
    TARGET_SCOPE(target, t, thread);
    StackWalk top;
    JVMTI_TRY(find_top_frame(&target, &top));
    char type = top.method->result_type;
    bool is_narrow = type == 'Z' || type == 'B' || type == 'C' || type == 'S';
    JVMTI_REQUIRE(given_type == (is_narrow ? 'I' : type), TYPE_MISMATCH);
    const Object *object = type == 'L' ? jni_object(given.l) : NULL;
    JVMTI_REQUIRE(jvmti_fits_descriptor(object, descriptor_result(top.method->descriptor->text)), TYPE_MISMATCH);
    EarlyExit *exit = add_request(&target, &top);
    JVMTI_REQUIRE(exit, INTERNAL);
    Slot value = type == 'L'   ? slot_object(object)
                 : type == 'Z' ? slot_int(given.i & 1)
                 : is_narrow   ? slot_int(narrow_int(type, given.i))
                               : slot_long(given.j);
    keep(exit, value, type == 'L');
    target_refresh(&target);
    return JVMTI_ERROR_NONE;
}

#define RETURN_FUNCTION(name, Type, letter, member)                                     \
    MAY_GC static jvmtiError return_##name(jvmtiEnv *env, jthread thread, Type value) { \
        jvalue given = {.j = 0};                                                        \
        given.member = value;                                                           \
        return force_return(env, thread, letter, given);                                \
    }
RETURN_FUNCTION(object, jobject, 'L', l)
RETURN_FUNCTION(int, jint, 'I', i)
RETURN_FUNCTION(long, jlong, 'J', j)
RETURN_FUNCTION(float, jfloat, 'F', f)
RETURN_FUNCTION(double, jdouble, 'D', d)

MAY_GC static jvmtiError return_void(jvmtiEnv *env, jthread thread) {
    return force_return(env, thread, 'V', (jvalue){.j = 0});
}

void jvmti_add_early_exit_functions(jvmtiInterface_1 *functions) {
    functions->PopFrame = pop_frame;
    functions->ForceEarlyReturnObject = return_object;
    functions->ForceEarlyReturnInt = return_int;
    functions->ForceEarlyReturnLong = return_long;
    functions->ForceEarlyReturnFloat = return_float;
    functions->ForceEarlyReturnDouble = return_double;
    functions->ForceEarlyReturnVoid = return_void;
}
