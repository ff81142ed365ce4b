#include "base/console.h"

#include "base/file.h"
#include "base/hooks.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

static FILE *output, *errors;

/* False if the host has no function for that. */
static bool print_through_host(FILE *stream, const char *format, ...) {
    if (!base_hooks.host_print) return false;
    va_list arguments;
    va_start(arguments, format);
    base_hooks.host_print(stream, format, arguments);
    va_end(arguments);
    return true;
}

bool console_write(int descriptor, const char *text, size_t bytes) {
    return print_through_host(descriptor == STDOUT_FILENO ? stdout : stderr, "%.*s", (int)MIN(bytes, INT32_MAX),
                              text) ||
           file_write(descriptor, text, bytes);
}

static ssize_t write_stream(void *descriptor, const char *text, size_t bytes) {
    return console_write((int)(intptr_t)descriptor, text, bytes) ? (ssize_t)bytes : 0;
}

static FILE *open_stream(intptr_t descriptor, FILE *fallback) {
    FILE *stream = fopencookie((void *)descriptor, "w", (cookie_io_functions_t){.write = write_stream});
    if (!stream) return fallback;
    setvbuf(stream, NULL, _IONBF, 0);
    return stream;
}

static void open_streams(void) {
    int saved = errno; /* The message may be about it. */
    output = open_stream(STDOUT_FILENO, stdout);
    errors = open_stream(STDERR_FILENO, stderr);
    errno = saved;
}

static pthread_once_t once = PTHREAD_ONCE_INIT;

FILE *console_output(void) {
    pthread_once(&once, open_streams);
    return output;
}

FILE *console_errors(void) {
    pthread_once(&once, open_streams);
    return errors;
}
