/* Keeps the last few of the VM's events, for the report of a crash and for VM.info. */
#pragma once

#include "base/base.h"

#include <stdio.h>

void latest_events_start(int64_t start_nanos);
void latest_events_print(FILE *out); /* It neither locks nor allocates. */
