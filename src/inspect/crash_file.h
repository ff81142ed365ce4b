#pragma once

#include <limits.h>

/* Opens the file for the report of a crash, and gives its name. It tries `wanted`, unless that is empty, and then
 * hs_err_pid<pid>.log in the working folder and in /tmp. Returns -1 if all fail. Safe in a signal handler. */
int crash_file_open(const char *wanted, char path[PATH_MAX]);
