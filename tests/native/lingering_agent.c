/* An agent whose thread asks for its JNIEnv after the VM has been destroyed, as the threads of libjdwp may. */
#include <jvmti.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

static JavaVM *java_vm;
static sem_t started, asked, answered;
static jint answer;

static void linger(jvmtiEnv *jvmti, JNIEnv *env, void *argument) {
    (void)jvmti;
    (void)argument;
    sem_post(&started);
    sem_wait(&asked);
    answer = (*java_vm)->GetEnv(java_vm, (void **)&env, JNI_VERSION_1_2);
    sem_post(&answered);
    for (;;) pause();
}

static void start(jvmtiEnv *jvmti, JNIEnv *env, jthread current) {
    (void)current;
    jclass type = (*env)->FindClass(env, "java/lang/Thread");
    jthread thread = (*env)->NewObject(env, type, (*env)->GetMethodID(env, type, "<init>", "()V"));
    (*jvmti)->RunAgentThread(jvmti, thread, linger, NULL, JVMTI_THREAD_NORM_PRIORITY);
    sem_wait(&started);
}

__attribute__((destructor)) static void ask(void) {
    sem_post(&asked);
    sem_wait(&answered);
    printf("GetEnv at the end: %d\n", answer);
}

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, __attribute__((unused)) char *options, __attribute__((unused)) void *reserved) {
    jvmtiEnv *jvmti;
    java_vm = vm;
    sem_init(&started, 0, 0);
    sem_init(&asked, 0, 0);
    sem_init(&answered, 0, 0);
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
    (*jvmti)->SetEventCallbacks(jvmti, &(jvmtiEventCallbacks){.VMInit = start}, sizeof(jvmtiEventCallbacks));
    return (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
}
