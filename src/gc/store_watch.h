/* The thread that starts a pause when the write barriers raise their alarm: see heap/store_alarm.h. */
#pragma once

#include "gc/evacuate.h"

MAY_GC void store_watch_start(void); /* Unless it is running. */

/* In a pause, so that the collector's own stores raise no alarm. */
void store_watch_suspend(void);
/* At a safepoint, after a pause that has scanned the cards. `minor` is NULL unless a full Eden has caused that. */
void store_watch_resume(const Evacuation *minor);
