/* -XX:+UseParallelGC and -XX:+UseParNewGC: the serial policy, with several workers for both kinds of pause or for the
 * minor ones alone. */
#include "gc/collector.h"

const Collector parallel_collector = {
    .name = "Parallel",
    .pool_names = {"PS Eden Space", "PS Survivor Space", "PS Old Gen"},
    .kind_names = {"PS Scavenge", "PS MarkSweep"},
    .has_parallel_minor = true,
    .has_parallel_full = true,
    .collect_young = serial_collect_young,
};

const Collector parnew_collector = {
    .name = "ParNew",
    .pool_names = {"Par Eden Space", "Par Survivor Space", "Tenured Gen"},
    .kind_names = {"ParNew", "MarkSweepCompact"},
    .has_parallel_minor = true,
    .collect_young = serial_collect_young,
};
