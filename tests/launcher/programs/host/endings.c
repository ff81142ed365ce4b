/* Starts that fail, and the many ways in which a host ends. */
#include "host.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>

static sem_t is_ready, may_go_on;
static pthread_t worker;

static int print_hook(FILE *stream, const char *format, va_list arguments) {
    dprintf(STDOUT_FILENO, "hook for %s: ", stream == stderr ? "stderr" : "stdout");
    return vdprintf(STDOUT_FILENO, format, arguments);
}

static void exit_hook(int status) { dprintf(STDOUT_FILENO, "exit hook %d\n", status); }
static void abort_hook(void) { say("abort hook"); }

SCENARIO(hooks) {
    JavaVMOption hooks[] = {{"vfprintf", print_hook}, {"exit", exit_hook}, {"abort", abort_hook}};
    if (try_to_create(hooks, 3) == JNI_OK) guest("exit");
}

static int count_descriptors(void) {
    int count = 0;
    for (int number = 0; number < 256; number++) count += fcntl(number, F_GETFD) >= 0;
    return count;
}

SCENARIO(late_failure) {
    int descriptors = count_descriptors();
    CHECK(try_to_create(&(JavaVMOption){"-agentlib:absent", NULL}, 1) == JNI_ERR);
    CHECK(count_descriptors() == descriptors);
}

SCENARIO(retries) {
    int descriptors = count_descriptors();
    JavaVMOption options[] = {{"-Dfirst=1", NULL}, {"-ea", NULL}, {"-Xmx16m", NULL}, {"-Xlog:class+load", NULL}, {0}};
    char *const mistakes[] = {"-Xunheard-of", "-Xssmall", "-Xms32m"};
    const jint statuses[] = {JNI_ERR, JNI_EINVAL, JNI_ERR};
    for (int i = 0; i < 3; i++) {
        options[4].optionString = mistakes[i];
        CHECK(try_to_create(options, 5) == statuses[i]);
        CHECK(count_descriptors() == descriptors);
    }
    create();
    CHECK(guest("hasNoTraceOfFirstTry"));
}

static void call_java(void) {
    JNIEnv *env;
    CHECK((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) == JNI_EDETACHED);
    CHECK(guest("collectOnNewThread"));
    say("done");
}

SCENARIO(exit_handler_calls_java) {
    create();
    atexit(call_java);
    guest("exit");
}

static void start_worker(void *(*body)(void *)) {
    sem_init(&is_ready, 0, 0);
    sem_init(&may_go_on, 0, 0);
    CHECK(pthread_create(&worker, NULL, body, NULL) == 0);
    sem_wait(&is_ready);
}

static void *detach_when_told(void *unused) {
    attach();
    sem_post(&is_ready);
    sem_wait(&may_go_on);
    (*vm)->DetachCurrentThread(vm);
    return unused;
}

static void join_worker(void) {
    sem_post(&may_go_on);
    pthread_join(worker, NULL);
    say("done");
}

SCENARIO(exit_handler_joins_a_thread) {
    create();
    start_worker(detach_when_told);
    atexit(join_worker);
    guest("exit");
}

static void *hold_stdio(void *unused) {
    flockfile(stdin);
    flockfile(stdout);
    flockfile(stderr);
    sem_post(&is_ready);
    sem_wait(&may_go_on);
    return unused;
}

SCENARIO(exit_while_stdio_is_held) {
    create();
    start_worker(hold_stdio);
    say("done");
    guest("exit");
}

static void *end_while_attached(void *unused) {
    attach();
    return unused;
}

SCENARIO(thread_ends_while_attached) {
    create();
    on_thread(MB, end_while_attached);
    CHECK((*vm)->DestroyJavaVM(vm) == JNI_OK);
}

static void *churn_for_ever(void *unused) {
    attach();
    sem_post(&is_ready);
    while (guest("churn")) continue;
    return unused;
}

static int status_of_child(void (*body)(void)) {
    pid_t child = fork();
    if (!child) {
        alarm(20);
        body();
        exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
}

static void destroy(void) { CHECK((*vm)->DestroyJavaVM(vm) == JNI_OK); }
static void terminate(void) { raise(SIGTERM); }

SCENARIO(forked_children) {
    create();
    start_worker(churn_for_ever);
    CHECK(status_of_child(destroy) == 0);
    CHECK(status_of_child(terminate) == -SIGTERM);
    CHECK(guest("catchNull"));
    _exit(0);
}
