/* A shared library that is loaded only when a run needs it, so that no other run pays for it. */
#pragma once

#include "base/base.h"

#include <dlfcn.h>
#include <pthread.h>

/* Defines `name`, a struct with a pointer for each function that FUNCTIONS(X) lists, and `bool name_load(void)`, which
 * fills it once and tells whether the library is there with all of them. A header may rename a function by a macro.
 * If the system lacks the library, the lib/ of a bundle may have it. */
#define OPTIONAL_LIBRARY(name, file, FUNCTIONS)                                           \
    static struct {                                                                       \
        FUNCTIONS(OPTIONAL_POINTER)                                                       \
        bool is_loaded;                                                                   \
    } name;                                                                               \
    static void name##_open(void) {                                                       \
        void *library = dlopen(file, RTLD_LAZY) ?: dlopen("$ORIGIN/../" file, RTLD_LAZY); \
        __typeof__(name) found = {.is_loaded = library};                                  \
        FUNCTIONS(OPTIONAL_FIND)                                                          \
        (name) = found;                                                                   \
    }                                                                                     \
    bool name##_load(void);                                                               \
    bool name##_load(void) {                                                              \
        static pthread_once_t once = PTHREAD_ONCE_INIT;                                   \
        pthread_once(&once, name##_open);                                                 \
        return (name).is_loaded;                                                          \
    }

#define OPTIONAL_POINTER(function) __typeof__(function) *(function);
#define OPTIONAL_NAME(function) #function
#define OPTIONAL_FIND(function)                                                \
    found.function = library ? dlsym(library, OPTIONAL_NAME(function)) : NULL; \
    found.is_loaded &= found.function != NULL;
