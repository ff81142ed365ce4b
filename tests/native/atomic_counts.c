/* Counts the atomic instructions that the VM executes, for ManyCores.java. Each lock prefix is replaced by a
 * breakpoint, after which the instruction runs without it. That is still atomic, as the process has one processor.
 * The library must also be preloaded, so that no thread of the VM blocks the breakpoints' signal. */
#include "base/reservation.h"
#include "heap/barrier.h"

#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#define PAGE 4096
#define BREAKPOINT 0xcc
#define MOST_SITES 4096

static uintptr_t sites[MOST_SITES];
static jlong hits[MOST_SITES];
static int site_count;

JNIEXPORT int pthread_attr_setsigmask_np(pthread_attr_t *attributes, const sigset_t *mask) {
    int (*next)(pthread_attr_t *, const sigset_t *) = dlsym(RTLD_NEXT, __func__);
    sigset_t fewer = *mask;
    sigdelset(&fewer, SIGTRAP);
    return next(attributes, &fewer);
}

static void count(__attribute__((unused)) int number, __attribute__((unused)) siginfo_t *info, void *context) {
    uintptr_t site = (uintptr_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] - 1;
    for (int i = 0; i < site_count; i++)
        if (sites[i] == site) __atomic_add_fetch(&hits[i], 1, __ATOMIC_RELAXED);
}

JNIEXPORT void Java_ManyCores_watch(JNIEnv *env, __attribute__((unused)) jclass type, jlongArray offsets) {
    Dl_info vm;
    site_count = (*env)->GetArrayLength(env, offsets);
    if (site_count > MOST_SITES || !dladdr((*env)->GetVersion, &vm)) abort();
    (*env)->GetLongArrayRegion(env, offsets, 0, site_count, (jlong *)sites);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = count, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
    for (int i = 0; i < site_count; i++) {
        sites[i] += (uintptr_t)vm.dli_fbase;
        if (mprotect((void *)(sites[i] & -PAGE), PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) abort();
        *(uint8_t *)sites[i] = BREAKPOINT;
    }
}

JNIEXPORT jlongArray Java_ManyCores_hits(JNIEnv *env, __attribute__((unused)) jclass type) {
    jlongArray result = (*env)->NewLongArray(env, site_count);
    (*env)->SetLongArrayRegion(env, result, 0, site_count, hits);
    return result;
}

/* Any write to a card is a crash meanwhile. */
JNIEXPORT void Java_ManyCores_protectCards(__attribute__((unused)) JNIEnv *env, __attribute__((unused)) jclass type,
                                           jboolean is_on) {
    int protection = is_on ? PROT_READ : PROT_READ | PROT_WRITE;
    if (mprotect((void *)CARD_TABLE_START, CARD_COUNT, protection) != 0) abort();
}

JNIEXPORT void Java_ManyCores_doNothing(__attribute__((unused)) JNIEnv *env, __attribute__((unused)) jclass type) {}
