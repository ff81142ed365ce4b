/* Waiting without leaving the processor. */
#pragma once

static inline void arch_spin_pause(void) { __builtin_ia32_pause(); }
