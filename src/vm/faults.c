#include "vm/faults.h"

#include "base/hooks.h"
#include "engine/engine.h"
#include "inspect/crash_report.h"
#include "inspect/profile/capture.h"
#include "jdk/jni/support.h"
#include "jdk/unsafe.h"
#include "runtime/shutdown.h"
#include "runtime/signal_chain.h"

#include <errno.h>
#include <stdlib.h>

/* Not deferred, so that the report can get past a fault of its own. */
#define FAULT_OPTIONS (SA_ONSTACK | SA_NODEFER | SA_RESTART)

static bool recover(int number, siginfo_t *info, void *context) {
    TRY((number == SIGSEGV || number == SIGBUS) && !signal_was_sent(info));
    capture_give_up();
    TRY(current_thread);
    return engine_handle_fault(number, context) ||
           (number == SIGBUS && unsafe_recover_from_fault(current_thread, context));
}

static _Noreturn void crash(int number, siginfo_t *info, void *context) {
    crash_report(number, info, context);
    signal(SIGABRT, SIG_DFL);
    if (base_hooks.host_abort) base_hooks.host_abort();
    abort();
}

static bool is_write_error(int number) { return number == SIGPIPE || number == SIGXFSZ; }

/* Broken pipes and oversized files are errors, not deaths. Unlike SIG_IGN, a handler is not inherited by children. */
static void handle_signal(int number, siginfo_t *info, void *context) {
    int saved = errno;
    if (!recover(number, info, context) && !signal_chain_pass_on(number, info, context) && !is_write_error(number))
        crash(number, info, context);
    errno = saved;
}

/* For a host whose own handler comes first. Returns whether the signal was the VM's. */
VM_EXPORT int JVM_handle_linux_signal(int number, siginfo_t *info, void *context, int aborts_if_unknown) {
    if (is_write_error(number) || (info && context && recover(number, info, context))) return true;
    if (aborts_if_unknown && info && context) crash(number, info, context);
    return false;
}

void faults_install_handlers(void) {
    static const int shared[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGPIPE, SIGXFSZ};
    signal_chain_install(shared, COUNT_OF(shared), handle_signal, FAULT_OPTIONS);
    /* The VM wants this one only for its report, so it gives way to any action of the host. */
    struct sigaction current;
    if (sigaction(SIGABRT, NULL, &current) == 0 && current.sa_handler == SIG_DFL)
        sigaction(SIGABRT, &(struct sigaction){.sa_sigaction = crash, .sa_flags = SA_SIGINFO | FAULT_OPTIONS}, NULL);
}
