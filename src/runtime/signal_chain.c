#include "runtime/signal_chain.h"

#include "base/flags.h"

#include <dlfcn.h>

static struct sigaction earlier[NSIG];
static SignalHandler installed[NSIG];
static struct sigaction *(*libjsig_action)(int number);

static bool is_function(sighandler_t handler) { return handler != SIG_DFL && handler != SIG_IGN; }

void signal_chain_install(const int *numbers, size_t count, SignalHandler handler, int options) {
    /* Before the next step, in which libjsig takes even a question for the VM's claim to the signal. */
    for (size_t i = 0; i < count; i++) sigaction(numbers[i], NULL, &earlier[numbers[i]]);
    void (*begin)(void) = dlsym(RTLD_DEFAULT, "JVM_begin_signal_setting");
    void (*end)(void) = begin ? dlsym(RTLD_DEFAULT, "JVM_end_signal_setting") : NULL;
    if (end) {
        libjsig_action = dlsym(RTLD_DEFAULT, "JVM_get_signal_action");
        begin();
    } else {
        dlerror(); /* The host's next call must not find this failure. */
    }
    for (size_t i = 0; i < count; i++) {
        const struct sigaction *host = &earlier[numbers[i]];
        bool has_handler = is_function(host->sa_handler);
        if (has_handler && flags.AllowUserSignalHandlers) continue;
        /* The host's handler runs on the stack that it has asked for. */
        int dropped = has_handler ? SA_ONSTACK & ~host->sa_flags : 0, added = host->sa_flags & SA_ONSTACK;
        struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | added | (options & ~dropped)};
        sigaction(numbers[i], &action, NULL);
        installed[numbers[i]] = handler;
    }
    if (end) end();
}

bool signal_chain_notice_replacement(int number) {
    TRY(!libjsig_action && !flags.AllowUserSignalHandlers);
    SignalHandler own = LOAD_GUESS(installed[number]);
    struct sigaction current;
    return own && sigaction(number, NULL, &current) == 0 && current.sa_sigaction != own &&
           COMPARE_AND_SET(installed[number], own, NULL);
}

bool signal_chain_pass_on(int number, siginfo_t *info, void *context) {
    TRY(flags.UseSignalChaining);
    struct sigaction *action = (libjsig_action ? libjsig_action(number) : NULL) ?: &earlier[number];
    struct sigaction host = *action;
    if (host.sa_handler == SIG_IGN) return signal_was_sent(info); /* A fault would only come again. */
    if (host.sa_flags & SA_RESETHAND)
        host.sa_handler = __atomic_exchange_n(&action->sa_handler, SIG_DFL, __ATOMIC_SEQ_CST);
    TRY(is_function(host.sa_handler));

    sigset_t blocked, before;
    sigorset(&blocked, &host.sa_mask, &((ucontext_t *)context)->uc_sigmask);
    if (!(host.sa_flags & SA_NODEFER)) sigaddset(&blocked, number);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    if (host.sa_flags & SA_SIGINFO)
        host.sa_sigaction(number, info, context);
    else
        host.sa_handler(number);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return true;
}
