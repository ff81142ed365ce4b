/* Hosts that have signal handlers and masks of their own. */
#include "host.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

static sigjmp_buf recovery;
static volatile int *volatile nowhere = (int *)8;
static volatile int runs;

static bool is_blocked(int number) {
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    return sigismember(&mask, number);
}

static void handle(int number, void (*handler)(int), int options) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = options};
    sigaddset(&action.sa_mask, SIGUSR1);
    CHECK(sigaction(number, &action, NULL) == 0);
}

static void count(int number) {
    (void)number;
    runs++;
}

static void recover(int number) {
    stack_t stack;
    sigaltstack(NULL, &stack);
    CHECK(is_blocked(number) && is_blocked(SIGUSR1));
    siglongjmp(recovery, stack.ss_flags & SS_ONSTACK ? 2 : 1);
}

/* 1 if the handler ran on the usual stack, 2 if on the signal stack. */
static int fault(void) {
    switch (sigsetjmp(recovery, true)) {
    case 0: return *nowhere & 0;
    case 1: return 1;
    default: return 2;
    }
}

SCENARIO(earlier_handler) {
    handle(SIGSEGV, recover, 0);
    create();
    CHECK(guest("catchNull") && fault() == 1);
}

SCENARIO(later_handler) {
    create();
    handle(SIGSEGV, recover, 0);
    CHECK(guest("catchNull") && fault());
}

static void run_once(int number) {
    CHECK(!is_blocked(number) && !runs++);
    say("handled");
}

SCENARIO(one_shot_handler) {
    handle(SIGSEGV, run_once, (int)SA_RESETHAND | SA_NODEFER);
    create();
    fault();
}

SCENARIO(broken_pipe) {
    handle(SIGPIPE, count, 0);
    create();
    CHECK(guest("breakPipe") && runs == 1);
}

SCENARIO(ignored_fault_signal) {
    signal(SIGBUS, SIG_IGN);
    create();
    CHECK(raise(SIGBUS) == 0);
}

static void ask_the_vm(int number, siginfo_t *info, void *context) {
    int (*handle_signal)(int, siginfo_t *, void *, int) = dlsym(library, "JVM_handle_linux_signal");
    CHECK(handle_signal(number, info, context, false));
    runs++;
}

SCENARIO(handler_comes_first) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = ask_the_vm, .sa_flags = SA_SIGINFO}, NULL);
    create();
    CHECK(guest("catchNull") && runs == 1);
}

static void *block_all_and_call(void *unused) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    CHECK(guest("catchNull") && is_blocked(SIGUSR1));
    CHECK((*vm)->DetachCurrentThread(vm) == JNI_OK && is_blocked(SIGSEGV));
    return unused;
}

SCENARIO(blocked_signals) {
    create();
    on_thread(MB, block_all_and_call);
}

SCENARIO(handlers_after_the_end) {
    handle(SIGTERM, count, 0);
    handle(SIGSEGV, recover, 0);
    create();
    CHECK((*vm)->DestroyJavaVM(vm) == JNI_OK && dlclose(library) == 0);
    CHECK(raise(SIGTERM) == 0 && runs == 1 && fault());
}

/* Rust and Python give their threads such stacks. The profiler's signal must stay within each. */
SCENARIO(small_signal_stacks) {
    enum { BELOW = 64 << 10, LARGEST = 40 << 10 };
    static char memory[BELOW + LARGEST];
    stack_t stack = {.ss_sp = memory + BELOW, .ss_size = LARGEST};
    CHECK(sigaltstack(&stack, NULL) == 0);
    create();
    for (; stack.ss_size >= 8 << 10 && sigaltstack(&stack, NULL) == 0; stack.ss_size -= 1 << 10) {
        CHECK(raise(SIGPROF) == 0);
        for (int i = 0; i < BELOW; i++) CHECK(!memory[i]);
    }
}

static void check_timer(void) {
    struct itimerval timer;
    CHECK(getitimer(ITIMER_PROF, &timer) == 0 && timer.it_interval.tv_sec == 1);
    say("the timer runs on");
    _exit(0);
}

SCENARIO(another_profiler) {
    handle(SIGPROF, count, SA_RESTART);
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){{1, 0}, {1, 0}}, NULL) == 0);
    CHECK(try_to_create(&(JavaVMOption){"abort", check_timer}, 1) != JNI_OK);
    check_timer();
}

SCENARIO(exec) {
    create();
    execl("/bin/sh", "sh", "-c", "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done; echo done", NULL);
}
