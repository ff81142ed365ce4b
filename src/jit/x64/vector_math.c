/* The JDK comes with a library of mathematical functions on vectors, which take and return them in registers. */
#include "classfile/descriptor.h"
#include "jit/vector_ops.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static void *library;

/* It lies beside a library that every run has loaded. */
static void open_library(void) {
    char folder[PATH_MAX], path[PATH_MAX + 16];
    void *neighbour = dlopen("libjava.so", RTLD_LAZY | RTLD_NOLOAD);
    if (!neighbour || dlinfo(neighbour, RTLD_DI_ORIGIN, folder)) return;
    snprintf(path, sizeof path, "%s/libjsvml.so", folder);
    library = dlopen(path, RTLD_LAZY);
}

bool target_load_vector_math(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    return library;
}

/* The JDK itself uses the library's pow only for the widest vectors. */
const void *target_vector_math(const char *function, char lane, int bytes) {
    if (bytes < 64 && !strcmp(function, "pow")) return NULL;
    char symbol[64];
    snprintf(symbol, sizeof symbol, "__jsvml_%s%s%d_ha_%s", function, lane == 'F' ? "f" : "", bytes >> type_shift(lane),
             bytes == 64 ? "z0" : "l9");
    return dlsym(library, symbol);
}
