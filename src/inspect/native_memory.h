/* The memory of each part of the VM, in the format of HotSpot's Native Memory Tracking. */
#pragma once

#include "inspect/commands.h"

MAY_GC bool command_native_memory(const Request *request);
void native_memory_print_at_exit(void); /* -XX:+PrintNMTStatistics */
