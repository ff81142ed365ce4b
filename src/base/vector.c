#include "base/vector.h"

#include "base/ledger.h"

#include <string.h>

static uint32_t next_capacity(uint32_t capacity) {
    ASSERT(capacity <= UINT32_MAX / 2);
    return capacity ? 2 * capacity : 4;
}

void *vector_grow(Arena *arena, void *items, uint32_t *capacity, size_t item_bytes) {
    size_t old_bytes = *capacity * item_bytes;
    *capacity = next_capacity(*capacity);
    size_t bytes = *capacity * item_bytes;
    if (!arena) return os_reallocate(items, bytes);
    void *grown = arena_allocate(arena, bytes);
    return old_bytes ? memcpy(grown, items, old_bytes) : grown;
}

void *vector_try_resize(void *items, size_t old_bytes, size_t bytes) {
    PROMISE_SCOPE(promise);
    TRY(promise_add(&promise, bytes, LINE_OPTIONAL));
    char *resized = TRY(os_try_reallocate(items, bytes));
    if (promise.bytes) memset(resized + old_bytes, 0, bytes - old_bytes); /* So that the kernel counts it. */
    return resized;
}

void *vector_try_grow(void *items, uint32_t *capacity, size_t item_bytes) {
    void *grown = TRY(vector_try_resize(items, *capacity * item_bytes, next_capacity(*capacity) * item_bytes));
    *capacity = next_capacity(*capacity);
    return grown;
}
