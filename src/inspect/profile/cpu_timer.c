/* ITIMER_PROF outlives an exec, and its next signal kills the new program. A POSIX timer does not, but before Linux 6.4
 * it signals the main thread, whichever one is running. */
#include "inspect/profile/cpu_timer.h"

#include "base/os.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <time.h>

static bool posix_timers_signal_running_thread(void) {
    struct utsname system;
    TRY(uname(&system) == 0);
    char *rest;
    long major = strtol(system.release, &rest, 10);
    return major > 6 || (major == 6 && *rest == '.' && strtol(rest + 1, NULL, 10) >= 4);
}

static bool create_posix_timer(timer_t *timer) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
    return posix_timers_signal_running_thread() && timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, timer) == 0;
}

void cpu_timer_set_rate(int rate) {
    static bool is_chosen, is_posix;
    static timer_t timer;
    if (!is_chosen) is_posix = create_posix_timer(&timer);
    is_chosen = true;
    int64_t nanos = rate ? NANOS_PER_SECOND / rate : 0;
    struct timespec interval = {nanos / NANOS_PER_SECOND, nanos % NANOS_PER_SECOND};
    if (is_posix) {
        timer_settime(timer, 0, &(struct itimerspec){interval, interval}, NULL);
    } else {
        struct timeval coarse;
        TIMESPEC_TO_TIMEVAL(&coarse, &interval);
        setitimer(ITIMER_PROF, &(struct itimerval){coarse, coarse}, NULL);
    }
}
