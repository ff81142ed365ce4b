/* The JDK's part of the start-up cache: which files a run uses, having them made anew, and the training run's end. */
#pragma once

#include "model/thread.h"

/* Before the first symbol is made. Returns the path of the records that go with the archive, or NULL. */
const char *jdk_part_open(const char *java_home);
/* System.initPhase2, with the saved module graph if the options allow. */
MAY_THROW bool jdk_part_start_modules(Thread *t, Class *system);
