/* The SSE2 intrinsics, in which the VM's short loops over bytes are written. On AArch64, SIMDe gives them in NEON. */
#pragma once

#ifdef __x86_64__
#include <emmintrin.h>
#else
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/sse2.h>
#endif
