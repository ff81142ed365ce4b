/* Which runs start from a snapshot, and the two runs of the training that make one. */
#pragma once

#include "model/thread.h"

/* With the archive open, or not to be had: restores a snapshot, or else loads the first classes. Returns NULL, or why
 * it can do neither. With -XX:AddSnapshot it ends the process. */
MAY_GC const char *saved_jdk_load(Thread *t, const char *java_home);
const char *saved_jdk_problem(void); /* Why no snapshot was restored, or NULL. */
