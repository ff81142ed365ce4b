/* Whether an atomic, acquiring or releasing access may fault if its address is not a multiple of its size. */
#pragma once

#include "base/base.h"

#ifdef __aarch64__
#define ATOMICS_NEED_ALIGNMENT true
#else
#define ATOMICS_NEED_ALIGNMENT false
#endif
