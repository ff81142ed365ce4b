/* An earlier run's profile may not fit this run, and optimized code counts nothing. So while there is such code, the
 * compiler's thread samples the running threads, and profiles afresh each such method that takes much of their time. */
#pragma once

#include "model/thread.h"

int64_t review_nanos_left(void); /* Until the next sample. */
MAY_GC void review_if_due(Thread *t);
