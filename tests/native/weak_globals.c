/* The native half of the probe WeakReadsWhileMarking. */
#include <jni.h>

JNIEXPORT jlong Java_WeakReadsWhileMarking_weak(JNIEnv *env, __attribute__((unused)) jclass self, jobject object) {
    return (jlong)(*env)->NewWeakGlobalRef(env, object);
}

JNIEXPORT jboolean Java_WeakReadsWhileMarking_isCleared(JNIEnv *env, __attribute__((unused)) jclass self, jlong weak) {
    return (*env)->IsSameObject(env, (jweak)weak, NULL);
}
