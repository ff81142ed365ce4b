#include "base/vector.h"

#include <string.h>

void *vector_grow(Arena *arena, void *items, uint32_t *capacity, size_t item_bytes) {
    ASSERT(*capacity <= UINT32_MAX / 2);
    size_t old_bytes = *capacity * item_bytes;
    *capacity = *capacity ? 2 * *capacity : 4;
    size_t bytes = *capacity * item_bytes;
    if (!arena) return os_reallocate(items, bytes);
    void *grown = arena_allocate(arena, bytes);
    return old_bytes ? memcpy(grown, items, old_bytes) : grown;
}
