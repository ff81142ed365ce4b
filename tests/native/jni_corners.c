/* The native half of the probe JniCorners. */
#include <jni.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define NATIVE(Type, name, ...) \
    JNIEXPORT Type Java_JniCorners_##name(JNIEnv *env, __attribute__((unused)) jclass self, __VA_ARGS__)
#define STRING "Ljava/lang/String;"

NATIVE(jlong, limit, jclass type) { return JNI(GetStaticLongField, type, JNI(GetStaticFieldID, type, "LIMIT", "J")); }

NATIVE(jobject, name, jclass type) {
    return JNI(GetStaticObjectField, type, JNI(GetStaticFieldID, type, "NAME", STRING));
}

NATIVE(jobject, walk, jobject object, jclass type) {
    return JNI(CallNonvirtualObjectMethod, object, type, JNI(GetMethodID, type, "walk", "()" STRING));
}

NATIVE(void, goOn, jthrowable pending, jobjectArray results) {
    JNI(Throw, pending);
    jclass late = JNI(FindClass, "JniCorners$Late");
    if (!late) return;
    jobject object = JNI(NewObject, late, JNI(GetMethodID, late, "<init>", "()V"));
    JNI(SetObjectArrayElement, results, 0, object);
    if (!object) return;
    jobject text = JNI(CallObjectMethod, object, JNI(GetMethodID, late, "toString", "()" STRING));
    JNI(SetObjectArrayElement, results, 1, text);
}
