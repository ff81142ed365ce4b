#include "thread/remote_fence.h"

#include "base/membarrier.h"

#define CALLS_TO_REGISTER (2 * 1000 * 1000) /* Their fences have cost about as much as registering does. */

bool fences_are_remote;
static uint32_t calls;

bool remote_fence_is_due(uint32_t new_calls) {
    if (LOAD_HINT(calls) >= CALLS_TO_REGISTER) return false;
    uint32_t before = __atomic_fetch_add(&calls, new_calls, RELAXED_COUNT);
    return before < CALLS_TO_REGISTER && before + new_calls >= CALLS_TO_REGISTER;
}

void remote_fence_register(void) {
    if (membarrier_register(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, MEMBARRIER_CMD_PRIVATE_EXPEDITED))
        STORE_RELEASE(fences_are_remote, true);
}

/* If this reads false, the limit was stored before any stub could read true, and so that stub sees the limit. */
void remote_fence(void) {
    FULL_FENCE();
    if (LOAD_ORDERED_BY(remote_fence, fences_are_remote)) membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}
