/* The counters that jps, jstat and VisualVM read, under HotSpot's names. A thread of their own samples them, so they
 * cost the program nothing, and a run that ends before the first sample makes no file. */
#pragma once

#include "inspect/perf_file.h"

/* After the heap is made. `describe` adds what is known only higher up; it is called on the sampling thread. */
void perf_counters_start(int64_t start_nanos, void (*describe)(PerfTable *table));
