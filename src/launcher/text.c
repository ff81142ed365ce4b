#include "launcher/launcher.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("tenure: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

char *text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *result;
    if (vasprintf(&result, format, arguments) < 0) fail("out of memory");
    va_end(arguments);
    return result;
}

char *parent_of(const char *path, int levels) {
    char *parent = text("%s", path);
    for (; levels > 0; levels--) {
        char *slash = strrchr(parent, '/');
        if (slash) slash[slash == parent] = '\0'; /* The root keeps its slash. */
    }
    return parent;
}

bool is_option(const char *word, const char *name) {
    size_t length = strlen(name);
    return strncmp(word, name, length) == 0 && (!word[length] || word[length] == '=');
}
