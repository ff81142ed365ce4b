/* Heap dumps in the HPROF format. One of live objects only collects first. */
#pragma once

#include "inspect/commands.h"

/* Returns 0 or an errno. A file that exists is left alone, and one that cannot be finished is removed. */
MAY_GC int heap_dump_write(Thread *t, const char *path, bool of_live_only);
/* -XX:+HeapDumpOnOutOfMemoryError, once the flag has been checked. */
MAY_GC void heap_dump_on_error(Thread *t, const char *message);

MAY_GC bool command_heap_dump(const Request *request);
MAY_GC bool operation_dump_heap(const Request *request);
