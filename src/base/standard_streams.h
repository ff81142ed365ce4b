#pragma once

#include <fcntl.h>
#include <unistd.h>

/* Moves a descriptor out of the place of a standard stream that the process was started without. */
static inline int above_standard_streams(int number) {
    if (number < 0 || number > STDERR_FILENO) return number;
    int higher = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(number);
    return higher;
}
