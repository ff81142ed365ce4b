/* The native half of EndlessReferences.java. */
#include <jni.h>
#include <jvmti.h>

#define MOST_REFERENCES 50000000
#define UNUSED __attribute__((unused))

JNIEXPORT void Java_EndlessReferences_make(JNIEnv *env, jclass self, jboolean are_global) {
    for (int count = 0; count < MOST_REFERENCES; count++)
        if (!(are_global ? (*env)->NewGlobalRef : (*env)->NewLocalRef)(env, self)) return;
}

static jint tag_object(UNUSED jlong class_tag, UNUSED jlong bytes, jlong *tag, UNUSED jint length, UNUSED void *data) {
    *tag = 1;
    return 0;
}

JNIEXPORT jboolean Java_EndlessReferences_tagsAreRefused(JNIEnv *env, UNUSED jclass self, jobjectArray objects,
                                                         jboolean in_one_call) {
    JavaVM *vm;
    jvmtiEnv *agent;
    (*env)->GetJavaVM(env, &vm);
    (*vm)->GetEnv(vm, (void **)&agent, JVMTI_VERSION_1_2);
    jvmtiError error = (*agent)->AddCapabilities(agent, &(jvmtiCapabilities){.can_tag_objects = 1});
    if (in_one_call)
        error = (*agent)->IterateThroughHeap(agent, 0, NULL,
                                             &(jvmtiHeapCallbacks){.heap_iteration_callback = tag_object}, NULL);
    for (jsize i = 0; !error && !in_one_call && i < (*env)->GetArrayLength(env, objects); i++) {
        jobject object = (*env)->GetObjectArrayElement(env, objects, i);
        error = (*agent)->SetTag(agent, object, 1);
        (*env)->DeleteLocalRef(env, object);
    }
    (*agent)->DisposeEnvironment(agent);
    return error == JVMTI_ERROR_OUT_OF_MEMORY;
}
