/* Turns the VM's events into the lines of its logs. */
#pragma once

#include "inspect/log.h"

/* After the options have set the outputs' levels. To name the collector, it must precede gc_initialize. */
void event_log_start(void);
void event_log_follow_levels(void); /* By a running thread, after they have changed. */
/* Turns a topic on or off on standard output while the VM runs. */
void event_log_switch(LogTopic topic, bool is_on);
