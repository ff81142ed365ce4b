#pragma once

#include <signal.h>

void crash_report_prepare(void); /* Takes the memory that a report needs, while that is still safe. */

/* For a signal handler that can be re-entered. Says what happened on stderr, writes the whole report to a file, and
 * runs -XX:OnError. Of several threads that crash, at most one returns. */
void crash_report(int number, const siginfo_t *info, const void *context);
