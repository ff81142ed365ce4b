/* Usage: embed LIBJVM OPTION. Creates a VM, calls Show from two threads of its own, and destroys the VM. */
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define FIND(library, function) ((__typeof__(function) *)dlsym(library, #function))

static JavaVM *vm;
static sem_t is_attached;

static void show(JNIEnv *env, const char *command, jstring argument) {
    jclass type = (*env)->FindClass(env, "Show");
    CHECK(type);
    jobjectArray words = (*env)->NewObjectArray(env, 2, (*env)->FindClass(env, "java/lang/String"), argument);
    (*env)->SetObjectArrayElement(env, words, 0, (*env)->NewStringUTF(env, command));
    (*env)->CallStaticVoidMethod(env, type, (*env)->GetStaticMethodID(env, type, "main", "([Ljava/lang/String;)V"),
                                 words);
    CHECK(!(*env)->ExceptionCheck(env));
}

static jstring thread_name(JNIEnv *env) {
    jclass type = (*env)->FindClass(env, "java/lang/Thread");
    jmethodID current = (*env)->GetStaticMethodID(env, type, "currentThread", "()Ljava/lang/Thread;");
    return (*env)->CallObjectMethod(env, (*env)->CallStaticObjectMethod(env, type, current),
                                    (*env)->GetMethodID(env, type, "getName", "()Ljava/lang/String;"));
}

static void *work(void *name) {
    JNIEnv *env, *same;
    CHECK((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) == JNI_EDETACHED);
    CHECK((*vm)->AttachCurrentThread(vm, (void **)&env, &(JavaVMAttachArgs){JNI_VERSION_10, name, NULL}) == JNI_OK);
    CHECK((*vm)->AttachCurrentThread(vm, (void **)&same, NULL) == JNI_OK && same == env);
    show(env, "echo", thread_name(env));
    sem_post(&is_attached);
    usleep(100000); /* DestroyJavaVM must wait for this thread. */
    show(env, "echo", (*env)->NewStringUTF(env, "worker ends"));
    CHECK((*vm)->DetachCurrentThread(vm) == JNI_OK);
    return NULL;
}

static void *stay_as_daemon(void *unused) {
    JNIEnv *env;
    CHECK((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, NULL) == JNI_OK);
    sem_post(&is_attached);
    pause(); /* DestroyJavaVM must not wait for this one. */
    return unused;
}

static void start(void *(*body)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, argument) == 0);
    sem_wait(&is_attached);
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    void *library = dlopen(argv[1], RTLD_NOW);
    CHECK(library);
    JavaVMOption options[] = {{argv[2], NULL}, {"-Xunheard-of", NULL}};
    JavaVMInitArgs arguments = {JNI_VERSION_10, 2, options, JNI_TRUE};
    JNIEnv *env, *same;
    JavaVM *found;
    jsize count;
    CHECK(FIND(library, JNI_GetDefaultJavaVMInitArgs)(&arguments) == JNI_OK);
    CHECK(FIND(library, JNI_GetCreatedJavaVMs)(&found, 1, &count) == JNI_OK && count == 0);
    CHECK(FIND(library, JNI_CreateJavaVM)(&vm, (void **)&env, &arguments) == JNI_OK);
    CHECK(FIND(library, JNI_CreateJavaVM)(&found, (void **)&same, &arguments) == JNI_EEXIST);
    CHECK(FIND(library, JNI_GetCreatedJavaVMs)(&found, 1, &count) == JNI_OK && count == 1 && found == vm);
    CHECK((*vm)->GetEnv(vm, (void **)&same, JNI_VERSION_1_2) == JNI_OK && same == env);
    CHECK((*vm)->GetEnv(vm, (void **)&same, 0x7f0000) == JNI_EVERSION);
    show(env, "property", (*env)->NewStringUTF(env, "java.vm.name"));

    sem_init(&is_attached, 0, 0);
    start(stay_as_daemon, NULL);
    start(work, "attached as worker");
    CHECK((*vm)->DestroyJavaVM(vm) == JNI_OK);
    CHECK(FIND(library, JNI_GetCreatedJavaVMs)(&found, 1, &count) == JNI_OK && count == 0);
    puts("destroyed");
    return 0;
}
