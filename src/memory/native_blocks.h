/* Blocks from malloc that Java code asks for, and may touch at any later time. Under a limit they count from the
 * start: a small one is touched at once, and a large one stays promised until its pages are found resident. */
#pragma once

#include "base/ledger.h"
#include "model/thread.h"

/* Like malloc and realloc. NULL if there is no room, whatever is freed. */
MAY_GC void *native_block_allocate(Thread *t, size_t bytes);
MAY_GC void *native_block_resize(Thread *t, void *block, size_t bytes);
void native_block_free(void *block);

/* For a block that comes from elsewhere, such as a private mapping. The first takes over the promise. */
void native_block_adopt(void *block, size_t bytes, Promise *promise);
void native_block_disown(void *block);

void native_blocks_find_touched(void); /* For the ledger. */
