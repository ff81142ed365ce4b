/* The native half of tests/launcher/programs/JniMisuse.java: one misuse of JNI for each name. */
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define IS(word) (strcmp(name, word) == 0)

static JNIEnv *other_env;

static void *use_other_env(void *vm_or_null) {
    JavaVM *vm = vm_or_null;
    JNIEnv *own, *env = other_env;
    if (vm) (*vm)->AttachCurrentThread(vm, (void **)&own, NULL);
    JNI(GetVersion);
    return NULL;
}

static void on_thread(JNIEnv *env, int attaches) {
    JavaVM *vm = NULL;
    if (attaches) JNI(GetJavaVM, &vm);
    other_env = env;
    pthread_t thread;
    pthread_create(&thread, NULL, use_other_env, vm);
    pthread_join(thread, NULL);
}

static void misuse_references(JNIEnv *env, const char *name, jobject self) {
    jobject local = JNI(NewLocalRef, self), global = JNI(NewGlobalRef, self);
    if (IS("deleted-local")) JNI(DeleteLocalRef, local);
    if (IS("deleted-global")) JNI(DeleteGlobalRef, global);
    if (IS("local-as-global")) JNI(DeleteGlobalRef, local);
    if (IS("global-as-local")) JNI(DeleteLocalRef, global);
    if (IS("global-as-weak")) JNI(DeleteWeakGlobalRef, global);
    if (IS("popped-local")) {
        JNI(PushLocalFrame, 1);
        local = JNI(NewLocalRef, self);
        JNI(PopLocalFrame, NULL);
    }
    JNI(IsSameObject, local, global);
    if (IS("null-object")) JNI(GetObjectClass, NULL);
    if (IS("object-as-class")) JNI(GetSuperclass, self);
    if (IS("object-as-string")) JNI(GetStringLength, self);
    if (IS("object-as-array")) JNI(GetArrayLength, self);
    if (IS("planned-locals")) JNI(EnsureLocalCapacity, 100);
    for (int i = 0; i < 100 && (IS("many-locals") || IS("planned-locals")); i++) JNI(NewLocalRef, self);
}

static void misuse_members(JNIEnv *env, const char *name, jobject self) {
    jclass class = JNI(GetObjectClass, self);
    jfieldID own = JNI(GetFieldID, class, "own", "I"), shared = JNI(GetStaticFieldID, class, "shared", "I");
    jmethodID take = JNI(GetMethodID, class, "take", "(DLjava/lang/String;)V");
    jmethodID fail = JNI(GetStaticMethodID, class, "fail", "()V");
    if (IS("field-type")) JNI(GetLongField, self, own);
    if (IS("static-field")) JNI(GetIntField, self, shared);
    if (IS("instance-field")) JNI(GetStaticIntField, class, own);
    if (IS("foreign-field")) JNI(SetIntField, class, own, 1);
    if (IS("static-method")) JNI(CallVoidMethod, self, fail);
    if (IS("foreign-method")) JNI(CallVoidMethod, class, take, 1.0, NULL);
    if (IS("argument-type")) JNI(CallVoidMethod, self, take, 1.0, self);
    if (IS("result-type")) JNI(CallIntMethod, self, take, 1.0, NULL);
    JNI(ExceptionCheck);
    if (IS("unchecked")) JNI(CallVoidMethod, self, take, 1.0, NULL);
    if (IS("pending")) {
        JNI(CallStaticVoidMethod, class, fail);
        JNI(ExceptionCheck);
    }
    JNI(GetVersion);
    JNI(ExceptionClear);
}

static void misuse_buffers(JNIEnv *env, const char *name) {
    jintArray array = JNI(NewIntArray, 2);
    if (IS("element-type")) JNI(GetLongArrayElements, array, NULL);
    jint *elements = JNI(GetIntArrayElements, array, NULL);
    elements[IS("overrun") ? 2 : 1] = 7;
    JNI(ReleaseIntArrayElements, array, elements, JNI_COMMIT);
    JNI(ReleaseIntArrayElements, array, elements + IS("moved-pointer"), JNI_ABORT);
    if (IS("released-twice")) JNI(ReleaseIntArrayElements, array, elements, 0);
    elements = JNI(GetPrimitiveArrayCritical, array, NULL);
    if (elements[1] != 7) JNI(FatalError, "a committed element is lost");
    if (IS("in-critical")) JNI(GetVersion);
    if (IS("critical-underrun")) elements[-1] = 0;
    JNI(ReleasePrimitiveArrayCritical, array, elements, 0);
}

JNIEXPORT void Java_JniMisuse_misuse(JNIEnv *env, jobject self, jstring which) {
    const char *name = JNI(GetStringUTFChars, which, NULL);
    if (IS("fault-handler")) sigaction(SIGBUS, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (IS("unattached") || IS("other-thread")) on_thread(env, IS("other-thread"));
    misuse_references(env, name, self);
    misuse_members(env, name, self);
    misuse_buffers(env, name);
    JNI(ReleaseStringUTFChars, which, IS("foreign-text") ? "text" : name);
}
