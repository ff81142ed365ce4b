/* The commands that tell where memory has gone. */
#pragma once

#include "inspect/commands.h"

void heap_info_print(FILE *out);

MAY_GC bool command_collect(const Request *request);
bool command_heap_info(const Request *request);
MAY_GC bool command_metaspace(const Request *request);

/* class_reports.c */
MAY_GC bool command_class_histogram(const Request *request);
MAY_GC bool operation_inspect_heap(const Request *request);
MAY_GC bool command_class_loaders(const Request *request);
