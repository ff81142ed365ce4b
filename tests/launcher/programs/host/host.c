/* Usage: host LIBJVM SCENARIO [OPTION...]. A program that is not position-independent, and embeds the VM. */
#include "host.h"

#include <dlfcn.h>
#include <pthread.h>

#define MOST_OPTIONS 16

void *library;
JavaVM *vm;

static char **given;

jint try_to_create(const JavaVMOption *options, int count) {
    JavaVMOption all[MOST_OPTIONS];
    for (int i = 0; i < count; i++) all[i] = options[i];
    for (char **option = given; *option && count < MOST_OPTIONS; option++) all[count++] = (JavaVMOption){*option, NULL};
    __typeof__(JNI_CreateJavaVM) *function = dlsym(library, "JNI_CreateJavaVM");
    JNIEnv *env;
    return function(&vm, (void **)&env, &(JavaVMInitArgs){JNI_VERSION_10, count, all, JNI_FALSE});
}

void create(void) { CHECK(try_to_create(NULL, 0) == JNI_OK); }

JNIEnv *attach(void) {
    JNIEnv *env;
    CHECK((*vm)->AttachCurrentThread(vm, (void **)&env, NULL) == JNI_OK);
    return env;
}

bool guest(const char *method) {
    JNIEnv *env = attach();
    static jclass type; /* Kept, as an exit handler's FindClass would ask the boot loader. */
    if (!type) type = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "Guest"));
    bool result =
        type && (*env)->CallStaticBooleanMethod(env, type, (*env)->GetStaticMethodID(env, type, method, "()Z"));
    if (!(*env)->ExceptionCheck(env)) return result;
    (*env)->ExceptionDescribe(env);
    return false;
}

void on_thread(size_t stack_bytes, void *(*body)(void *)) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, stack_bytes) == 0);
    CHECK(pthread_create(&thread, &attributes, body, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

void say(const char *text) { dprintf(STDOUT_FILENO, "%s\n", text); }

int main(int argc, char **argv) {
    CHECK(argc >= 3);
    char name[64];
    snprintf(name, sizeof name, "scenario_%s", argv[2]);
    void (*scenario)(void) = dlsym(RTLD_DEFAULT, name);
    library = dlopen(argv[1], RTLD_NOW);
    CHECK(scenario && library);
    given = argv + 3;
    scenario();
    return 0;
}
