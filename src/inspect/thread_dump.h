/* What each thread is doing, in the format of HotSpot's thread dumps. */
#pragma once

#include "inspect/commands.h"
#include "thread/stack_walk.h"

MAY_GC void thread_dump_print(Thread *t); /* On standard output, for SIGQUIT. */

MAY_GC bool command_thread_print(const Request *request);
MAY_GC bool operation_thread_dump(const Request *request);
MAY_GC bool operation_data_dump(const Request *request);

/* java.lang.Thread.run(Thread.java:840). Safe in a signal handler. */
void frame_describe(const StackWalk *walk, char *text, size_t capacity);
