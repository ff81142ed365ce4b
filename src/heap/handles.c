/* A thread's handles are a stack of blocks. Every block but the current one is full. The first is kept even while the
 * thread has no handles, and handles_end is then NULL, so that a call of native code does not go through malloc. */
#include "heap/handles.h"

#define BLOCK_SLOTS 250

struct HandleBlock {
    HandleBlock *below, *spare; /* One block is kept above the current one, so that a loop at its edge stays cheap. */
    Ref slots[BLOCK_SLOTS];
};

static Ref *used_end(const Thread *t, HandleBlock *block) {
    return block == t->handle_block ? t->handles_top ?: block->slots : block->slots + BLOCK_SLOTS;
}

void handles_grow(Thread *t) {
    HandleBlock *below = t->handle_block;
    if (!below || t->handles_end) {
        t->handle_block = below && below->spare ? below->spare : os_allocate(sizeof(HandleBlock));
        t->handle_block->below = below;
        if (below) below->spare = t->handle_block;
    }
    t->handles_top = t->handle_block->slots;
    t->handles_end = t->handles_top + BLOCK_SLOTS;
}

void handles_pop_blocks(HandleMark mark) {
    Thread *t = mark.thread;
    for (HandleBlock *block = t->handle_block; block && block->slots + BLOCK_SLOTS != mark.end; block = block->below) {
        os_free(block->spare);
        block->spare = NULL;
        t->handle_block = block->below ?: block;
    }
    t->handles_end = mark.end;
}

void handles_visit(Thread *t, RefVisitor *visitor) {
    for (HandleBlock *block = t->handle_block; block; block = block->below)
        for (Ref *slot = block->slots, *end = used_end(t, block); slot < end; slot++) visitor->visit(visitor, slot);
}

bool handles_contain(const Thread *t, const Ref *slot) {
    for (HandleBlock *block = t->handle_block; block; block = block->below)
        if (slot >= block->slots && slot < used_end(t, block)) return true;
    return false;
}

size_t handles_count_since(const Thread *t, HandleMark mark) {
    size_t count = 0;
    for (HandleBlock *block = t->handle_block; block; block = block->below) {
        if (block->slots + BLOCK_SLOTS == mark.end) return count + (size_t)(used_end(t, block) - mark.top);
        count += (size_t)(used_end(t, block) - block->slots);
    }
    return count;
}

void handles_free(Thread *t) {
    handles_restore(&(HandleMark){.thread = t});
    os_free(t->handle_block);
    t->handle_block = NULL;
}
