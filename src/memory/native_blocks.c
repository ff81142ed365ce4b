#include "memory/native_blocks.h"

#include "base/process_memory.h"
#include "base/table.h"
#include "memory/limit.h"
#include "memory/native_growth.h"

#include <malloc.h>

#define LARGE_BLOCK_BYTES (64 * KB)
#define REMAPPED_BLOCK_BYTES (32 * MB) /* From this size on, realloc moves a block's pages and makes no copy. */

typedef struct {
    size_t bytes;
    Promise untouched;
} Block;

static NativeBlocksLock lock; /* Guards the table and its blocks. */
static Table blocks;          /* The large ones, by address. */

/* Returns what was still promised to it. */
static Promise forget(void *address) {
    if (!LOAD_RECHECKED_BY(lock, blocks.count)) return (Promise){0};
    LOCK_SCOPE(&lock);
    Block *block = table_get(&blocks, address);
    if (!block) return (Promise){0};
    Promise untouched = block->untouched;
    table_remove(&blocks, address);
    os_free(block);
    return untouched;
}

void native_block_disown(void *block) {
    Promise untouched = forget(block);
    promise_settle(&untouched);
}

void native_block_adopt(void *address, size_t bytes, Promise *promise) {
    native_block_disown(address); /* Native code may have freed a block that was here. */
    Block *block = os_allocate(sizeof *block);
    *block = (Block){bytes, *promise};
    *promise = (Promise){0};
    LOCK_SCOPE(&lock);
    table_put(&blocks, address, block);
}

/* Takes over the promise. */
static void watch(char *address, size_t bytes, Promise *promise) {
    if (!ledger_is_kept() || !bytes) return;
    if (bytes >= LARGE_BLOCK_BYTES) return native_block_adopt(address, bytes, promise);
    for (size_t offset = 0; offset < bytes; offset += OS_PAGE_BYTES)
        __atomic_fetch_or(&address[offset], 0, RELAXED_WHOLE);
    __atomic_fetch_or(&address[bytes - 1], 0, RELAXED_WHOLE);
}

static MAY_GC bool make_room(Thread *t, Promise *promise, size_t bytes) {
    native_growth_follow(t, bytes);
    return bytes < LARGE_BLOCK_BYTES ? limit_make_room(t, bytes) : limit_promise(t, promise, bytes);
}

void *native_block_allocate(Thread *t, size_t bytes) {
    PROMISE_SCOPE(promise);
    TRY(make_room(t, &promise, bytes));
    char *block = TRY(malloc(bytes));
    watch(block, bytes, &promise);
    return block;
}

void *native_block_resize(Thread *t, void *old, size_t bytes) {
    size_t held = malloc_usable_size(old), more = bytes - MIN(held, bytes);
    size_t needed = more && held < REMAPPED_BLOCK_BYTES ? bytes : more;
    PROMISE_SCOPE(promise);
    if (needed) TRY(make_room(t, &promise, needed));
    promise.bytes += forget(old).bytes;
    char *block = realloc(old, bytes);
    if (block)
        watch(block, bytes, &promise);
    else if (bytes && old)
        watch(old, held, &promise);
    return block;
}

void native_block_free(void *block) {
    native_block_disown(block);
    free(block);
}

static size_t untouched_bytes(const PageMap *pages, const char *address, size_t bytes) {
    return bytes - MIN(page_map_resident(pages, address, bytes), bytes);
}

void native_blocks_find_touched(void) {
    LOCK_SCOPE(&lock);
    PageMap pages = page_map_open();
    bool is_hidden = !page_map_resident(&pages, &blocks, sizeof blocks);
    TABLE_FOR_EACH(&blocks, entry) {
        Block *block = entry->value;
        if (!block->untouched.bytes) continue;
        size_t untouched = is_hidden ? 0 : untouched_bytes(&pages, entry->key, block->bytes);
        if (untouched >= block->untouched.bytes) continue;
        ledger_settle(block->untouched.bytes - untouched);
        block->untouched.bytes = untouched;
    }
    page_map_close(&pages);
}
