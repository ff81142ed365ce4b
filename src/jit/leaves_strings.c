#include "jit/leaves.h"
#include "model/class.h"

#include <emmintrin.h>
#include <string.h>

#define LANES ((int32_t)sizeof(__m128i))

static uint8_t *bytes_of(Ref array) { return ARRAY_DATA(ref_decode(array), uint8_t); }
static int32_t length_of(Ref array) { return array_length(ref_decode(array)); }
static __m128i load(const void *address) { return _mm_loadu_si128(address); }

static uint64_t word_at(const uint8_t *address) {
    uint64_t word;
    memcpy(&word, address, sizeof word);
    return word;
}

/* The first index below `count` at which they differ, or at least `count`. A byte[] fills whole words. */
static ALWAYS_INLINE int32_t first_difference(const uint8_t *a, const uint8_t *b, int32_t count) {
    size_t i = 0;
    for (; i + LANES <= (size_t)count; i += LANES) {
        unsigned unequal = 0xffffu ^ (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(load(a + i), load(b + i)));
        if (unequal) return (int32_t)i + __builtin_ctz(unequal);
    }
    for (; i < (size_t)count; i += sizeof(uint64_t)) {
        uint64_t unequal = word_at(a + i) ^ word_at(b + i);
        if (unequal) return (int32_t)MIN(i + (size_t)__builtin_ctzll(unequal) / 8, (size_t)count);
    }
    return count;
}

int32_t leaf_bytes_equal(Ref a, Ref b) {
    if (UNLIKELY(!a || !b)) return LEAF_DECLINES;
    return length_of(a) == length_of(b) && first_difference(bytes_of(a), bytes_of(b), length_of(a)) == length_of(a);
}

int32_t leaf_latin1_compare(Ref a, Ref b) {
    if (UNLIKELY(!a || !b)) return LEAF_DECLINES;
    int32_t count = MIN(length_of(a), length_of(b)), i = first_difference(bytes_of(a), bytes_of(b), count);
    return i < count ? bytes_of(a)[i] - bytes_of(b)[i] : length_of(a) - length_of(b);
}

/* A hash that happens to be LEAF_DECLINES is computed again by the Java code. */
int32_t leaf_latin1_hash(Ref bytes) {
    if (UNLIKELY(!bytes)) return LEAF_DECLINES;
    const uint8_t *p = bytes_of(bytes), *end = p + length_of(bytes);
    uint32_t hash = 0;
    for (; end - p >= 4; p += 4)
        hash = hash * (31 * 31 * 31 * 31) + (uint32_t)(p[0] * (31 * 31 * 31) + p[1] * (31 * 31) + p[2] * 31 + p[3]);
    while (p < end) hash = 31 * hash + *p++;
    return (int32_t)hash;
}

int32_t leaf_latin1_index_of_char(Ref bytes, int32_t ch, int32_t from, int32_t end) {
    if (UNLIKELY(!bytes || (uint32_t)ch > UINT8_MAX || !range_fits(from, end - from, length_of(bytes))))
        return LEAF_DECLINES;
    const uint8_t *found = memchr(bytes_of(bytes) + from, ch, (size_t)(end - from));
    return found ? (int32_t)(found - bytes_of(bytes)) : -1;
}

int32_t leaf_latin1_index_of(Ref bytes, int32_t count, Ref pattern, int32_t pattern_count, int32_t from) {
    if (UNLIKELY(!bytes || !pattern || pattern_count < 1 || pattern_count > length_of(pattern) || count < 0 ||
                 count > length_of(bytes) || from < 0))
        return LEAF_DECLINES;
    const uint8_t *text = bytes_of(bytes), *wanted = bytes_of(pattern);
    int32_t last = count - pattern_count, i = from;
    __m128i head = _mm_set1_epi8((char)wanted[0]), tail = _mm_set1_epi8((char)wanted[pattern_count - 1]);
    for (; i <= last - (LANES - 1); i += LANES) {
        __m128i both = _mm_and_si128(_mm_cmpeq_epi8(load(text + i), head),
                                     _mm_cmpeq_epi8(load(text + i + pattern_count - 1), tail));
        for (unsigned found = (unsigned)_mm_movemask_epi8(both); found; found &= found - 1)
            if (!memcmp(text + i + __builtin_ctz(found), wanted, (size_t)pattern_count))
                return i + __builtin_ctz(found);
    }
    for (; i <= last; i++)
        if (text[i] == wanted[0] && !memcmp(text + i, wanted, (size_t)pattern_count)) return i;
    return -1;
}

int32_t leaf_has_negatives(Ref bytes, int32_t from, int32_t count) {
    if (UNLIKELY(!bytes || !range_fits(from, count, length_of(bytes)))) return LEAF_DECLINES;
    const uint8_t *p = bytes_of(bytes) + from;
    for (; count >= LANES; p += LANES, count -= LANES)
        if (_mm_movemask_epi8(load(p))) return true;
    uint8_t all = 0;
    while (count--) all |= *p++;
    return all >> 7;
}

/* NULL if the range is not in the array. */
static uint16_t *chars_at(Ref array, int32_t index, int32_t count) {
    int shift = array ? object_class(ref_decode(array))->element_shift : 0;
    if (!array || !range_fits(index, count, length_of(array) >> (1 - shift))) return NULL;
    return (uint16_t *)((char *)ref_decode(array) + array_base(shift)) + index;
}

int32_t leaf_inflate(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    const uint8_t *bytes = bytes_at(from, from_index, count);
    uint16_t *chars = chars_at(to, to_index, count);
    if (UNLIKELY(!bytes || !chars || from == to)) return LEAF_DECLINES;
    int32_t i = 0;
    for (; i <= count - LANES / 2; i += LANES / 2)
        _mm_storeu_si128((__m128i *)(chars + i),
                         _mm_unpacklo_epi8(_mm_loadl_epi64((const __m128i *)(bytes + i)), _mm_setzero_si128()));
    for (; i < count; i++) chars[i] = bytes[i];
    return 0;
}

/* Copies chars up to the first that is above `highest`, and returns how many that were. */
static ALWAYS_INLINE int32_t deflate(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count,
                                     uint16_t highest) {
    const uint16_t *chars = chars_at(from, from_index, count);
    uint8_t *bytes = bytes_at(to, to_index, count);
    if (UNLIKELY(!bytes || !chars || from == to)) return LEAF_DECLINES;
    int32_t i = 0;
    for (; i <= count - LANES / 2; i += LANES / 2) {
        __m128i eight = load(chars + i), excess = _mm_and_si128(eight, _mm_set1_epi16((short)~highest));
        if (_mm_movemask_epi8(_mm_cmpeq_epi8(excess, _mm_setzero_si128())) != 0xffff) break;
        _mm_storel_epi64((__m128i *)(bytes + i), _mm_packus_epi16(eight, eight));
    }
    for (uint16_t ch; i < count && (ch = LOAD_RELAXED(chars[i])) <= highest; i++) bytes[i] = (uint8_t)ch;
    return i;
}

int32_t leaf_encode_latin1(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    return deflate(from, from_index, to, to_index, count, UINT8_MAX);
}

int32_t leaf_encode_ascii(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    return deflate(from, from_index, to, to_index, count, INT8_MAX);
}

int32_t leaf_compress(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    int32_t copied = leaf_encode_latin1(from, from_index, to, to_index, count);
    return copied == count || copied == LEAF_DECLINES ? copied : 0;
}
