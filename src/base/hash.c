#include "base/hash.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* XXH3 folds its seed into short input, so that two related pairs could cancel out. Hashing twice keeps them apart. */
uint64_t hash_content(uint64_t seed, const void *data, size_t bytes) {
    uint64_t pair[] = {seed, XXH3_64bits(data, bytes)};
    return XXH3_64bits(pair, sizeof pair);
}

uint64_t hash_text(uint64_t seed, const char *text) { return hash_content(seed, text, strlen(text)); }
