/* A program can fill the field log without allocating, and the barrier cannot collect. So a thread of its own starts a
 * pause when the log is full. */
#pragma once

#include "base/base.h"

MAY_GC void log_watch_start(void); /* Unless it is running, or nothing is logged. */
