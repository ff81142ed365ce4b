#include "base/saved.h"

size_t snapshot_bytes;

void saved_block_free(void *block) {
    uintptr_t start = align_up((uintptr_t)block, OS_PAGE_BYTES);
    uintptr_t end = ((uintptr_t)block + saved_block_bytes(block)) & -OS_PAGE_BYTES;
    if (start < end) os_discard((void *)start, end - start);
}
