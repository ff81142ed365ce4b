/* The natives of Throwable, StackTraceElement and NullPointerException. */
#include "heap/barrier.h"
#include "jdk/builtins.h"
#include "jdk/jni/support.h"
#include "runtime/backtrace.h"
#include "runtime/exceptions.h"
#include "runtime/out_of_memory.h"
#include "runtime/strings.h"

VM_EXPORT void JVM_FillInStackTrace(JNIEnv *env, jobject throwable) {
    VM_ENTRY(env);
    out_of_memory_notice(t, jni_object(throwable));
    backtrace_fill_in(t, jni_object(throwable));
}

MAY_THROW static bool fill_elements(Thread *t, Handle elements, Handle backtrace, int32_t depth) {
    if (!handle_get(elements) || (depth && !handle_get(backtrace))) return throw_null_pointer(t);
    if (array_length(handle_get(elements)) != depth) return throw_new(t, "java/lang/IndexOutOfBoundsException", NULL);
    for (int32_t i = 0; i < depth; i++) {
        Object *element = array_load_ref(handle_get(elements), i);
        if (!element) return throw_null_pointer(t);
        TRY(stack_trace_element_fill(t, element, backtrace_frame(handle_get(backtrace), i)));
    }
    return true;
}

#define ELEMENT "java/lang/StackTraceElement"

BUILTIN_IN(ONLY_17, elements_of_throwable, ELEMENT, "initStackTraceElements",
           "([L" ELEMENT ";Ljava/lang/Throwable;)V") {
    const Object *throwable = argument_object(args, 1);
    if (!throwable) return slot_int(throw_null_pointer(t));
    HANDLE_SCOPE(t);
    Handle backtrace = handle_new(t, object_load_ref(throwable, offsets.Throwable_backtrace));
    return slot_int(
        fill_elements(t, argument_handle(args, 0), backtrace, FIELD(throwable, int32_t, offsets.Throwable_depth)));
}

BUILTIN_IN(FROM_21, elements_of_backtrace, ELEMENT, "initStackTraceElements", "([L" ELEMENT ";Ljava/lang/Object;I)V") {
    return slot_int(fill_elements(t, argument_handle(args, 0), argument_handle(args, 1), args[2].i));
}

VM_EXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv *env, jthrowable exception) {
    VM_ENTRY(env);
    STACK_ARENA(scratch);
    return jni_local(t, string_from_c(t, TRY(backtrace_null_pointer_message(&scratch, jni_object(exception)))));
}
