/* Making machine code that has been stored as data fit to run. */
#pragma once

#include "base/base.h"

/* Afterwards every thread fetches these bytes as they are now. It comes before their address is published. */
#ifdef __aarch64__
void arch_code_written(void *start, size_t bytes);
#else
static inline void arch_code_written(UNUSED void *start, UNUSED size_t bytes) {}
#endif
