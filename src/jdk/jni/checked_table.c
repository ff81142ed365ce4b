/* What a JNIEnv * leads to under -Xcheck:jni. Each function checks its arguments, and then calls the plain one. */
#include "jdk/jni/checks.h"

#include <string.h>

#define UNPACK(...) __VA_OPT__(, ) __VA_ARGS__

/* Declares `call`, whose last checks are made at the end of the block. */
#define BEGIN(name, traits) \
    __attribute__((cleanup(checked_call_end), unused)) const CheckedCall call = checked_call_begin(env, #name, traits)

#define AS_VM_CODE(...) \
    do {                \
        VM_ENTRY(env);  \
        __VA_ARGS__;    \
    } while (0)

/* The statements that check come last. */
#define CHECKED(Result, name, traits, parameters, arguments, ...)        \
    MAY_GC static Result checked_##name(JNIEnv *env UNPACK parameters) { \
        BEGIN(name, traits);                                             \
        AS_VM_CODE(__VA_ARGS__);                                         \
        return jni_##name(env UNPACK arguments);                         \
    }

/* The same for a function whose result later calls may pass back. */
#define ISSUING(Result, name, kind, parameters, arguments, ...)          \
    MAY_GC static Result checked_##name(JNIEnv *env UNPACK parameters) { \
        BEGIN(name, ORDINARY);                                           \
        AS_VM_CODE(__VA_ARGS__);                                         \
        return check_issue(jni_##name(env UNPACK arguments), kind);      \
    }

/* clang-format off */

/* Classes. */

CHECKED(jint, GetVersion, ORDINARY, (), ())
CHECKED(jint, GetJavaVM, ORDINARY, (JavaVM **vm), (vm), check_given(t, vm, "pointer"))
CHECKED(jclass, DefineClass, ORDINARY, (const char *name, jobject loader, const jbyte *bytes, jsize length),
        (name, loader, bytes, length), if (loader) check_instance(t, loader, "java/lang/ClassLoader"))
CHECKED(jclass, FindClass, ORDINARY, (const char *name), (name), check_class_name(t, name))
CHECKED(jclass, GetSuperclass, ORDINARY, (jclass class), (class), check_class_or_primitive(t, class))
CHECKED(jboolean, IsAssignableFrom, ORDINARY, (jclass from, jclass to), (from, to),
        check_class_or_primitive(t, from); check_class_or_primitive(t, to))
CHECKED(jobject, GetModule, ORDINARY, (jclass class), (class), check_reference(t, class))
CHECKED(jclass, GetObjectClass, ORDINARY, (jobject object), (object), check_object(t, object))
CHECKED(jboolean, IsInstanceOf, ORDINARY, (jobject object, jclass class), (object, class),
        check_reference(t, object); check_class_or_primitive(t, class))

#define MEMBER_LOOKUP(Result, function, kind)                                                          \
    ISSUING(Result, function, kind, (jclass class, const char *name, const char *descriptor),          \
            (class, name, descriptor), check_class(t, class); check_given(t, descriptor, "signature"); \
            if (kind == ISSUED_FIELD) check_given(t, name, "name"))
MEMBER_LOOKUP(jmethodID, GetMethodID, ISSUED_METHOD)
MEMBER_LOOKUP(jmethodID, GetStaticMethodID, ISSUED_METHOD)
MEMBER_LOOKUP(jfieldID, GetFieldID, ISSUED_FIELD)
MEMBER_LOOKUP(jfieldID, GetStaticFieldID, ISSUED_FIELD)

ISSUING(jmethodID, FromReflectedMethod, ISSUED_METHOD, (jobject method), (method),
        check_instance(t, method, "java/lang/reflect/Executable"))
ISSUING(jfieldID, FromReflectedField, ISSUED_FIELD, (jobject field), (field),
        check_instance(t, field, "java/lang/reflect/Field"))
CHECKED(jobject, ToReflectedMethod, ORDINARY, (jclass class, jmethodID id, jboolean is_static), (class, id, is_static),
        check_method_of(t, class, id))
CHECKED(jobject, ToReflectedField, ORDINARY, (jclass class, jfieldID id, jboolean is_static), (class, id, is_static),
        check_reflected_field(t, class, id))
CHECKED(jint, RegisterNatives, ORDINARY, (jclass class, const JNINativeMethod *natives, jint count),
        (class, natives, count), check_class(t, class); if (count > 0) check_given(t, natives, "array of methods"))
CHECKED(jint, UnregisterNatives, ORDINARY, (jclass class), (class), check_class(t, class))

/* References. */

CHECKED(jobject, PopLocalFrame, ALLOWS_EXCEPTION, (jobject result), (result), check_reference(t, result))
CHECKED(jint, EnsureLocalCapacity, ORDINARY, (jint capacity), (capacity),
        if (capacity < 0) check_fail(t, "negative capacity"); check_plan_locals(t, capacity))
CHECKED(jobject, NewLocalRef, ORDINARY, (jobject object), (object), check_reference(t, object))
CHECKED(void, DeleteLocalRef, ALLOWS_EXCEPTION, (jobject object), (object), check_delete_local(t, object))
ISSUING(jobject, NewGlobalRef, ISSUED_GLOBAL, (jobject object), (object), check_reference(t, object))
CHECKED(void, DeleteGlobalRef, ALLOWS_EXCEPTION, (jobject object), (object),
        check_delete_global(t, object, ISSUED_GLOBAL))
ISSUING(jweak, NewWeakGlobalRef, ISSUED_WEAK, (jobject object), (object), check_reference(t, object))
CHECKED(void, DeleteWeakGlobalRef, ALLOWS_EXCEPTION, (jweak object), (object),
        check_delete_global(t, object, ISSUED_WEAK))
CHECKED(jboolean, IsSameObject, ALLOWS_EXCEPTION, (jobject first, jobject second), (first, second),
        check_reference(t, first); check_reference(t, second))
CHECKED(jobjectRefType, GetObjectRefType, ORDINARY, (jobject object), (object), check_reference(t, object))

/* Exceptions. */

CHECKED(jint, Throw, ORDINARY, (jthrowable exception), (exception), check_instance(t, exception, "java/lang/Throwable"))
CHECKED(jint, ThrowNew, ORDINARY, (jclass class, const char *message), (class, message),
        check_throwable_class(t, class))
CHECKED(jthrowable, ExceptionOccurred, ALLOWS_EXCEPTION | CHECKS_EXCEPTION, (), ())
CHECKED(jboolean, ExceptionCheck, ALLOWS_EXCEPTION | CHECKS_EXCEPTION, (), ())
CHECKED(void, ExceptionDescribe, ALLOWS_EXCEPTION | CHECKS_EXCEPTION, (), ())
CHECKED(void, ExceptionClear, ALLOWS_EXCEPTION | CHECKS_EXCEPTION, (), ())
CHECKED(void, FatalError, ALLOWS_EXCEPTION, (const char *message), (message))

/* Objects. */

CHECKED(jobject, AllocObject, ORDINARY, (jclass class), (class), check_class(t, class))
CHECKED(jint, MonitorEnter, ORDINARY, (jobject object), (object), check_reference(t, object))
CHECKED(jint, MonitorExit, ALLOWS_EXCEPTION, (jobject object), (object), check_reference(t, object))

static void end_list(va_list *list) { va_end(*list); }
#define SCOPED_LIST(name) __attribute__((cleanup(end_list))) va_list name

/* `check_target` takes the arguments that come before the call's own, and gives the method. */
#define CALL_FORMS(Result, name, traits, letter, check_target, parameters, arguments)                         \
    CHECKED(Result, name##A, traits, (UNPACK_FIRST parameters, const jvalue *array),                          \
            (UNPACK_FIRST arguments, array),                                                                  \
            check_signature(t, check_target(t UNPACK arguments), letter, (Values){.array = array}))           \
    CHECKED(Result, name##V, traits, (UNPACK_FIRST parameters, va_list list), (UNPACK_FIRST arguments, list), \
            check_list(t, check_target(t UNPACK arguments), letter, list))                                    \
    MAY_GC static Result checked_##name(JNIEnv *env UNPACK parameters, ...) {                                        \
        BEGIN(name, traits);                                                                                  \
        SCOPED_LIST(list);                                                                                    \
        va_start(list, id);                                                                                   \
        AS_VM_CODE(check_list(t, check_target(t UNPACK arguments), letter, list));                            \
        return jni_##name##V(env UNPACK arguments, list);                                                     \
    }
#define UNPACK_FIRST(...) __VA_ARGS__

static void check_list(Thread *t, const Method *method, char result_type, va_list given) {
    va_list list;
    va_copy(list, given);
    check_signature(t, method, result_type, (Values){.list = &list});
    va_end(list);
}

#define CALLS(Type, CType, letter, ...)                                                                   \
    CALL_FORMS(CType, Call##Type##Method, NEEDS_EXCEPTION_CHECK, letter, check_virtual_call,              \
               (jobject object, jmethodID id), (object, id))                                              \
    CALL_FORMS(CType, CallNonvirtual##Type##Method, NEEDS_EXCEPTION_CHECK, letter, check_nonvirtual_call, \
               (jobject object, jclass class, jmethodID id), (object, class, id))                         \
    CALL_FORMS(CType, CallStatic##Type##Method, NEEDS_EXCEPTION_CHECK, letter, check_static_call,         \
               (jclass class, jmethodID id), (class, id))
JNI_PRIMITIVES(CALLS)
CALLS(Object, jobject, 'L')
CALLS(Void, void, 'V')
CALL_FORMS(jobject, NewObject, ORDINARY, 'V', check_constructor_call, (jclass class, jmethodID id), (class, id))

/* The last argument checks `value` against `field`. */
#define FIELD_PAIR(name, CType, letter, is_static, ...)                                                        \
    CHECKED(CType, Get##name##Field, ORDINARY, (jobject holder, jfieldID id), (holder, id),                    \
            check_field_access(t, holder, id, is_static, letter))                                              \
    CHECKED(void, Set##name##Field, ORDINARY, (jobject holder, jfieldID id, CType value), (holder, id, value), \
            UNUSED const Field *field = check_field_access(t, holder, id, is_static, letter); __VA_ARGS__)
#define PRIMITIVE_FIELDS(Type, CType, letter, member) \
    FIELD_PAIR(Type, CType, letter, false) FIELD_PAIR(Static##Type, CType, letter, true)
JNI_PRIMITIVES(PRIMITIVE_FIELDS)
FIELD_PAIR(Object, jobject, 'L', false, check_field_value(t, field, value))
FIELD_PAIR(StaticObject, jobject, 'L', true, check_field_value(t, field, value))

/* Arrays. */

CHECKED(jsize, GetArrayLength, ORDINARY, (jarray array), (array), check_array(t, array, ANY_TYPE))
CHECKED(jobjectArray, NewObjectArray, ORDINARY, (jsize length, jclass element, jobject initial),
        (length, element, initial), check_class(t, element); check_reference(t, initial))
CHECKED(jobject, GetObjectArrayElement, ORDINARY, (jobjectArray array, jsize index), (array, index),
        check_array(t, array, 'L'))
CHECKED(void, SetObjectArrayElement, ORDINARY, (jobjectArray array, jsize index, jobject value), (array, index, value),
        check_array(t, array, 'L'); check_reference(t, value))
CHECKED(jobject, NewDirectByteBuffer, ORDINARY, (void *address, jlong capacity), (address, capacity))
CHECKED(void *, GetDirectBufferAddress, ORDINARY, (jobject buffer), (buffer), check_reference(t, buffer))
CHECKED(jlong, GetDirectBufferCapacity, ORDINARY, (jobject buffer), (buffer), check_reference(t, buffer))

/* The plain functions for bytes serve an array of any primitive type. */
#define ELEMENTS_PAIR(name, CType, letter, kind, traits)                                                      \
    MAY_GC static CType *checked_Get##name(JNIEnv *env, jarray array, jboolean *is_copy) {                           \
        BEGIN(Get##name, traits);                                                                             \
        size_t bytes;                                                                                         \
        AS_VM_CODE(bytes = check_array(t, array, letter));                                                    \
        jbyte *plain = TRY(jni_GetByteArrayElements(env, array, is_copy));                                    \
        CType *guarded = check_guard_buffer(call.thread, kind, plain, bytes);                                 \
        if (!guarded) jni_ReleaseByteArrayElements(env, array, plain, JNI_ABORT);                             \
        return guarded;                                                                                       \
    }                                                                                                         \
    MAY_GC static void checked_Release##name(JNIEnv *env, jarray array, CType *elements, jint mode) {                \
        BEGIN(Release##name, (traits) | ALLOWS_EXCEPTION);                                                    \
        void *plain;                                                                                          \
        AS_VM_CODE(plain = check_release_buffer(&call, kind, elements, check_array(t, array, letter), mode)); \
        jni_ReleaseByteArrayElements(env, array, plain, mode);                                                \
    }
#define REGION(name, Pointer, letter)                                                       \
    CHECKED(void, name, ORDINARY, (jarray array, jsize start, jsize count, Pointer buffer), \
            (array, start, count, buffer), check_array(t, array, letter);                   \
            if (count > 0) check_given(t, buffer, "buffer"))
#define PRIMITIVE_ARRAYS(Type, CType, letter, member)                            \
    CHECKED(jarray, New##Type##Array, ORDINARY, (jsize length), (length))        \
    ELEMENTS_PAIR(Type##ArrayElements, CType, letter, BUFFER_ELEMENTS, ORDINARY) \
    REGION(Get##Type##ArrayRegion, CType *, letter)                              \
    REGION(Set##Type##ArrayRegion, const CType *, letter)
JNI_PRIMITIVES(PRIMITIVE_ARRAYS)
ELEMENTS_PAIR(PrimitiveArrayCritical, void, ANY_PRIMITIVE, BUFFER_CRITICAL_ELEMENTS, ALLOWS_CRITICAL)

/* Strings. */

CHECKED(jstring, NewString, ORDINARY, (const jchar *chars, jsize length), (chars, length),
        if (length > 0) check_given(t, chars, "buffer"))
CHECKED(jstring, NewStringUTF, ORDINARY, (const char *text), (text))
CHECKED(jsize, GetStringLength, ORDINARY, (jstring string), (string), check_string(t, string))
CHECKED(jsize, GetStringUTFLength, ORDINARY, (jstring string), (string), check_string(t, string))
CHECKED(void, GetStringRegion, ORDINARY, (jstring string, jsize start, jsize count, jchar *chars),
        (string, start, count, chars), check_string(t, string); if (count > 0) check_given(t, chars, "buffer"))
CHECKED(void, GetStringUTFRegion, ORDINARY, (jstring string, jsize start, jsize count, char *text),
        (string, start, count, text), check_string(t, string); if (count > 0) check_given(t, text, "buffer"))

/* A copy ends with a zero, after `length` elements. */
#define TEXT_PAIR(name, CType, kind, traits, length)                                                                 \
    MAY_GC static const CType *checked_Get##name(JNIEnv *env, jstring string, jboolean *is_copy) {                          \
        BEGIN(Get##name, traits);                                                                                    \
        AS_VM_CODE(check_string(t, string));                                                                         \
        const CType *plain = TRY(jni_Get##name(env, string, is_copy));                                               \
        const CType *guarded = check_guard_buffer(call.thread, kind, plain, ((size_t)(length) + 1) * sizeof *plain); \
        if (!guarded) jni_Release##name(env, string, plain);                                                         \
        return guarded;                                                                                              \
    }                                                                                                                \
    MAY_GC static void checked_Release##name(JNIEnv *env, jstring string, const CType *text) {                              \
        BEGIN(Release##name, (traits) | ALLOWS_EXCEPTION);                                                           \
        AS_VM_CODE(check_string(t, string));                                                                         \
        if (text) AS_VM_CODE(text = check_release_buffer(&call, kind, text, SIZE_MAX, JNI_ABORT));                   \
        jni_Release##name(env, string, text);                                                                        \
    }
TEXT_PAIR(StringChars, jchar, BUFFER_CHARS, ORDINARY, jni_GetStringLength(env, string))
TEXT_PAIR(StringCritical, jchar, BUFFER_CRITICAL_CHARS, ALLOWS_CRITICAL, jni_GetStringLength(env, string))
TEXT_PAIR(StringUTFChars, char, BUFFER_UTF, ORDINARY, strlen(plain))

/* clang-format on */

MAY_GC static jint checked_PushLocalFrame(JNIEnv *env, jint capacity) {
    BEGIN(PushLocalFrame, ALLOWS_EXCEPTION);
    AS_VM_CODE(if (capacity < 0) check_fail(t, "negative capacity"));
    jint status = jni_PushLocalFrame(env, capacity);
    if (status == JNI_OK) AS_VM_CODE(check_plan_locals(t, capacity));
    return status;
}

jlong jni_checked_utf_length(JNIEnv *env, jstring string) {
    BEGIN(GetStringUTFLengthAsLong, ORDINARY);
    AS_VM_CODE(check_string(t, string));
    return jni_GetStringUTFLengthAsLong(env, string);
}

#define AS_ENTRY(name) .name = checked_##name,
const struct JNINativeInterface_ jni_checked_functions = {JNI_FUNCTIONS(AS_ENTRY)};
