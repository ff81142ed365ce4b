/* What -Xcheck:jni finds wrong with a JNI call. As on HotSpot, it is told on standard output with the Java stack, and
 * misuse that would corrupt the VM ends the process. */
#pragma once

#include "jdk/jni/functions.h"

/* What a function may be called under, and what it asks of its caller. */
enum {
    ORDINARY = 0,
    ALLOWS_EXCEPTION = 1 << 0,
    ALLOWS_CRITICAL = 1 << 1,
    CHECKS_EXCEPTION = 1 << 2,
    NEEDS_EXCEPTION_CHECK = 1 << 3,
};

typedef struct {
    Thread *thread;
    const char *function;
    int traits;
} CheckedCall;

/* These two are called from native code, and the others as VM code. */
MAY_GC CheckedCall checked_call_begin(JNIEnv *env, const char *function, int traits);
MAY_GC void checked_call_end(const CheckedCall *call);

__attribute__((noreturn)) void check_fail(Thread *t, const char *format, ...) PRINTF_LIKE(2, 3);
void check_given(Thread *t, const void *pointer, const char *what);
void check_class_name(Thread *t, const char *name);
void check_plan_locals(Thread *t, jint capacity);
void check_fault_handlers(Thread *t); /* After a native method. */

/* Global references and IDs are valid from when they are issued. Any thread may issue one, in any state. */
typedef enum { ISSUED_GLOBAL = 1, ISSUED_WEAK, ISSUED_METHOD, ISSUED_FIELD } Issued;
void *check_issue(void *pointer, Issued kind);
void check_delete_global(Thread *t, jobject reference, Issued kind);
void check_delete_local(Thread *t, jobject reference);

void check_reference(Thread *t, jobject reference); /* It may be null. */
const Object *check_object(Thread *t, jobject reference);
void check_instance(Thread *t, jobject reference, const char *boot_class_name);
const Class *check_class_or_primitive(Thread *t, jclass class);
const Class *check_class(Thread *t, jclass class);
void check_throwable_class(Thread *t, jclass class);
void check_string(Thread *t, jstring string);

/* Types are descriptor letters, with 'L' for any reference, or one of these. */
enum { ANY_TYPE = '*', ANY_PRIMITIVE = '#' };
/* Returns the size of the elements together. */
size_t check_array(Thread *t, jarray array, char element_type);

/* `holder` is a class for a static field, and else an object. */
const Field *check_field_access(Thread *t, jobject holder, jfieldID id, bool is_static, char type);
void check_field_value(Thread *t, const Field *field, jobject value);
void check_reflected_field(Thread *t, jclass class, jfieldID id);

const Method *check_method_of(Thread *t, jclass class, jmethodID id);
const Method *check_virtual_call(Thread *t, jobject receiver, jmethodID id);
const Method *check_nonvirtual_call(Thread *t, jobject receiver, jclass class, jmethodID id);
const Method *check_static_call(Thread *t, jclass class, jmethodID id);
const Method *check_constructor_call(Thread *t, jclass class, jmethodID id);
void check_signature(Thread *t, const Method *method, char result_type, Values values);

/* Native code gets a copy of an array's or a string's contents between two guards, in place of the plain copy. */
typedef enum { BUFFER_ELEMENTS, BUFFER_CRITICAL_ELEMENTS, BUFFER_CHARS, BUFFER_CRITICAL_CHARS, BUFFER_UTF } BufferKind;
/* NULL if there is no memory. */
void *check_guard_buffer(Thread *t, BufferKind kind, const void *plain, size_t bytes);
/* Returns the plain copy, brought up to date. `bytes` is the size that it must have, or SIZE_MAX for any. */
void *check_release_buffer(const CheckedCall *call, BufferKind kind, const void *guarded, size_t bytes, jint mode);
