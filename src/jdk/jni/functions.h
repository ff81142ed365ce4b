/* The functions of the JNI table (jdk/jni/table.c), each with the name and the type of its entry there. */
#pragma once

#include "jdk/jni/locals.h"
#include "runtime/exceptions.h"

/*    name     C type    letter  member of Slot */
#define JNI_PRIMITIVES(X)        \
    X(Boolean, jboolean, 'Z', i) \
    X(Byte, jbyte, 'B', i)       \
    X(Char, jchar, 'C', i)       \
    X(Short, jshort, 'S', i)     \
    X(Int, jint, 'I', i)         \
    X(Long, jlong, 'J', l)       \
    X(Float, jfloat, 'F', f)     \
    X(Double, jdouble, 'D', d)

#define JNI_VARIADIC_FAMILY(X, name) X(name) X(name##V) X(name##A)
#define JNI_CALL_FAMILY(X, Type)                         \
    JNI_VARIADIC_FAMILY(X, Call##Type##Method)           \
    JNI_VARIADIC_FAMILY(X, CallNonvirtual##Type##Method) \
    JNI_VARIADIC_FAMILY(X, CallStatic##Type##Method)
#define JNI_VALUE_FAMILY(X, Type) \
    JNI_CALL_FAMILY(X, Type)      \
    X(Get##Type##Field) X(Set##Type##Field) X(GetStatic##Type##Field) X(SetStatic##Type##Field)
#define JNI_PRIMITIVE_FAMILY(X, Type) \
    JNI_VALUE_FAMILY(X, Type)         \
    X(New##Type##Array)               \
    X(Get##Type##ArrayElements) X(Release##Type##ArrayElements) X(Get##Type##ArrayRegion) X(Set##Type##ArrayRegion)

/* clang-format off */
#define JNI_FUNCTIONS(X)                                                                                         \
    /* jdk/jni/classes.c */                                                                                          \
    X(GetVersion) X(GetJavaVM) X(DefineClass) X(FindClass) X(GetSuperclass) X(IsAssignableFrom) X(GetModule)     \
    X(GetObjectClass) X(IsInstanceOf) X(GetMethodID) X(GetStaticMethodID) X(GetFieldID) X(GetStaticFieldID)      \
    X(FromReflectedMethod) X(FromReflectedField) X(ToReflectedMethod) X(ToReflectedField)                        \
    X(RegisterNatives) X(UnregisterNatives)                                                                      \
    /* jdk/jni/references.c */                                                                                       \
    X(PushLocalFrame) X(PopLocalFrame) X(EnsureLocalCapacity) X(NewLocalRef) X(DeleteLocalRef) X(NewGlobalRef)   \
    X(DeleteGlobalRef) X(NewWeakGlobalRef) X(DeleteWeakGlobalRef) X(IsSameObject) X(GetObjectRefType)            \
    /* jdk/jni/exceptions.c */                                                                                       \
    X(Throw) X(ThrowNew) X(ExceptionOccurred) X(ExceptionCheck) X(ExceptionDescribe) X(ExceptionClear)           \
    X(FatalError)                                                                                                \
    /* jdk/jni/objects.c, and for each type jdk/jni/arrays.c too */                                                      \
    X(AllocObject) JNI_VARIADIC_FAMILY(X, NewObject) X(MonitorEnter) X(MonitorExit)                              \
    JNI_CALL_FAMILY(X, Void) JNI_VALUE_FAMILY(X, Object)                                                         \
    JNI_PRIMITIVE_FAMILY(X, Boolean) JNI_PRIMITIVE_FAMILY(X, Byte) JNI_PRIMITIVE_FAMILY(X, Char)                 \
    JNI_PRIMITIVE_FAMILY(X, Short) JNI_PRIMITIVE_FAMILY(X, Int) JNI_PRIMITIVE_FAMILY(X, Long)                    \
    JNI_PRIMITIVE_FAMILY(X, Float) JNI_PRIMITIVE_FAMILY(X, Double)                                               \
    /* jdk/jni/arrays.c */                                                                                           \
    X(GetArrayLength) X(NewObjectArray) X(GetObjectArrayElement) X(SetObjectArrayElement)                        \
    X(GetPrimitiveArrayCritical) X(ReleasePrimitiveArrayCritical)                                                \
    X(NewDirectByteBuffer) X(GetDirectBufferAddress) X(GetDirectBufferCapacity)                                  \
    /* jdk/jni/strings.c */                                                                                          \
    X(NewString) X(GetStringLength) X(GetStringChars) X(ReleaseStringChars) X(GetStringRegion)                   \
    X(NewStringUTF) X(GetStringUTFLength) X(GetStringUTFChars) X(ReleaseStringUTFChars) X(GetStringUTFRegion)    \
    X(GetStringCritical) X(ReleaseStringCritical)
/* clang-format on */

#define AS_PROTOTYPE(name) MAY_GC __attribute__((visibility("hidden"))) __typeof__(*jni_functions.name) jni_##name;
JNI_FUNCTIONS(AS_PROTOTYPE)
#undef AS_PROTOTYPE

/* The jni.h of an older JDK lacks these. */
MAY_GC jboolean jni_IsVirtualThread(JNIEnv *env, jobject object);
MAY_GC jlong jni_GetStringUTFLengthAsLong(JNIEnv *env, jstring reference);
MAY_GC jlong jni_checked_utf_length(JNIEnv *env, jstring string);

/* The arguments of a call, in one of JNI's two forms. */
typedef struct {
    va_list *list;
    const jvalue *array;
} Values;

/* The next one, whose type has this letter. */
static inline jvalue values_take(Values *values, char type) {
    if (!values->list) return *values->array++;
    switch (type) {
    case 'L': return (jvalue){.l = va_arg(*values->list, jobject)};
    case 'J': return (jvalue){.j = va_arg(*values->list, jlong)};
    case 'F': return (jvalue){.f = (jfloat)va_arg(*values->list, jdouble)};
    case 'D': return (jvalue){.d = va_arg(*values->list, jdouble)};
    default: return (jvalue){.i = va_arg(*values->list, jint)}; /* The narrower members are its low bytes. */
    }
}

typedef struct {
    Thread *thread;
    jobject exception;
} SetAside;

static inline SetAside exception_set_aside(Thread *t) { return (SetAside){t, local_new(t, exception_take(t))}; }

static inline void exception_put_back(const SetAside *aside) {
    if (LIKELY(!aside->exception)) return;
    if (!exception_is_pending(aside->thread)) throw_object(aside->thread, jni_object(aside->exception));
    local_delete(aside->thread, (Ref *)aside->exception);
}

/* VM_ENTRY for a JNI function that may run Java code. JNI forbids calling it while an exception is pending, but
 * libraries do, since it works on HotSpot: that exception is pending again afterwards, unless another is thrown. */
#define JAVA_ENTRY(env) \
    VM_ENTRY(env);      \
    __attribute__((cleanup(exception_put_back))) UNUSED const SetAside set_aside_ = exception_set_aside(t)

/* Checks and initializes a class that JNI or Unsafe is to instantiate, and makes a blank instance. */
MAY_THROW Object *jni_allocate_instance(Thread *t, Class *type);
MAY_THROW Object *jni_direct_buffer(Thread *t, void *address, int32_t capacity);
