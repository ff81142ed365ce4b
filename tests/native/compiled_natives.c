/* Natives of many shapes, for a probe that calls them from compiled code. */
#include <jni.h>

#define NATIVE(type, name, ...)                                                     \
    JNIEXPORT type Java_CompiledNatives_##name(__attribute__((unused)) JNIEnv *env, \
                                               __attribute__((unused)) jobject self, ##__VA_ARGS__)

/* Java declares these with a narrow result, so the bits above it are set. */
NATIVE(jlong, asBoolean, jlong bits) { return bits; }
NATIVE(jlong, asByte, jlong bits) { return bits; }
NATIVE(jlong, asChar, jlong bits) { return bits; }
NATIVE(jlong, asShort, jlong bits) { return bits; }
NATIVE(jlong, asInt, jlong bits) { return bits; }
NATIVE(jlong, asLong, jlong bits) { return bits; }
NATIVE(jfloat, half, jfloat value) { return value / 2; }
NATIVE(jobject, self) { return self; }
NATIVE(jobject, ownClass) { return self; }

NATIVE(jdouble, weigh, jbyte a, jdouble b, jobject c, jfloat d, jlong e, jchar f, jshort g, jobject h, jdouble i,
       jdouble j, jdouble k, jdouble l, jdouble m, jdouble n, jfloat o, jint p, jdouble q, jboolean r, jobject s) {
    double values[] = {a, b, (*env)->GetArrayLength(env, c), d, (double)e, f, g, h != NULL, i, j, k, l, m, n, o, p,
                       q, r, (*env)->GetArrayLength(env, s)};
    double sum = 0;
    for (size_t index = 0; index < sizeof values / sizeof *values; index++) sum = 3 * sum + values[index];
    return sum;
}

/* Returns its argument, after Java has had the chance to collect, deoptimize or throw. */
NATIVE(jobject, callBack, jobject kept, jint action) {
    (*env)->CallStaticVoidMethod(env, self, (*env)->GetStaticMethodID(env, self, "calledBack", "(I)V"), action);
    return kept;
}

NATIVE(jdouble, callBackForDouble, jdouble value, jint action) {
    Java_CompiledNatives_callBack(env, self, NULL, action);
    return value;
}

/* Leaves local references and frames behind, and deletes its own class argument. */
NATIVE(void, litter, jobject object, jint references, jint frames) {
    (*env)->DeleteLocalRef(env, self);
    for (jint i = 0; i < frames; i++) (*env)->PushLocalFrame(env, 1);
    (*env)->EnsureLocalCapacity(env, references);
    for (jint i = 0; i < references; i++) (*env)->NewLocalRef(env, object);
}

NATIVE(jint, version) { return 1; }
static jint second_version(void) { return 2; }

NATIVE(void, rebind, jboolean to_second) {
    JNINativeMethod method = {"version", "()I", second_version};
    if (to_second)
        (*env)->RegisterNatives(env, self, &method, 1);
    else
        (*env)->UnregisterNatives(env, self);
}

NATIVE(void, locked) { Java_CompiledNatives_callBack(env, self, NULL, -1); }
