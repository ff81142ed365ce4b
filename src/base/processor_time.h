/* How long threads have run. Unlike os_nanos, each reading costs a system call. */
#pragma once

#include "base/os.h"

#include <time.h>

static inline int64_t clock_nanos(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return time.tv_sec * NANOS_PER_SECOND + time.tv_nsec;
}

static inline int64_t processor_nanos(void) { return clock_nanos(CLOCK_THREAD_CPUTIME_ID); } /* Of the caller. */
static inline int64_t processor_nanos_of_process(void) { return clock_nanos(CLOCK_PROCESS_CPUTIME_ID); }

/* 0 if the thread has ended, which pthread_getcpuclockid would not survive. The clock's number is the kernel's ABI. */
static inline int64_t processor_nanos_of_thread(int32_t native_id) {
    const uint32_t per_thread = 4, scheduled_time = 2;
    return native_id ? clock_nanos((clockid_t)(~(uint32_t)native_id << 3 | per_thread | scheduled_time)) : 0;
}
