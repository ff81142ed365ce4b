/* The flags that act on the first OutOfMemoryError: dump the heap, run a command, crash or exit. */
#pragma once

#include "model/thread.h"

/* Obeys them before the VM throws the error. */
MAY_GC void out_of_memory_report(Thread *t, const char *message);
extern MAY_GC void (*out_of_memory_dump_heap)(Thread *t, const char *message); /* Set during start-up. */
/* NULL, or told of each error that hooks.out_of_memory has announced, once it exists. It never collects. */
extern void (*out_of_memory_made)(const Thread *t, const Object *error);
/* For each throwable under construction: obeys them if the class library has run out, as of direct memory. */
MAY_GC void out_of_memory_notice(Thread *t, const Object *throwable);
