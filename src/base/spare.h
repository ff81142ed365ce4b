/* Under ulimit -v or -d the kernel may refuse memory where the VM can neither throw nor do without. So a few megabytes
 * are mapped in advance and never touched, to be given up then. The thread gets the error at its next call. */
#pragma once

#include "base/base.h"

void spare_keep(void); /* At start-up. It keeps nothing if there is no such limit. */
/* After a refusal by the kernel. True if some has been given up, so that it is worth trying again. */
bool spare_give_up(void);
/* Whether the kernel would give `bytes` and a little more. It is asked only for much, or while some spare is missing.
 */
bool spare_is_unneeded_for(size_t bytes);
/* The same, but after a refusal the thread has to make room for them at its next call. */
bool spare_is_unneeded_or_owe(size_t bytes);
size_t spare_collect_debt(void); /* The calling thread's; 0 for none. */
bool spare_restore(void);        /* False if some is still missing. */
