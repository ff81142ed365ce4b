#include "vm/faults.h"

#include "engine/engine.h"
#include "inspect/crash_report.h"
#include "jdk/unsafe.h"

#include <signal.h>
#include <stdlib.h>

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
static struct sigaction earlier[NSIG];
static void (*on_abort)(void);

/* An embedder may have its own use for faults. */
static bool pass_on(int number, siginfo_t *info, void *context) {
    const struct sigaction *action = &earlier[number];
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) return false;
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(number, info, context);
    else
        action->sa_handler(number);
    return true;
}

static void handle_fault(int number, siginfo_t *info, void *context) {
    if (current_thread && (number == SIGSEGV || number == SIGBUS)) {
        if (engine_handle_fault(number, context)) return;
        if (number == SIGBUS && unsafe_recover_from_fault(current_thread, context)) return;
    }
    if (pass_on(number, info, context)) return;
    crash_report(number, info, context);
    signal(SIGABRT, SIG_DFL);
    if (on_abort) on_abort();
    abort();
}

void faults_install_handlers(void (*abort_hook)(void)) {
    on_abort = abort_hook;
    /* Not deferred, so that the report can get past a fault of its own. */
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
        sigaction(fault_signals[i], &action, &earlier[fault_signals[i]]);
}
