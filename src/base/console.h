/* The VM's own messages. They go straight to standard output and standard error, or to an embedder's vfprintf hook.
 * The C library's stdout and stderr are the host's: a thread of its own may hold their locks for ever. */
#pragma once

#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>

/* Unbuffered. */
FILE *console_output(void);
FILE *console_errors(void);
/* For STDOUT_FILENO or STDERR_FILENO. It takes no lock. All of the bytes, or false. */
bool console_write(int descriptor, const char *text, size_t bytes);
