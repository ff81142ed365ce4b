/* Preloaded: refuses every new thread while the file "shortage" exists in the working folder. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

__attribute__((visibility("default"))) int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                                          void *(*body)(void *), void *argument) {
    __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
    return access("shortage", F_OK) == 0 ? EAGAIN : create(thread, attributes, body, argument);
}
