/* Calling a native method whose frame is on top of the side stack. */
#include "arch/calls.h"
#include "base/flags.h"
#include "classfile/descriptor.h"
#include "jdk/builtins.h"
#include "jdk/foreign/call_shape.h"
#include "jdk/jni/checks.h"
#include "jdk/jni/jdk_demands.h"
#include "jdk/jni/locals.h"
#include "jdk/jni/native.h"
#include "jdk/jni/native_memory.h"
#include "jit/backend/convention.h"
#include "runtime/exceptions.h"

static void add_reference(Arguments *arguments, Slot *slot) {
    arguments_add_int(arguments, slot->ref ? (uintptr_t)&slot->ref : 0);
}

static void add_parameters(Arguments *arguments, const char *descriptor, Slot *slot) {
    for (const char *p = descriptor + 1; *p != ')'; p = descriptor_next(p), slot++) {
        switch (descriptor_type(p)) {
        case 'L': add_reference(arguments, slot); break;
        case 'J': arguments_add_int(arguments, slot++->l); break;
        case 'D': arguments_add_float(arguments, slot++->l); break;
        case 'F': arguments_add_float(arguments, slot->l); break;
        default: arguments_add_int(arguments, (int64_t)slot->i); break;
        }
    }
}

static uint64_t result_bits(char type, CallResult result) {
    return type == 'F' || type == 'D' ? (uint64_t)(Slot){.d = result.float_bits}.l : result.int_bits;
}

/* JNI passes the arguments in their order, each in the next place that is free for its kind. */
static void add_in_order(CallShape *shape, ArgumentCounts *counts, MoveSource source, int slot) {
    Operand place = next_argument_place(counts, source == FROM_FLOAT);
    call_shape_add(shape, (Move){.source = source,
                                 .target = place.is_memory ? TO_STACK : TO_REGISTER,
                                 .slot = (uint16_t)slot,
                                 .place = place.is_memory ? place.displacement : place.base});
}

static const void *stub_of_shape(const CallShape *shape, const Method *method) {
    return call_shape_stub(call_shape_method(shape, method->descriptor->text, method_is_static(method)));
}

static const void *stub_for(const Method *method) {
    if (method->is_builtin)
        return stub_of_shape(&(CallShape){.is_builtin = true, .result_type = method->result_type}, method);
    CallShape shape = {.is_jni = true,
                       .may_allocate = native_may_allocate(method),
                       .may_copy = jdk_may_demand(method),
                       .result_type = method->result_type};
    Move moves[MOST_MOVES];
    shape.moves = moves;
    ArgumentCounts counts = {0};
    add_in_order(&shape, &counts, FROM_ENV, 0);
    add_in_order(&shape, &counts, method_is_static(method) ? FROM_CLASS : FROM_REFERENCE, 0);
    int slot = !method_is_static(method);
    for (const char *p = method->descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
        add_in_order(&shape, &counts, move_source_of(descriptor_type(p)), slot);
        slot += type_slots(*p);
    }
    return stub_of_shape(&shape, method);
}

/* A method that needs more than a stub does keeps coming here, and the changed entry says that this is settled. */
static NOINLINE void choose_entry(Method *method) {
    bool suits_stub = (method->is_builtin || !flags.CheckJNICalls) && !(method->access & ACC_SYNCHRONIZED);
    STORE_RELEASE(method->entry, suits_stub ? stub_for(method) : arch_interpreter_stub);
}

MAY_GC static NOINLINE Slot call_jni_function(Thread *t, Method *method, Slot *args, const void *function) {
    /* What lies below the limit is all the stack that native code can count on. */
    if (UNLIKELY((uintptr_t)__builtin_frame_address(0) < t->stack_limit)) return slot_int(throw_stack_overflow(t));
    PROMISE_SCOPE(copies);
    if (!native_memory_before_call(t, method, args, &copies)) return NO_RESULT;
    LocalFrame frame;
    local_frame_open(t, &frame, false);
    Arguments *arguments = ARGUMENTS_FOR(method->argument_slots + 2);
    arguments_add_int(arguments, (uintptr_t)jni_env(t));
    if (method_is_static(method))
        arguments_add_int(arguments, (uintptr_t)jni_local_class(t, method->holder));
    else
        add_reference(arguments, args++);
    add_parameters(arguments, method->descriptor->text, args);

    safe_region_enter_as(t, THREAD_NATIVE);
    CallResult raw = arch_call_c(function, arguments);
    return_from_native(t);
    native_memory_after_call(method, raw.int_bits);
    if (UNLIKELY(copies.bytes) && !exception_is_pending(t)) jdk_demand_met(method, raw.int_bits, &copies);
    if (UNLIKELY(flags.CheckJNICalls)) check_fault_handlers(t);

    char type = method->result_type;
    Slot result = exception_is_pending(t) ? NO_RESULT : slot_from_c(type, result_bits(type, raw));
    local_frame_leave(t, &frame);
    return result;
}

Slot native_call(Thread *t, Method *method, Slot *args) {
    void *function = LOAD_ACQUIRE(method->native);
    if (UNLIKELY(!function)) {
        function = native_bind(t, method);
        if (!function) return NO_RESULT;
    }
    if (UNLIKELY(awaits_stub(t, method))) choose_entry(method);
    return method->is_builtin ? ((Builtin *)function)(t, args) : call_jni_function(t, method, args, function);
}

Slot native_call_library(Thread *t, void **function, Slot *args) {
    Method *method = t->frame->native;
    if (UNLIKELY(!LOAD_ACQUIRE(*function))) {
        void *found = native_find_in_libraries(t, method);
        if (!found) return NO_RESULT;
        STORE_RELEASE(*function, found);
    }
    return call_jni_function(t, method, args, *function);
}
