/* The system call with which one thread has the kernel interrupt all others of the process. */
#pragma once

#include "base/base.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline bool membarrier_try(int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

/* Once the process has a second thread, registering waits for every processor, which takes milliseconds. */
static inline bool membarrier_register(int registration, int command) {
    return membarrier_try(registration) && membarrier_try(command);
}

/* For a command that has been registered. */
static inline void membarrier(int command) {
    while (!membarrier_try(command))
        if (errno != ENOMEM) fatal("the kernel has stopped allowing membarrier (error %d)", errno);
}
