/* For hash.c: plain XXH3, compiled for AVX2 on x86-64. */
#pragma once

#include "base/base.h"

uint64_t hash_with_wide_vectors(const void *data, size_t bytes);
