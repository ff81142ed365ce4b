/* The natives of Throwable, StackTraceElement and NullPointerException. */
#include "heap/barrier.h"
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

MAY_THROW static bool fill_elements(Thread *t, jobjectArray elements, jobject throwable) {
    if (!elements || !throwable) return throw_null_pointer(t);
    int32_t depth = FIELD(jni_object(throwable), int32_t, offsets.Throwable_depth);
    if (array_length(jni_object(elements)) != depth) return throw_new(t, "java/lang/IndexOutOfBoundsException", NULL);
    for (int32_t i = 0; i < depth; i++) {
        Object *element = array_load_ref(jni_object(elements), i);
        if (!element) return throw_null_pointer(t);
        TRY(stack_trace_element_fill(t, element, backtrace_entry(jni_object(throwable), i)));
    }
    return true;
}

VM_EXPORT void JVM_InitStackTraceElementArray(JNIEnv *env, jobjectArray elements, jobject throwable) {
    VM_ENTRY(env);
    UNUSED bool filled = fill_elements(t, elements, throwable); /* A failure stays pending. */
}

VM_EXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv *env, jthrowable exception) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    return jni_local(t, string_from_c(t, TRY(backtrace_null_pointer_message(&scratch, jni_object(exception)))));
}
