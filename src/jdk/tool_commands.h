/* What tools ask about this run, and what the class library has to answer. */
#pragma once

#include "inspect/commands.h"
#include "inspect/perf_file.h"

void command_line_print(FILE *out);

bool command_perf_map(const Request *request);
bool command_version(const Request *request);
bool command_uptime(const Request *request);
bool command_command_line(const Request *request);
MAY_GC bool command_system_properties(const Request *request); /* Also the operation. */
MAY_GC bool operation_agent_properties(const Request *request);

MAY_GC bool command_dump_threads(const Request *request);
MAY_GC bool command_print_scheduler(const Request *request);
MAY_GC bool command_print_pollers(const Request *request);

MAY_GC bool command_start_local_agent(const Request *request);
MAY_GC bool command_start_agent(const Request *request);
MAY_GC bool command_stop_agent(const Request *request);

void perf_describe_vm(PerfTable *table);
