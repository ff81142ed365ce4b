/* -XX:+VerifyHeap, for reference counts. */
#pragma once

#include "base/base.h"

/* At a safepoint: traces the references of all old objects and of the threads' lists, and compares the tally with each
 * count and its pending changes. Returns the first fault, or NULL. */
const char *check_counts(void);
