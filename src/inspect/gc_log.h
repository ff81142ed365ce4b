/* The log of collections on standard output, in the format of HotSpot's -Xlog:gc. */
#pragma once

#include "base/base.h"

/* -verbose:gc and -Xlog:gc; with `details`, -Xlog:gc*. To name the collector, it must precede gc_initialize. */
void gc_log_enable(bool details);
void gc_log_disable(void);
bool gc_log_is_enabled(void);
