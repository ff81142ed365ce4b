#include "base/base.h"

#include "base/console.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

__thread const char *fatal_message;

void fatal(const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(console_errors(), "Tenure: fatal error: %s\n", message);
    fatal_message = message;
    abort();
}
