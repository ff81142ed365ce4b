#include "runtime/signals.h"

#include "base/flags.h"
#include "base/os.h"
#include "model/hooks.h"
#include "runtime/calls.h"
#include "runtime/classes.h"
#include "runtime/exceptions.h"
#include "runtime/java_thread.h"
#include "runtime/objects.h"
#include "runtime/shutdown.h"
#include "thread/safepoint.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#define RETRY_NANOS NANOS_PER_SECOND
#define SETTLING_NANOS (NANOS_PER_SECOND / 10)

static uint32_t pending[NSIG];
static uint32_t arrivals;                /* The dispatcher sleeps on it. */
static struct sigaction displaced[NSIG]; /* By count_signal. */
static bool was_taken[NSIG];

static void count_signal(int number) {
    int saved = errno;
    __atomic_add_fetch(&pending[number], 1, __ATOMIC_SEQ_CST);
    __atomic_add_fetch(&arrivals, 1, __ATOMIC_SEQ_CST);
    os_futex_wake(&arrivals, 1);
    errno = saved;
}

static sighandler_t install(int number, sighandler_t handler) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART}, old;
    if (sigaction(number, &action, &old) != 0) return SIG_ERR;
    if (handler == count_signal && old.sa_handler != count_signal) {
        displaced[number] = old;
        STORE_RELEASE(was_taken[number], true);
    }
    return old.sa_handler;
}

void signals_hand_back(void) {
    for (int number = 1; number < NSIG; number++) {
        struct sigaction current;
        if (!LOAD_ACQUIRE(was_taken[number]) || sigaction(number, NULL, &current) != 0) continue;
        /* A tool such as jcmd may still send SIGQUIT after the VM has ended, and that must not dump core. */
        bool is_deadly = number == SIGQUIT && displaced[number].sa_handler == SIG_DFL && !shutdown_is_in_forked_child();
        if (current.sa_handler == count_signal && !is_deadly) sigaction(number, &displaced[number], NULL);
    }
}

static bool is_ignored(int number) {
    struct sigaction current;
    return sigaction(number, NULL, &current) == 0 && current.sa_handler == SIG_IGN;
}

static bool ends_process(int number) { return number == SIGHUP || number == SIGINT || number == SIGTERM; }

void signals_prepare_process(void) {
    shutdown_watch_forks();
    pthread_atfork(NULL, NULL, signals_hand_back);
    if (!flags.ReduceSignalUsage) {
        install(SIGQUIT, count_signal);
        sigset_t wanted; /* The parent process may have left them blocked. */
        sigemptyset(&wanted);
        for (int number = 1; number <= SIGTERM; number++)
            if (ends_process(number) || number == SIGQUIT) sigaddset(&wanted, number);
        pthread_sigmask(SIG_UNBLOCK, &wanted, NULL);
    }
    struct rlimit files;
    if (flags.MaxFDLimit && getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < files.rlim_max) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

intptr_t signal_register(int number, intptr_t handler) {
    if (number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE || number == SIGQUIT)
        return HANDLER_REFUSED;
    if (ends_process(number) && flags.ReduceSignalUsage) return HANDLER_REFUSED;
    if (ends_process(number) && is_ignored(number)) return HANDLER_IGNORE; /* As nohup has asked. */
    sighandler_t old = install(number, handler == HANDLER_JAVA ? count_signal : (sighandler_t)handler);
    return old == count_signal ? HANDLER_JAVA : (intptr_t)old;
}

bool signal_raise(int number) {
    if (flags.ReduceSignalUsage && (ends_process(number) || number == SIGQUIT)) return false;
    if (ends_process(number) && is_ignored(number)) return false;
    return raise(number) == 0;
}

int signal_number(const char *name) {
    if (strncmp(name, "SIG", 3) == 0) name += 3;
    if (strcmp(name, "IO") == 0) return SIGIO;
    if (strcmp(name, "IOT") == 0) return SIGABRT;
    if (strcmp(name, "CLD") == 0) return SIGCHLD;
    for (int number = 1; number < NSIG; number++)
        if (sigabbrev_np(number) && strcmp(name, sigabbrev_np(number)) == 0) return number;
    return -1;
}

static MAY_THROW Object *look_up(Thread *t, Class *signal_class, Binding table, Object *key) {
    Object *map = object_load_ref(class_mirror(signal_class), bound_field(signal_class, table)->offset);
    Slot value;
    TRY(call_bound_virtual(t, object_class(map), Hashtable_get, ARGS(slot_object(map), slot_object(key)), &value));
    return ref_decode(value.ref);
}

/* Signal.dispatch makes a thread for the handler. This does without one, and allocates nothing. */
static MAY_THROW bool run_handler_here(Thread *t, Class *signal_class, int number) {
    HANDLE_SCOPE(t);
    Slot key;
    TRY(call_bound(t, TRY(boot_class(t, "java/lang/Integer")), Integer_valueOf, ARGS(slot_int(number)), &key));
    Handle signal = handle_new(t, TRY(look_up(t, signal_class, Signal_signals, ref_decode(key.ref))));
    const Class *handler_class = TRY(boot_class(t, "jdk/internal/misc/Signal$Handler"));
    Object *handler = TRY(look_up(t, signal_class, Signal_handlers, handle_get(signal)));
    return call_bound_virtual(t, handler_class, SignalHandler_handle,
                              ARGS(slot_object(handler), slot_object(handle_get(signal))), NULL);
}

/* A process whose heap is full, or that can have no more threads, must still end when it is told to. */
MAY_GC static void dispatch(Thread *t, int number) {
    Class *signal_class = boot_class(t, "jdk/internal/misc/Signal");
    if (signal_class && call_bound(t, signal_class, Signal_dispatch, ARGS(slot_int(number)), NULL)) return;
    exception_take(t);
    if (signal_class && run_handler_here(t, signal_class, number)) return;
    exception_take(t);
    if (ends_process(number)) shutdown_halt(t, 128 + number);
}

MAY_GC static void run_dispatcher(Thread *t, UNUSED void *argument) {
    bool has_settled = false;
    for (int64_t settled_nanos = os_nanos() + SETTLING_NANOS;;) {
        int64_t left = settled_nanos - os_nanos();
        if (!has_settled && left <= 0) {
            has_settled = hooks.process_settled();
            left = RETRY_NANOS;
            settled_nanos = os_nanos() + left;
        }
        uint32_t seen = LOAD_ACQUIRE(arrivals);
        for (int number = 1; number < NSIG; number++)
            for (uint32_t count = __atomic_exchange_n(&pending[number], 0, __ATOMIC_SEQ_CST); count > 0; count--)
                number == SIGQUIT ? hooks.quit_signal(t) : dispatch(t, number);
        safe_region_enter(t);
        os_futex_wait(&arrivals, seen, has_settled ? -1 : left);
        safe_region_leave(t);
    }
}

bool signals_start(Thread *t) {
    TRY(boot_class(t, "java/lang/Shutdown")); /* While there is surely room for it. */
    return java_thread_start_service(t, "Signal Dispatcher", run_dispatcher);
}
