/* The file /tmp/perf-PID.map, from which perf learns the names of compiled code. */
#pragma once

#include "model/code.h"

void perf_map_start(void);           /* Obeys PerfMap and DumpPerfMapAtExit. */
void perf_map_add(const Code *code); /* Under PerfMap. */
/* Writes the file for the code that exists now, unless PerfMap keeps it. By a running thread. False with errno set. */
bool perf_map_write(void);
const char *perf_map_path(void);
