/* JNI: exceptions. */
#include "runtime/exceptions.h"
#include "jdk/jni/functions.h"
#include "runtime/calls.h"
#include "runtime/objects.h"
#include "runtime/strings.h"

#include "base/console.h"

#include <stdio.h>

jint jni_Throw(JNIEnv *env, jthrowable exception) {
    VM_ENTRY(env);
    if (!jni_object(exception)) return JNI_ERR;
    throw_object(t, jni_object(exception));
    return JNI_OK;
}

static MAY_THROW Object *new_exception(Thread *t, Class *type, const char *message) {
    HANDLE_SCOPE(t);
    const Symbol *descriptor = message ? SYMBOL("(Ljava/lang/String;)V") : SYMBOL("()V");
    Method *constructor = class_declared_method(type, SYMBOL("<init>"), descriptor);
    if (!constructor) {
        SCRATCH_ARENA(scratch);
        throw_new(t, "java/lang/NoSuchMethodError", "%s: method 'void <init>(%s)' not found",
                  class_external_name(&scratch, type), message ? "java.lang.String" : "");
        return NULL;
    }
    Handle exception = handle_new(t, TRY(jni_allocate_instance(t, type)));
    const Object *text = message ? TRY(string_from_c(t, message)) : NULL;
    TRY(call_method(t, constructor, ARGS(slot_object(handle_get(exception)), slot_object(text)), NULL));
    return handle_get(exception);
}

jint jni_ThrowNew(JNIEnv *env, jclass class, const char *message) {
    VM_ENTRY(env);
    exception_take(t);
    const Object *exception = new_exception(t, jni_class(class), message);
    if (!exception) return JNI_ERR;
    throw_object(t, exception);
    return JNI_OK;
}

jthrowable jni_ExceptionOccurred(JNIEnv *env) {
    VM_ENTRY(env);
    return local_new(t, ref_decode(t->exception));
}

/* A collection may move the exception meanwhile, but cannot change whether there is one. */
jboolean jni_ExceptionCheck(JNIEnv *env) { return LOAD_WHOLE(jni_thread(env)->exception) != 0; }

void jni_ExceptionClear(JNIEnv *env) {
    VM_ENTRY(env);
    exception_take(t);
}

void jni_ExceptionDescribe(JNIEnv *env) {
    VM_ENTRY(env);
    const Object *exception = exception_take(t);
    if (!exception) return;
    SCRATCH_ARENA(scratch);
    const Object *name = t->object ? object_load_ref(ref_decode(t->object), offsets.Thread_name) : NULL;
    if (name) fprintf(console_errors(), "Exception in thread \"%s\" ", string_to_utf8(&scratch, name));
    if (call_bound_virtual(t, known.Throwable, Throwable_printStackTrace, ARGS(slot_object(exception)), NULL)) return;
    fprintf(console_errors(), ". Uncaught exception of type %s.\n",
            class_external_name(&scratch, object_class(exception_take(t))));
}

void jni_FatalError(JNIEnv *env, const char *message) {
    VM_ENTRY(env);
    fatal("FATAL ERROR in native method: %s", message);
}
