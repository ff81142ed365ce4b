/* The time that virtual threads spend off their carriers. There may be millions, so a fixed number of them are followed
 * from parking to resuming, and each stands for others. */
#pragma once

#include "inspect/profile/call_tree.h"

/* `measures` has a bit for each that is wanted. The caller keeps these three apart. */
void parked_waits_start(CallTree *tree, unsigned measures);
void parked_waits_adapt(void); /* Now and then: it keeps the cost low however often threads park. */
void parked_waits_stop(void);  /* It counts the waits that are under way. */
