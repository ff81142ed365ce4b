/* The library's variables as they are before the VM boots. An embedder may try again after a failed start, and no
 * option of the first try may outlive it, whichever room has stored it. */
#pragma once

#include "base/base.h"

void pristine_save(void);
/* Puts back all variables but the word `kept`, and unmaps all that the VM has mapped. The VM has started no thread and
 * installed no handler. */
void pristine_restore(const uint32_t *kept);
void pristine_forget(void);
