/* A native agent that prints what JVMTI answers, also where it asks for too much. */
#include <jvmti.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool ends_with_thread;

static void say(const char *what, int answer) {
    printf("%s %d\n", what, answer);
    fflush(stdout);
}

static void on_vm_init(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
    jclass object = (*jni)->FindClass(jni, "java/lang/Object");
    say("late capability", (*env)->AddCapabilities(env, &(jvmtiCapabilities){.can_access_local_variables = 1}));
    say("without capability", (*env)->RetransformClasses(env, 1, &object));
    say("not a class", (*env)->IsModifiableClass(env, thread, &(jboolean){0}));
}

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *argument, void *reserved) {
    (void)reserved;
    if (argument && strcmp(argument, "fail") == 0) return JNI_ERR;
    ends_with_thread = argument && strcmp(argument, "thread") == 0;
    jvmtiEnv *env;
    say("future version", (*vm)->GetEnv(vm, (void **)&env, JVMTI_VERSION_INTERFACE_JVMTI | 99 << 16));
    if ((*vm)->GetEnv(vm, (void **)&env, JVMTI_VERSION) != JNI_OK) return JNI_ERR;
    jint count;
    jclass *classes;
    say("too early", (*env)->GetLoadedClasses(env, &count, &classes));
    say("missing capability",
        (*env)->AddCapabilities(env, &(jvmtiCapabilities){.can_generate_early_class_hook_events = 1}));
    say("event without capability", (*env)->SetEventNotificationMode(env, JVMTI_ENABLE, JVMTI_EVENT_BREAKPOINT, NULL));
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init};
    (*env)->SetEventCallbacks(env, &callbacks, sizeof callbacks);
    return (*env)->SetEventNotificationMode(env, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
}

JNIEXPORT jint Agent_OnAttach(JavaVM *vm, char *argument, void *reserved) {
    (void)reserved;
    if (strcmp(argument, "fail") == 0) return JNI_ERR;
    jvmtiEnv *env;
    jvmtiPhase phase;
    if ((*vm)->GetEnv(vm, (void **)&env, JVMTI_VERSION) != JNI_OK || (*env)->GetPhase(env, &phase)) return JNI_ERR;
    say(argument, 0);
    return phase == JVMTI_PHASE_LIVE ? JNI_OK : JNI_ERR;
}

/* Returns NULL if it could run Java code. */
static void *visit_java(void *argument) {
    JavaVM *vm = argument;
    JNIEnv *jni;
    if ((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&jni, NULL) != JNI_OK) return vm;
    return (*vm)->DetachCurrentThread(vm) == JNI_OK ? NULL : vm;
}

JNIEXPORT void Agent_OnUnload(JavaVM *vm) {
    pthread_t thread;
    void *failure = ends_with_thread ? vm : NULL;
    if (ends_with_thread && pthread_create(&thread, NULL, visit_java, vm) == 0) pthread_join(thread, &failure);
    say("unloaded", failure != NULL);
}

JNIEXPORT jint Java_Wrapped_answer(JNIEnv *jni, jclass type) { return jni && type ? 42 : 0; }
