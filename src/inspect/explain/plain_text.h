#pragma once

#include "base/base.h"

#include <stdio.h>

/* Prints a line as UTF-8, with control characters escaped: a name may neither forge a line nor drive a terminal. */
void print_line(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);
