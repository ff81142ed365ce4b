/* What libraries do that Java code cannot: they change the floating-point mode, and store into final fields. */
#include <fpu_control.h>
#include <jni.h>
#include <pthread.h>

#ifdef __aarch64__
#define OWN_MODE 0x1400000ul /* Flushes subnormals, and rounds up. */

static void set_own_mode(void) { _FPU_SETCW(OWN_MODE); }

static jboolean has_own_mode(void) {
    fpu_control_t word;
    _FPU_GETCW(word);
    return word == OWN_MODE;
}
#else
#include <xmmintrin.h>

#define MODE_BITS 0xffc0u
#define OWN_SSE_MODE 0xdd40u /* Flushes subnormals, rounds up, and traps on an invalid operation or a zero divisor. */
#define OWN_X87_MODE 0x087b  /* Rounds up to 24 bits, and traps on a zero divisor. */

static void set_own_mode(void) {
    fpu_control_t word = OWN_X87_MODE;
    _mm_setcsr(OWN_SSE_MODE);
    __asm__ volatile("fnclex");
    _FPU_SETCW(word);
}

static jboolean has_own_mode(void) {
    fpu_control_t word;
    _FPU_GETCW(word);
    return (_mm_getcsr() & MODE_BITS) == OWN_SSE_MODE && (word & 0xf3f) == (OWN_X87_MODE & 0xf3f);
}
#endif

static JavaVM *vm;

/* As a library that was built with -ffast-math does. */
__attribute__((constructor)) static void on_load(void) { set_own_mode(); }

JNIEXPORT jint JNI_OnLoad(JavaVM *loader, void *reserved) {
    (void)reserved;
    vm = loader;
    return JNI_VERSION_10;
}

JNIEXPORT void Java_FloatModes_leaveOwnMode(JNIEnv *env, jclass self, jthrowable thrown) {
    (void)self;
    if (thrown) (*env)->Throw(env, thrown);
    set_own_mode();
}

/* Returns whether it has its mode back. */
JNIEXPORT jboolean Java_FloatModes_callInOwnMode(JNIEnv *env, jclass self) {
    set_own_mode();
    (*env)->CallStaticVoidMethod(env, self, (*env)->GetStaticMethodID(env, self, "calledBack", "()V"));
    return has_own_mode();
}

static void *visit(void *self) {
    JNIEnv *env;
    set_own_mode();
    (*vm)->AttachCurrentThread(vm, (void **)&env, NULL);
    jboolean is_kept = has_own_mode() && Java_FloatModes_callInOwnMode(env, self);
    (*vm)->DetachCurrentThread(vm);
    return is_kept && has_own_mode() ? self : NULL;
}

JNIEXPORT jboolean Java_FloatModes_callFromOwnThread(JNIEnv *env, jclass self) {
    pthread_t thread;
    void *result = NULL;
    if (pthread_create(&thread, NULL, visit, (*env)->NewGlobalRef(env, self)) == 0) pthread_join(thread, &result);
    return result != NULL;
}

JNIEXPORT void Java_OverwrittenFinals_setInt(JNIEnv *env, jclass self, jobject object, jint value) {
    (void)self;
    (*env)->SetIntField(env, object, (*env)->GetFieldID(env, (*env)->GetObjectClass(env, object), "value", "I"), value);
}

JNIEXPORT void Java_OverwrittenFinals_setObject(JNIEnv *env, jclass self, jobject object, jobject field,
                                                jobject value) {
    (void)self;
    (*env)->SetObjectField(env, object, (*env)->FromReflectedField(env, field), value);
}
