#include "arch/code_sync.h"

#include "base/membarrier.h"

static int command; /* 0 if the kernel has refused both. */

/* It runs as the library is loaded, since the launcher has only one thread then. The second command makes no promise
 * about instructions, but on Arm each return from an interrupt drops those that were fetched. */
__attribute__((constructor)) static void choose_command(void) {
    if (membarrier_register(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE,
                            MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE))
        command = MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE;
    else if (membarrier_register(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, MEMBARRIER_CMD_PRIVATE_EXPEDITED))
        command = MEMBARRIER_CMD_PRIVATE_EXPEDITED;
}

bool arch_can_sync_code(void) { return command != 0; }

/* Cleaning the caches reaches every core, but another core may have fetched the old bytes already. */
void arch_code_written(void *start, size_t bytes) {
    __builtin___clear_cache(start, (char *)start + bytes);
    if (command) membarrier(command);
}
