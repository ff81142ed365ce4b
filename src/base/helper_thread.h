/* Threads that do chores in plain C. They are not attached to the VM, get no signals, and nobody joins them. */
#pragma once

#include "base/base.h"

typedef enum {
    ON_ANY_PROCESSOR,
    ON_ANOTHER_PROCESSOR, /* The kernel tends to start a thread on its creator's, where a short one gains nothing. */
} Placement;

bool helper_thread_start(void *run(void *unused), Placement placement); /* False if the system refuses. */
