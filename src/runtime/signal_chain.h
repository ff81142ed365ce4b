/* Signals that the VM shares with its host. The VM's handler comes first, and passes on what is not its own: to the
 * handler that was there before or, where the JDK's libjsig.so is loaded, to one that a library has set since. */
#pragma once

#include "base/base.h"

#include <signal.h>

typedef void (*SignalHandler)(int number, siginfo_t *info, void *context);

/* `options` are SA_ flags. Under -XX:+AllowUserSignalHandlers a handler of the host stays in place. */
void signal_chain_install(const int *numbers, size_t count, SignalHandler handler, int options);
/* True, once for each signal, if a library has put its handler in place of the VM's without being allowed to. */
bool signal_chain_notice_replacement(int number);
/* From the VM's handler: runs the host's as the kernel would have. False if the signal is to take its default course.
 */
bool signal_chain_pass_on(int number, siginfo_t *info, void *context);

/* Whether a process has sent it, so that it is no fault of the instruction that it has interrupted. */
static inline bool signal_was_sent(const siginfo_t *info) { return info->si_code <= 0; }
