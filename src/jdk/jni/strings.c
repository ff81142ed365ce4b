/* JNI: strings. Native code always gets a copy, since most strings are stored as Latin-1. */
#include "runtime/strings.h"
#include "jdk/jni/functions.h"
#include "jdk/jni/native_memory.h"
#include "runtime/exceptions.h"

#include <stdlib.h>

jstring jni_NewString(JNIEnv *env, const jchar *chars, jsize length) {
    JAVA_ENTRY(env);
    return local_new(t, string_from_utf16(t, chars, length));
}

jstring jni_NewStringUTF(JNIEnv *env, const char *text) {
    JAVA_ENTRY(env);
    return text ? local_new(t, string_from_c(t, text)) : NULL;
}

jsize jni_GetStringLength(JNIEnv *env, jstring string) {
    VM_ENTRY(env);
    return string_length(jni_object(string));
}

jlong jni_GetStringUTFLengthAsLong(JNIEnv *env, jstring reference) {
    VM_ENTRY(env);
    const Object *string = jni_object(reference);
    return (jlong)string_get_utf8(string, 0, string_length(string), NULL);
}

jsize jni_GetStringUTFLength(JNIEnv *env, jstring reference) {
    jlong bytes = jni_GetStringUTFLengthAsLong(env, reference);
    return (jsize)MIN(bytes, INT32_MAX);
}

const jchar *jni_GetStringChars(JNIEnv *env, jstring reference, jboolean *is_copy) {
    VM_ENTRY(env);
    int32_t length = string_length(TRY(jni_object(reference)));
    PROMISE_SCOPE(promise);
    jchar *chars = TRY(native_memory_for_copy(t, ((size_t)length + 1) * sizeof *chars, &promise));
    string_get_chars(jni_object(reference), 0, length, chars);
    chars[length] = 0;
    if (is_copy) *is_copy = JNI_TRUE;
    return chars;
}

const char *jni_GetStringUTFChars(JNIEnv *env, jstring reference, jboolean *is_copy) {
    VM_ENTRY(env);
    const Object *string = TRY(jni_object(reference));
    int32_t length = string_length(string);
    PROMISE_SCOPE(promise);
    char *text = TRY(native_memory_for_copy(t, string_get_utf8(string, 0, length, NULL) + 1, &promise));
    text[string_get_utf8(jni_object(reference), 0, length, text)] = '\0';
    if (is_copy) *is_copy = JNI_TRUE;
    return text;
}

const jchar *jni_GetStringCritical(JNIEnv *env, jstring string, jboolean *is_copy) {
    return jni_GetStringChars(env, string, is_copy);
}

void jni_ReleaseStringChars(UNUSED JNIEnv *env, UNUSED jstring string, const jchar *chars) { free((void *)chars); }
void jni_ReleaseStringUTFChars(UNUSED JNIEnv *env, UNUSED jstring string, const char *text) { free((void *)text); }
void jni_ReleaseStringCritical(UNUSED JNIEnv *env, UNUSED jstring string, const jchar *chars) { free((void *)chars); }

static MAY_THROW MAY_GC_ON_FAILURE bool check_region(Thread *t, const Object *string, jsize start, jsize count) {
    return (start >= 0 && count >= 0 && start <= string_length(string) - count) ||
           throw_new(t, "java/lang/StringIndexOutOfBoundsException", NULL);
}

void jni_GetStringRegion(JNIEnv *env, jstring reference, jsize start, jsize count, jchar *chars) {
    VM_ENTRY(env);
    const Object *string = jni_object(reference);
    if (check_region(t, string, start, count) && count) string_get_chars(string, start, count, chars);
}

void jni_GetStringUTFRegion(JNIEnv *env, jstring reference, jsize start, jsize count, char *text) {
    VM_ENTRY(env);
    const Object *string = jni_object(reference);
    if (check_region(t, string, start, count) && text) text[string_get_utf8(string, start, count, text)] = '\0';
}
