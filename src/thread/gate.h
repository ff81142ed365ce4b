/* A gate is a lock that may be held across safepoints. Threads queue for it in a safe region. Thread.suspend takes
 * effect only once a thread has left its gates, as it would else hold up all that come after it. */
#pragma once

#include "model/thread.h"

MAY_GC void gate_enter(Thread *t, Lock *gate);
void gate_leave(Lock *gate);
