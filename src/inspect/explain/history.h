/* What the collector has done and why, in a fixed amount of memory. It is always kept. */
#pragma once

#include "inspect/explain/report.h"

void history_start(void);
double history_seconds(void);                /* Since then. */
void report_add_collections(Report *report); /* At a safepoint. */
