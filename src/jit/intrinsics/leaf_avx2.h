/* The long stretches of the leaf functions' loops, in AVX2. Each takes whole vectors only, and returns how many
 * elements it has dealt with, which may be none. The leaf goes on from there in SSE2. */
#pragma once

#include "arch/cpu.h"

/* Other processors have none of these functions, and the constant lets the C compiler drop their calls. */
#ifdef __x86_64__
#define HAS_AVX2 cpu.avx2
#else
#define HAS_AVX2 false
#endif
static ALWAYS_INLINE bool avx2_pays(int64_t bytes) { return bytes >= 64 && HAS_AVX2; }

size_t avx2_skip_equal(const uint8_t *a, const uint8_t *b, size_t count);
int32_t avx2_skip_ascii(const uint8_t *bytes, int32_t count);
int32_t avx2_inflate(const uint8_t *bytes, uint16_t *chars, int32_t count);
int32_t avx2_deflate(const uint16_t *chars, uint8_t *bytes, int32_t count, uint16_t highest);

/* What a match must have: its first element, and its last, which is `distance` further on. */
typedef struct {
    uint16_t first, last;
    int32_t distance;
} Ends;

/* Skips those of `count` places at which no match starts. An element has 1 << shift bytes. */
int32_t avx2_skip_to_ends(const uint8_t *text, int32_t count, Ends ends, int shift);

/* The letter is B, C, S or I, or U for unsigned bytes. */
int32_t avx2_hash(uint32_t *hash, const uint8_t *elements, int32_t count, char letter);
/* That of all the bytes of a Latin-1 string, which follow a byte[]'s header. */
int32_t avx2_short_text_hash(const uint8_t *bytes, int32_t count);
