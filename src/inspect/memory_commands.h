/* The commands that tell where memory has gone. */
#pragma once

#include "inspect/commands.h"

void heap_info_print(FILE *out);

bool command_collect(const Request *request);
bool command_heap_info(const Request *request);
bool command_metaspace(const Request *request);

/* class_reports.c */
bool command_class_histogram(const Request *request);
bool operation_inspect_heap(const Request *request);
bool command_class_loaders(const Request *request);
