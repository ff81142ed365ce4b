/* A thread's handles are a stack of blocks. Every block but the current one is full. */
#include "heap/handles.h"

#define BLOCK_SLOTS 250

struct HandleBlock {
    HandleBlock *below, *spare; /* One block is kept above the current one, so that a loop at its edge stays cheap. */
    Ref slots[BLOCK_SLOTS];
};

static Ref *used_end(const Thread *t, HandleBlock *block) {
    return block == t->handle_block ? t->handles_top : block->slots + BLOCK_SLOTS;
}

void handles_grow(Thread *t) {
    HandleBlock *below = t->handle_block, *block = below && below->spare ? below->spare : os_allocate(sizeof *block);
    block->below = below;
    if (below) below->spare = block;
    t->handle_block = block;
    t->handles_top = block->slots;
    t->handles_end = block->slots + BLOCK_SLOTS;
}

void handles_pop_blocks(HandleMark mark) {
    Thread *t = mark.thread;
    while (t->handle_block && t->handle_block->slots + BLOCK_SLOTS != mark.end) {
        HandleBlock *block = t->handle_block;
        t->handle_block = block->below;
        os_free(block->spare);
        block->spare = NULL;
        if (!block->below) os_free(block);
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

void handles_free(Thread *t) { handles_restore(&(HandleMark){.thread = t}); }
