/* Giving memory back: a thread that collects and shrinks the heap once the program has gone quiet after a burst. */
#pragma once

#include "base/base.h"

/* Starts that thread if the heap is big enough to deserve it, counting an object that is about to be made. */
MAY_GC void idle_start_watching(size_t coming_bytes);
