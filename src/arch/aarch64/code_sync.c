#include "arch/code_sync.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_registered;

static void register_process(void) {
    is_registered = syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0;
}

/* Cleaning the caches reaches every core, but another core may have fetched the old bytes already. The kernel has each
 * drop what it has fetched. Where it refuses, only the cleaning is left. */
void arch_code_written(void *start, size_t bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    __builtin___clear_cache(start, (char *)start + bytes);
    pthread_once(&once, register_process);
    if (is_registered) syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
}
