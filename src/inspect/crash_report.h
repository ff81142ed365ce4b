#pragma once

#include <signal.h>

/* For a signal handler that can be re-entered. Says what happened, and where in C and in Java, on stderr and in the
 * file of -XX:ErrorFile. Of several threads that crash, only one returns. */
void crash_report(int number, const siginfo_t *info, const void *context);
