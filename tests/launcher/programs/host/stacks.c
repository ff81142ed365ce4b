/* Hosts that call the VM on stacks of their own. */
#include "host.h"

#include <sys/mman.h>
#include <ucontext.h>

#ifdef THREAD_LOCAL_BYTES
__thread char thread_local_data[THREAD_LOCAL_BYTES];
#endif

SCENARIO(threads_of_the_vm) {
    create();
    CHECK(guest("runProcess") && guest("collectOnNewThread") && guest("churn"));
}

static __attribute__((noinline)) void call_from_the_depths(void) {
    volatile char buffer[4 * MB];
    buffer[0] = guest("overflow");
    CHECK(buffer[0]);
}

static void *attach_and_descend(void *unused) {
    attach();
    call_from_the_depths();
    CHECK(guest("overflow"));
    return unused;
}

SCENARIO(large_stacks) {
    create();
    attach_and_descend(NULL);
    on_thread(16 * MB, attach_and_descend);
}

static void *fail_to_attach(void *unused) {
    JNIEnv *env;
    CHECK((*vm)->AttachCurrentThread(vm, (void **)&env, NULL) != JNI_OK);
    return unused;
}

SCENARIO(tiny_stack) {
    create();
    on_thread(16 * 1024, fail_to_attach);
}

static void overflow(void) { CHECK(guest("overflow")); }

static void on_coroutine(void (*body)(void)) {
    enum { GUARD_BYTES = 4096, STACK_BYTES = 512 * 1024 };
    char *stack = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(stack != MAP_FAILED && mprotect(stack + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) == 0);
    ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack + GUARD_BYTES, .ss_size = STACK_BYTES};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, body, 0);
    CHECK(swapcontext(&caller, &coroutine) == 0);
}

static jboolean call_host(void) {
    on_coroutine(overflow);
    return true;
}

SCENARIO(coroutines) {
    on_coroutine(create);
    overflow();
    on_coroutine(overflow);
    JNIEnv *env = attach();
    JNINativeMethod method = {"callHost", "()Z", call_host};
    CHECK((*env)->RegisterNatives(env, (*env)->FindClass(env, "Guest"), &method, 1) == JNI_OK);
    CHECK(guest("overflowAroundHost"));
}
