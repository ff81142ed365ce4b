/* The flags that act on the first OutOfMemoryError: dump the heap, run a command, crash or exit. */
#pragma once

#include "model/thread.h"

/* Obeys them before the VM throws the error. */
MAY_GC void out_of_memory_report(Thread *t, const char *message);
/* For each throwable under construction: obeys them if the class library has run out, as of direct memory. */
MAY_GC void out_of_memory_notice(Thread *t, const Object *throwable);
