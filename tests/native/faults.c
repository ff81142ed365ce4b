/* Ways for native code to crash, for tests/launcher/programs/Crashes.java. */
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile int *volatile nowhere = (int *)24;

__attribute__((noinline)) static int store_nowhere(void) { return *nowhere = 1; }

__attribute__((noinline)) static int descend(int depth) {
    volatile char room[512];
    room[0] = (char)depth;
    return nowhere ? descend(depth + 1) + room[0] : 0;
}

static void *crash_alone(void *unused) {
    pthread_setname_np(pthread_self(), "stranger");
    store_nowhere();
    return unused;
}

/* free finds the damage while it holds its arena's lock. */
static void free_twice(void) {
    void *volatile block = malloc(4000), *volatile fence = malloc(4000);
    free(block);
    free(block); // NOLINT(clang-analyzer-unix.Malloc)
    free(fence);
}

/* The signal comes once this thread has computed for a while, however busy the machine is. */
static int crash_later(void) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGILL, ._sigev_un._tid = gettid()};
    timer_t timer;
    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer);
    return timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 300000000}, NULL);
}

JNIEXPORT jint JNICALL Java_Crashes_fault(JNIEnv *env, jclass type, jstring name) {
    (void)type;
    const char *way = (*env)->GetStringUTFChars(env, name, NULL);
    if (strcmp(way, "overflow") == 0) return descend(0);
    if (strcmp(way, "later") == 0) return crash_later();
    if (strcmp(way, "jump") == 0) return ((int (*)(void))nowhere)() + 1;
    if (strcmp(way, "free") == 0) free_twice();
    if (strcmp(way, "stranger") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, crash_alone, NULL);
        pthread_join(thread, NULL);
    }
    /* The JNIEnv is the start of the VM's record of this thread. */
    if (strcmp(way, "damage") == 0) memset(env, 0x55, 48);
    return store_nowhere() + 1;
}
