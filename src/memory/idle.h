/* Giving memory back: a thread that collects the heap, and trims what else has grown, while the program is quiet. */
#pragma once

#include "base/base.h"

MAY_GC bool idle_start_watching(void); /* False if the system refuses the thread. */
