#include "base/helper_thread.h"

#include "base/native_stack.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#define STACK_BYTES (256 * KB)

static void keep_off_this_processor(pthread_attr_t *attributes) {
    cpu_set_t allowed;
    int own = sched_getcpu();
    if (own < 0 || own >= CPU_SETSIZE || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    CPU_CLR(own, &allowed);
    if (CPU_COUNT(&allowed)) pthread_attr_setaffinity_np(attributes, sizeof allowed, &allowed);
}

bool helper_thread_start(void *run(void *unused), Placement placement) {
    pthread_t thread;
    pthread_attr_t attributes;
    sigset_t all;
    sigfillset(&all); /* SIGXFSZ among them. */
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, native_stack_bytes_for(STACK_BYTES));
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setsigmask_np(&attributes, &all);
    if (placement == ON_ANOTHER_PROCESSOR) keep_off_this_processor(&attributes);
    bool is_started = pthread_create(&thread, &attributes, run, NULL) == 0;
    pthread_attr_destroy(&attributes);
    return is_started;
}
