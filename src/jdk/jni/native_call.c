/* Calling a native method whose frame is on top of the side stack. */
#include "arch/calls.h"
#include "base/flags.h"
#include "classfile/descriptor.h"
#include "jdk/builtins.h"
#include "jdk/jni/checks.h"
#include "jdk/jni/locals.h"
#include "jdk/jni/native.h"
#include "jdk/jni/native_memory.h"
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

/* C leaves the bits above a narrow result undefined. */
static Slot result_slot(char type, CallResult result) {
    switch (type) {
    case 'L': return slot_object(jni_object((jobject)result.int_bits));
    case 'Z': return slot_int((uint8_t)result.int_bits != 0);
    case 'B': return slot_int((int8_t)result.int_bits);
    case 'C': return slot_int((uint16_t)result.int_bits);
    case 'S': return slot_int((int16_t)result.int_bits);
    case 'F':
    case 'D': return (Slot){.d = result.float_bits};
    default: return slot_long((int64_t)result.int_bits);
    }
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
    CallResult raw = arch_call(function, arguments, t, method);
    return_from_native(t);
    native_memory_after_call(method, raw.int_bits);
    if (UNLIKELY(flags.CheckJNICalls)) check_fault_handlers(t);

    Slot result = exception_is_pending(t) ? NO_RESULT : result_slot(method->result_type, raw);
    local_frame_leave(t, &frame);
    return result;
}

Slot native_call(Thread *t, Method *method, Slot *args) {
    void *function = LOAD_ACQUIRE(method->native);
    if (UNLIKELY(!function)) {
        function = native_bind(t, method);
        if (!function) return NO_RESULT;
    }
    return method->is_builtin ? ((Builtin *)function)(t, args) : call_jni_function(t, method, args, function);
}
