/* Reports on OutOfMemoryErrors. Each is made at the throw, while the frames still hold their locals, and is kept for as
 * long as its error lives, in case that is not caught.
 *
 * What has run out may be addresses, or memory that the kernel will commit, so some is set aside from the start. It is
 * not resident; under a memory limit, the limit's margin has room for the pages. */
#pragma once

#include "inspect/explain/report.h"

/* Before the heap is made. With `are_whole` a study may take as much memory as any report. */
void error_studies_start(bool are_whole);

/* The rest is for a safepoint. */

/* The report on this very error or, if there was no time for one at its throw, on the present. NULL if there is no time
 * now either, which the first error is never told. The caller frees it. */
Report *error_studies_take(const Object *error);

/* Between these two, what is set aside is free for making and writing a report. */
void error_reserve_release(void);
void error_reserve_restore(void);
