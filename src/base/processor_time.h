/* How long the calling thread has run. Unlike os_nanos, it costs a system call. */
#pragma once

#include "base/os.h"

#include <time.h>

static inline int64_t processor_nanos(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * NANOS_PER_SECOND + time.tv_nsec;
}
