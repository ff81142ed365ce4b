/* Under ulimit -v or -d the kernel may refuse memory where the VM can neither throw nor do without. So a few megabytes
 * are mapped in advance and never touched, to be given up then. The thread gets the error at its next call. */
#pragma once

#include "base/base.h"

void spare_keep(void); /* At start-up. It keeps nothing if there is no such limit. */
/* After a refusal by the kernel. True if some has been given up, so that it is worth trying again. */
bool spare_give_up(void);
bool spare_collect_debt(void); /* Whether the calling thread has given some up since it last asked. */
bool spare_restore(void);      /* False if some is still missing. */
