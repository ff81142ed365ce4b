/* What the memory limit is: the flag's value, or else the cgroup's, which may change while the program runs. */
#pragma once

#include "model/thread.h"

/* Settles flags.MemoryLimit, and the default heap under it. Returns NULL, or why the flags cannot be met. */
const char *limit_initialize(void);
/* Once the heap is sized: the size to reserve addresses for, as the limit may rise. */
size_t limit_heap_to_reserve(void);

/* Looks at the cgroup, if it is time to. True if the limit has changed; the heap has been fitted into it then. */
MAY_GC bool limit_adopt_change(Thread *t);
