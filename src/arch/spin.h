/* Waiting without leaving the processor. */
#pragma once

#ifdef __aarch64__
static inline void arch_spin_pause(void) { __asm__ volatile("isb"); } /* On most cores `yield` takes no time. */
#else
static inline void arch_spin_pause(void) { __builtin_ia32_pause(); }
#endif
