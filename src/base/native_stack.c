#include "base/native_stack.h"

#include "base/flags.h"
#include "base/os.h"
#include "base/spare.h"

#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

/* The stack of the process's first thread, for which the C library would read /proc. Its top is found from the
 * program's name, which the kernel has put there. */
static NativeStack first_stack(void) {
    struct rlimit limit;
    if (gettid() != getpid() || getrlimit(RLIMIT_STACK, &limit) != 0) return (NativeStack){0};
    uintptr_t top = align_up(getauxval(AT_EXECFN), OS_PAGE_BYTES);
    size_t bytes = MIN(limit.rlim_cur, top);
    return (NativeStack){top - bytes, bytes};
}

NativeStack native_stack_of_thread(void) {
    pthread_attr_t attributes;
    int error = pthread_getattr_np(pthread_self(), &attributes);
    if (error == ENOMEM && spare_give_up()) error = pthread_getattr_np(pthread_self(), &attributes);
    if (error) return first_stack();
    void *bottom;
    size_t bytes;
    pthread_attr_getstack(&attributes, &bottom, &bytes);
    pthread_attr_destroy(&attributes);
    return (NativeStack){(uintptr_t)bottom, bytes};
}

NativeStack native_stack_around(uintptr_t address) {
    NativeStack found = {0, address + 1}; /* Without /proc, nothing is known of its end. */
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return found;
    for (uintptr_t start, end; fscanf(maps, "%" SCNxPTR "-%" SCNxPTR "%*[^\n]", &start, &end) == 2 && start <= address;)
        if (address < end) found = (NativeStack){start, end - start};
    fclose(maps);
    return found;
}

static size_t thread_local_bytes;

static int add_thread_locals(struct dl_phdr_info *library, UNUSED size_t size, UNUSED void *context) {
    for (const ElfW(Phdr) *part = library->dlpi_phdr; part != library->dlpi_phdr + library->dlpi_phnum; part++)
        if (part->p_type == PT_TLS) thread_local_bytes += part->p_memsz + part->p_align;
    return 0;
}

/* Once is enough: libraries that are loaded later keep theirs elsewhere. */
static void count_thread_locals(void) { dl_iterate_phdr(add_thread_locals, NULL); }

size_t native_stack_bytes_for(size_t usable_bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    usable_bytes = MAX(usable_bytes, (size_t)PTHREAD_STACK_MIN); /* On Arm that is 128 KB. */
    if (!flags.AdjustStackSizeForTLS) return usable_bytes;
    pthread_once(&once, count_thread_locals);
    return usable_bytes + (thread_local_bytes & -LEAST_PAGE_BYTES); /* Each stack has so much to spare. */
}
