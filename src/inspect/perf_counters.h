/* The counters that jps, jstat and VisualVM read, under HotSpot's names. A thread of their own samples them, so they
 * never hold up the program. */
#pragma once

#include "inspect/perf_file.h"

/* After the heap is made. */
void perf_counters_prepare(int64_t start_nanos);
bool perf_counters_publish(void); /* Starts that thread, which makes the file. False if the system refuses it. */
