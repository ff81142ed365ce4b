/* Giving memory back: a thread that collects and shrinks the heap once the program has gone quiet after a burst. */
#pragma once

#include "base/base.h"

/* Starts that thread if the heap has become big enough to deserve it. */
MAY_GC void idle_start_watching(void);
