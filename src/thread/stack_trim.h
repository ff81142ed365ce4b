/* Gives back the stack pages of threads that were once deep and now sleep. */
#pragma once

#include "model/thread.h"

/* At a safepoint. False if the thread is too busy to tell how much of its native stack is in use. */
bool thread_trim_stacks(Thread *thread);
/* The same for each thread that has run since, in short safepoints of its own. For one caller at a time. */
MAY_GC void threads_trim_stacks(Thread *t);
