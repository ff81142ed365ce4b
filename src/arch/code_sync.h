/* Making machine code that has been stored as data fit to run. */
#pragma once

#include "base/base.h"

/* Afterwards every thread fetches these bytes as they are now. It comes before their address is published.
 * Unless arch_can_sync_code, it only cleans the caches. */
#ifdef __aarch64__
void arch_code_written(void *start, size_t bytes);
bool arch_can_sync_code(void);
#else
static inline void arch_code_written(UNUSED void *start, UNUSED size_t bytes) {}
static inline bool arch_can_sync_code(void) { return true; }
#endif
