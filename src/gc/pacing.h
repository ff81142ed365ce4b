/* Pacing keeps a program from outrunning a concurrent marking. The marking has a runway: the bytes that the old
 * generation may take in until it ends. While the program is ahead of its share of that, each thread naps as it
 * allocates. Many short naps thus take the place of one full collection. Threads also nap while the memory for
 * the next pause is not ready, as that pause would else have to wait for it. */
#pragma once

#include "model/thread.h"

/* At a safepoint. `work_bytes` is the most that the marking can find. */
void pacing_begin(size_t work_bytes, size_t runway_bytes);
void pacing_after_minor(size_t eden_bytes, size_t promoted_bytes);
bool pacing_is_behind(void);

/* How long a thread should nap for allocating `bytes`, once so many have been marked. */
int64_t pacing_nap_nanos(size_t bytes, size_t marked_bytes);
MAY_GC void pacing_slow_down(Thread *t, size_t bytes); /* hooks.pace */
