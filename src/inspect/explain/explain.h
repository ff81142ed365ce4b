/* When a report is made, and where it goes: --explain, --inspect, and uncaught errors. */
#pragma once

#include "inspect/commands.h"

/* For the option --explain; `file` is NULL for text on stderr. Returns NULL, or why the file will not do. */
const char *explain_request(const char *file);
/* Before the heap is made. */
void explain_start(const char *class_path, const char *command);
MAY_GC bool command_explain(const Request *request); /* Tenure.explain [text|short|json|html] */
