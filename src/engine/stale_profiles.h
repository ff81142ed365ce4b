/* An earlier run's profile may not fit this run. A method that is called often gets a new one anyway, but optimized
 * code does not count its loops. So while there is such code, a compiler thread samples the running threads, and
 * profiles afresh each such method that spends much of its time in places that were to be rare. Samples become rare
 * while they find no such code running, and end once none is installed. */
#pragma once

#include "model/thread.h"

bool stale_profiles_note_code(void); /* After its installation. True if the compiler's thread must be roused for it. */
/* These are for the compiler's thread. */
int64_t stale_profiles_nanos_left(void); /* Until the next sample; INT64_MAX if there will be none. */
MAY_GC void stale_profiles_sample_if_due(Thread *t);
