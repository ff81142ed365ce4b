/* Hashes of content (XXH3), the same in every run. They guard against accidents, not against an adversary. */
#pragma once

#include "base/base.h"

uint64_t hash_content(uint64_t seed, const void *data, size_t bytes);
uint64_t hash_text(uint64_t seed, const char *text);
static inline uint64_t hash_word(uint64_t seed, uint64_t word) { return hash_content(seed, &word, sizeof word); }
