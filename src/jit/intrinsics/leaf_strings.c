#include "arch/sse2.h"
#include "heap/elements.h"
#include "jit/intrinsics/leaf_avx2.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/class.h"

#include <string.h>

#define LANES ((int32_t)sizeof(__m128i))
/* A search in a long text often ends soon. So it tries so many elements before it postpones. */
#define FIRST_TRIED ((int32_t)(LONG_WORK_BYTES / 2))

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
    size_t i = avx2_pays(count) ? avx2_skip_equal(a, b, (size_t)count) : 0;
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

LeafResult leaf_bytes_equal(Ref a, Ref b) {
    if (UNLIKELY(!a || !b)) return LEAF_DECLINES;
    if (length_of(a) != length_of(b)) return false;
    if (leaf_is_long(length_of(a))) return leaf_postpone(leaf_bytes_equal, "LL", a, b);
    return first_difference(bytes_of(a), bytes_of(b), length_of(a)) == length_of(a);
}

LeafResult leaf_latin1_compare(Ref a, Ref b) {
    if (UNLIKELY(!a || !b)) return LEAF_DECLINES;
    int32_t count = MIN(length_of(a), length_of(b));
    if (leaf_is_long(count)) return leaf_postpone(leaf_latin1_compare, "LL", a, b);
    int32_t i = first_difference(bytes_of(a), bytes_of(b), count);
    return i < count ? bytes_of(a)[i] - bytes_of(b)[i] : length_of(a) - length_of(b);
}

static uint16_t element(const uint8_t *text, int32_t i, int shift) {
    return shift ? ((const uint16_t *)text)[i] : text[i];
}
static bool holds(Ref bytes, int32_t count, int shift) {
    return bytes && range_fits(0, count, length_of(bytes) >> shift);
}

LeafResult leaf_utf16_compare_starts(Ref a, Ref b, int32_t a_count, int32_t b_count) {
    if (UNLIKELY(!holds(a, a_count, 1) || !holds(b, b_count, 1))) return LEAF_DECLINES;
    int32_t count = MIN(a_count, b_count);
    if (leaf_is_long(2 * count)) return leaf_postpone(leaf_utf16_compare_starts, "LLII", a, b, a_count, b_count);
    int32_t i = first_difference(bytes_of(a), bytes_of(b), 2 * count) / 2;
    return i < count ? element(bytes_of(a), i, 1) - element(bytes_of(b), i, 1) : a_count - b_count;
}

LeafResult leaf_utf16_compare(Ref a, Ref b) {
    return a && b ? leaf_utf16_compare_starts(a, b, length_of(a) / 2, length_of(b) / 2) : LEAF_DECLINES;
}

static __m128i inflate_eight(const uint8_t *bytes) {
    return _mm_unpacklo_epi8(_mm_loadl_epi64((const __m128i *)bytes), _mm_setzero_si128());
}

static int32_t compare_mixed(Ref latin1, Ref utf16) {
    const uint8_t *narrow = bytes_of(latin1), *wide = bytes_of(utf16);
    int32_t count = MIN(length_of(latin1), length_of(utf16) / 2), i = 0;
    while (i <= count - LANES / 2 &&
           _mm_movemask_epi8(_mm_cmpeq_epi16(inflate_eight(narrow + i), load(wide + 2 * i))) == 0xffff)
        i += LANES / 2;
    while (i < count && narrow[i] == element(wide, i, 1)) i++;
    return i < count ? narrow[i] - element(wide, i, 1) : length_of(latin1) - length_of(utf16) / 2;
}

LeafResult leaf_latin1_compare_to_utf16(Ref a, Ref b) {
    if (UNLIKELY(!a || !b)) return LEAF_DECLINES;
    if (leaf_is_long(MIN(length_of(a), length_of(b)))) return leaf_postpone(leaf_latin1_compare_to_utf16, "LL", a, b);
    return compare_mixed(a, b);
}

LeafResult leaf_utf16_compare_to_latin1(Ref a, Ref b) {
    if (UNLIKELY(!a || !b)) return LEAF_DECLINES;
    if (leaf_is_long(MIN(length_of(a), length_of(b)))) return leaf_postpone(leaf_utf16_compare_to_latin1, "LL", a, b);
    return -compare_mixed(b, a);
}

/* A byte[]'s header is as long as a vector, so the vector that ends at any of its indices can be read. */
static __m128i load_before(const uint8_t *text, int32_t end) { return load(text + end - LANES); }

static unsigned matches_before(const uint8_t *text, int32_t end, int32_t ch) {
    return (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(load_before(text, end), _mm_set1_epi8((char)ch)));
}

LeafResult leaf_latin1_index_of_char(Ref bytes, int32_t ch, int32_t from, int32_t end) {
    if (UNLIKELY(!bytes || !range_fits(from, end - from, length_of(bytes)))) return LEAF_DECLINES;
    if ((uint32_t)ch > UINT8_MAX) return -1;
    int32_t first = MIN(end - from, LANES);
    unsigned matches = matches_before(bytes_of(bytes), from + first, ch) >> (LANES - first);
    if (matches) return from + __builtin_ctz(matches);
    if (leaf_is_long(end - from)) {
        LeafResult early = leaf_latin1_index_of_char(bytes, ch, from, from + FIRST_TRIED);
        return early >= 0 ? early
                          : leaf_postpone(leaf_latin1_index_of_char, "LIII", bytes, ch, from + FIRST_TRIED, end);
    }
    const uint8_t *found =
        from + first < end ? memchr(bytes_of(bytes) + from + first, ch, (size_t)(end - from - first)) : NULL;
    return found ? (int32_t)(found - bytes_of(bytes)) : -1;
}

LeafResult leaf_latin1_last_index_of_char(Ref bytes, int32_t ch, int32_t from) {
    if (UNLIKELY(!bytes)) return LEAF_DECLINES;
    if ((uint32_t)ch > UINT8_MAX) return -1;
    int32_t end = MIN(from, length_of(bytes) - 1) + 1, lowest = leaf_is_long(end) ? end - FIRST_TRIED : 0;
    for (; end > lowest; end -= LANES) {
        unsigned matches = matches_before(bytes_of(bytes), end, ch);
        if (matches) return MAX(end - LANES + 31 - __builtin_clz(matches), -1);
    }
    return lowest ? leaf_postpone(leaf_latin1_last_index_of_char, "LII", bytes, ch, lowest) : -1;
}

static ALWAYS_INLINE __m128i equal_to(const uint8_t *text, int32_t i, uint16_t wanted, int shift) {
    return shift ? _mm_cmpeq_epi16(load(text + 2 * i), _mm_set1_epi16((short)wanted))
                 : _mm_cmpeq_epi8(load(text + i), _mm_set1_epi8((char)wanted));
}

/* The first place from `i` on and below `end` that has these ends, or -1. */
static ALWAYS_INLINE int32_t find_ends(const uint8_t *text, int32_t i, int32_t end, Ends ends, int shift) {
    if (i < end && avx2_pays((end - i) << shift)) i += avx2_skip_to_ends(text + (i << shift), end - i, ends, shift);
    for (; i <= end - (LANES >> shift); i += LANES >> shift) {
        int found = _mm_movemask_epi8(equal_to(text, i, ends.first, shift) &
                                      equal_to(text, i + ends.distance, ends.last, shift));
        if (found) return i + (__builtin_ctz((unsigned)found) >> shift);
    }
    if (i >= end) return -1;
    int32_t last = end - (LANES >> shift); /* It may lie in the header: see load_before. */
    int found = _mm_movemask_epi8(equal_to(text, last, ends.first, shift) &
                                  equal_to(text, last + ends.distance, ends.last, shift)) >>
                ((i - last) << shift);
    return found ? i + (__builtin_ctz((unsigned)found) >> shift) : -1;
}

static ALWAYS_INLINE LeafResult index_of(const void *leaf, Ref bytes, int32_t count, int shift, Ref pattern,
                                         int32_t pattern_count, int pattern_shift, int32_t from) {
    if (UNLIKELY(!holds(bytes, count, shift) || !holds(pattern, pattern_count, pattern_shift) || !pattern_count ||
                 from < 0))
        return LEAF_DECLINES;
    const uint8_t *text = bytes_of(bytes), *wanted = bytes_of(pattern);
    Ends ends = {element(wanted, 0, pattern_shift), element(wanted, pattern_count - 1, pattern_shift),
                 pattern_count - 1};
    int32_t end = count - ends.distance;
    bool is_long = leaf_is_long(((int64_t)end - from) * (1 << shift));
    if (is_long) end = from + FIRST_TRIED;
    for (int32_t i = from;; i++) {
        i = find_ends(text, i, end, ends, shift);
        if (i < 0) break;
        int32_t k = 1;
        if (shift == pattern_shift && ends.distance >= LANES)
            k = memcmp(text + (i << shift), wanted, (size_t)ends.distance << shift) ? 0 : ends.distance;
        else
            while (k < ends.distance && element(text, i + k, shift) == element(wanted, k, pattern_shift)) k++;
        if (k >= ends.distance) return i;
    }
    return is_long ? leaf_postpone(leaf, "LILII", bytes, count, pattern, pattern_count, end) : -1;
}

LeafResult leaf_latin1_index_of(Ref bytes, int32_t count, Ref pattern, int32_t pattern_count, int32_t from) {
    return index_of(leaf_latin1_index_of, bytes, count, 0, pattern, pattern_count, 0, from);
}

LeafResult leaf_utf16_index_of(Ref bytes, int32_t count, Ref pattern, int32_t pattern_count, int32_t from) {
    return index_of(leaf_utf16_index_of, bytes, count, 1, pattern, pattern_count, 1, from);
}

LeafResult leaf_utf16_index_of_latin1(Ref bytes, int32_t count, Ref pattern, int32_t pattern_count, int32_t from) {
    return index_of(leaf_utf16_index_of_latin1, bytes, count, 1, pattern, pattern_count, 0, from);
}

LeafResult leaf_utf16_index_of_char(Ref bytes, int32_t ch, int32_t from, int32_t end) {
    if (UNLIKELY(!holds(bytes, end, 1) || from < 0)) return LEAF_DECLINES;
    if (leaf_is_long(2 * ((int64_t)end - from))) {
        LeafResult early = leaf_utf16_index_of_char(bytes, ch, from, from + FIRST_TRIED);
        return early >= 0 ? early : leaf_postpone(leaf_utf16_index_of_char, "LIII", bytes, ch, from + FIRST_TRIED, end);
    }
    return ch == (uint16_t)ch ? find_ends(bytes_of(bytes), from, end, (Ends){(uint16_t)ch, (uint16_t)ch, 0}, 1) : -1;
}

LeafResult leaf_has_negatives(Ref bytes, int32_t from, int32_t count) {
    if (UNLIKELY(!bytes || !range_fits(from, count, length_of(bytes)))) return LEAF_DECLINES;
    if (leaf_is_long(count))
        return leaf_has_negatives(bytes, from, FIRST_TRIED)
                   ?: leaf_postpone(leaf_has_negatives, "LII", bytes, from, count);
    const uint8_t *p = bytes_of(bytes) + from;
    int32_t skipped = avx2_pays(count) ? avx2_skip_ascii(p, count) : 0;
    for (p += skipped, count -= skipped; count >= LANES; p += LANES, count -= LANES)
        if (_mm_movemask_epi8(load(p))) return true;
    return _mm_movemask_epi8(load_before(p, count)) >> (LANES - count) != 0;
}

LeafResult leaf_count_positives(Ref bytes, int32_t from, int32_t count) {
    if (UNLIKELY(!bytes || !range_fits(from, count, length_of(bytes)))) return LEAF_DECLINES;
    if (leaf_is_long(count)) {
        LeafResult early = leaf_count_positives(bytes, from, FIRST_TRIED);
        return early < FIRST_TRIED ? early : leaf_postpone(leaf_count_positives, "LII", bytes, from, count);
    }
    const uint8_t *p = bytes_of(bytes) + from;
    int32_t i = avx2_pays(count) ? avx2_skip_ascii(p, count) : 0;
    for (; i <= count - LANES; i += LANES) {
        int negatives = _mm_movemask_epi8(load(p + i));
        if (negatives) return i + __builtin_ctz((unsigned)negatives);
    }
    unsigned negatives = (unsigned)_mm_movemask_epi8(load_before(p, count)) >> (LANES - (count - i));
    return i + __builtin_ctz(negatives | 1u << (count - i));
}

/* NULL if the range is not in the array. */
static ALWAYS_INLINE uint16_t *chars_at(Ref array, int32_t index, int32_t count) {
    int shift = array ? object_class(ref_decode(array))->element_shift : 0;
    if (!array || !range_fits(index, count, length_of(array) >> (1 - shift))) return NULL;
    return (uint16_t *)((char *)ref_decode(array) + array_base(shift)) + index;
}

static void inflate_four(const uint8_t *bytes, uint16_t *chars) {
    _mm_storel_epi64((__m128i *)chars, _mm_unpacklo_epi8(_mm_loadu_si32(bytes), _mm_setzero_si128()));
}

static NOINLINE void inflate_many(const uint8_t *bytes, uint16_t *chars, int32_t count) {
    int32_t last = count - LANES / 2;
    for (int32_t i = avx2_pays(count) ? avx2_inflate(bytes, chars, count) : 0; i < last; i += LANES / 2)
        _mm_storeu_si128((__m128i *)(chars + i), inflate_eight(bytes + i));
    _mm_storeu_si128((__m128i *)(chars + last), inflate_eight(bytes + last));
}

/* The last step may overlap those before it. */
void inflate_bytes(const uint8_t *bytes, uint16_t *chars, int32_t count) {
    if (count > LANES) {
        inflate_many(bytes, chars, count);
    } else if (count >= LANES / 2) {
        _mm_storeu_si128((__m128i *)chars, inflate_eight(bytes));
        _mm_storeu_si128((__m128i *)(chars + count - LANES / 2), inflate_eight(bytes + count - LANES / 2));
    } else if (count >= 4) {
        inflate_four(bytes, chars);
        inflate_four(bytes + count - 4, chars + count - 4);
    } else if (count) {
        chars[0] = bytes[0];
        chars[count / 2] = bytes[count / 2];
        chars[count - 1] = bytes[count - 1];
    }
}

__attribute__((flatten)) LeafResult leaf_inflate(Ref from, int32_t from_index, Ref to, int32_t to_index,
                                                 int32_t count) {
    const uint8_t *bytes = bytes_at(from, from_index, count);
    uint16_t *chars = chars_at(to, to_index, count);
    if (UNLIKELY(!bytes || !chars || from == to)) return LEAF_DECLINES;
    if (leaf_is_long(count)) return leaf_postpone(leaf_inflate, "LILII", from, from_index, to, to_index, count);
    inflate_bytes(bytes, chars, count);
    return 0;
}

LeafResult leaf_utf16_get_chars(Ref from, int32_t start, int32_t end, Ref to, int32_t to_index) {
    if (start == end) return 0;
    const uint16_t *source = chars_at(from, start, end - start);
    uint16_t *target = chars_at(to, to_index, end - start);
    if (UNLIKELY(!source || !target)) return LEAF_DECLINES;
    if (leaf_is_long(end - start)) return leaf_postpone(leaf_utf16_get_chars, "LIILI", from, start, end, to, to_index);
    elements_copy(target, source, (size_t)(end - start) * sizeof *target);
    return 0;
}

static bool are_at_most(__m128i chars, uint16_t highest) {
    return _mm_movemask_epi8(_mm_cmpeq_epi8(chars & _mm_set1_epi16((short)~highest), _mm_setzero_si128())) == 0xffff;
}

/* These two store nothing and return false if a char is too high. */
static bool deflate_eight(const uint16_t *chars, uint8_t *bytes, uint16_t highest) {
    __m128i eight = load(chars);
    if (!are_at_most(eight, highest)) return false;
    _mm_storel_epi64((__m128i *)bytes, _mm_packus_epi16(eight, eight));
    return true;
}

/* From four to eight, as the first four and the last four. */
static bool deflate_ends(const uint16_t *chars, uint8_t *bytes, int32_t count, uint16_t highest) {
    __m128i ends = _mm_set_epi64x((int64_t)word_at((const uint8_t *)(chars + count - 4)),
                                  (int64_t)word_at((const uint8_t *)chars));
    if (!are_at_most(ends, highest)) return false;
    __m128i packed = _mm_packus_epi16(ends, ends);
    _mm_storeu_si32(bytes, packed);
    _mm_storeu_si32(bytes + count - 4, _mm_srli_si128(packed, 4));
    return true;
}

/* Copies chars up to the first that is above `highest`, and returns how many that were. */
static ALWAYS_INLINE LeafResult deflate(const void *leaf, Ref from, int32_t from_index, Ref to, int32_t to_index,
                                        int32_t count, uint16_t highest) {
    const uint16_t *chars = chars_at(from, from_index, count);
    uint8_t *bytes = bytes_at(to, to_index, count);
    if (UNLIKELY(!bytes || !chars || from == to)) return LEAF_DECLINES;
    bool is_long = leaf_is_long(count);
    int32_t all = count;
    if (is_long) count = FIRST_TRIED;
    int32_t i = avx2_pays(count) ? avx2_deflate(chars, bytes, count, highest) : 0;
    int32_t last = count - LANES / 2;
    while (i < last && deflate_eight(chars + i, bytes + i, highest)) i += LANES / 2;
    if (last >= 0 ? i >= last && deflate_eight(chars + last, bytes + last, highest)
                  : count >= 4 && deflate_ends(chars, bytes, count, highest))
        i = count;
    for (; i < count; i++) {
        uint16_t ch = LOAD_WHOLE(chars[i]);
        if (ch > highest) break;
        bytes[i] = (uint8_t)ch;
    }
    return is_long && i == count ? leaf_postpone(leaf, "LILII", from, from_index, to, to_index, all) : i;
}

__attribute__((flatten)) LeafResult leaf_encode_latin1(Ref from, int32_t from_index, Ref to, int32_t to_index,
                                                       int32_t count) {
    return deflate(leaf_encode_latin1, from, from_index, to, to_index, count, UINT8_MAX);
}

LeafResult leaf_encode_ascii(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    return deflate(leaf_encode_ascii, from, from_index, to, to_index, count, INT8_MAX);
}

__attribute__((flatten)) LeafResult leaf_compress(Ref from, int32_t from_index, Ref to, int32_t to_index,
                                                  int32_t count) {
    LeafResult copied = deflate(leaf_compress, from, from_index, to, to_index, count, UINT8_MAX);
    return copied == count || copied <= LEAF_POSTPONES ? copied : 0;
}
