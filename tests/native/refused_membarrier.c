/* Preloaded, it refuses the commands of membarrier that are in the mask REFUSED_MEMBARRIERS, as an old kernel or a
 * sandbox does. It prints each command that it lets through, and whether the process's first thread gave it. */
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) long syscall(long number, ...) {
    long (*next)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    long words[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++) words[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_membarrier) {
        if (words[0] & strtol(getenv("REFUSED_MEMBARRIERS") ?: "0", NULL, 10)) {
            errno = EINVAL;
            return -1;
        }
        dprintf(STDOUT_FILENO, "membarrier %d by %s\n", (int)words[0], gettid() == getpid() ? "first" : "other");
    }
    return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
