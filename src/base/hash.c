#include "base/hash.h"

#include "base/hash_wide.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#ifdef __x86_64__
#include <sys/platform/x86.h>
#define HAS_WIDE_VECTORS CPU_FEATURE_ACTIVE(AVX2)
#else
#define HAS_WIDE_VECTORS false
#endif

#define LEAST_WIDE_BYTES 512

/* XXH3 folds its seed into short input, so that two related pairs could cancel out. Hashing twice keeps them apart. */
uint64_t hash_content(uint64_t seed, const void *data, size_t bytes) {
    bool is_wide = bytes >= LEAST_WIDE_BYTES && HAS_WIDE_VECTORS;
    uint64_t pair[] = {seed, is_wide ? hash_with_wide_vectors(data, bytes) : XXH3_64bits(data, bytes)};
    return XXH3_64bits(pair, sizeof pair);
}

uint64_t hash_text(uint64_t seed, const char *text) { return hash_content(seed, text, strlen(text)); }
