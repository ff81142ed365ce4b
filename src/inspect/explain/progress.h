/* A line on stderr that shows a long analysis to be alive. Nothing is written unless stderr is a terminal. */
#pragma once

#include "base/base.h"

extern bool progress_is_wanted; /* Not when another process has asked for the analysis. */

void progress_show(const char *phase, size_t objects);
void progress_clear(void);
