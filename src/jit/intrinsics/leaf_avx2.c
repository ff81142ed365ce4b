#include "jit/intrinsics/leaf_avx2.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))
#define VECTOR_BYTES 32

typedef uint32_t Ints __attribute__((vector_size(VECTOR_BYTES)));

AVX2 static __m256i load(const void *address) { return _mm256_loadu_si256(address); }
AVX2 static uint32_t top_bits(__m256i bytes) { return (uint32_t)_mm256_movemask_epi8(bytes); }

AVX2 size_t avx2_skip_equal(const uint8_t *a, const uint8_t *b, size_t count) {
    size_t i = 0;
    while (i + VECTOR_BYTES <= count && top_bits(_mm256_cmpeq_epi8(load(a + i), load(b + i))) == UINT32_MAX)
        i += VECTOR_BYTES;
    return i;
}

AVX2 int32_t avx2_skip_ascii(const uint8_t *bytes, int32_t count) {
    int32_t i = 0;
    while (i <= count - VECTOR_BYTES && !top_bits(load(bytes + i))) i += VECTOR_BYTES;
    return i;
}

AVX2 int32_t avx2_inflate(const uint8_t *bytes, uint16_t *chars, int32_t count) {
    int32_t i = 0;
    for (; i <= count - VECTOR_BYTES / 2; i += VECTOR_BYTES / 2)
        _mm256_storeu_si256((__m256i *)(chars + i), _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)(bytes + i))));
    return i;
}

AVX2 int32_t avx2_deflate(const uint16_t *chars, uint8_t *bytes, int32_t count, uint16_t highest) {
    int32_t i = 0;
    for (; i <= count - VECTOR_BYTES; i += VECTOR_BYTES) {
        __m256i low = load(chars + i), high = load(chars + i + VECTOR_BYTES / 2);
        if (!_mm256_testz_si256(low | high, _mm256_set1_epi16((short)~highest))) break;
        /* Packing works within each half, and so swaps the middle quarters. */
        _mm256_storeu_si256((__m256i *)(bytes + i), _mm256_permute4x64_epi64(_mm256_packus_epi16(low, high), 0xd8));
    }
    return i;
}

AVX2 static ALWAYS_INLINE __m256i equal_to(const uint8_t *address, uint16_t element, int shift) {
    return shift ? _mm256_cmpeq_epi16(load(address), _mm256_set1_epi16((short)element))
                 : _mm256_cmpeq_epi8(load(address), _mm256_set1_epi8((char)element));
}

AVX2 static ALWAYS_INLINE int32_t skip_to_ends(const uint8_t *text, int32_t count, Ends ends, int shift) {
    int32_t i = 0, lanes = VECTOR_BYTES >> shift;
    for (; i <= count - lanes; i += lanes, text += VECTOR_BYTES) {
        uint32_t found =
            top_bits(equal_to(text, ends.first, shift) & equal_to(text + (ends.distance << shift), ends.last, shift));
        if (found) return i + (__builtin_ctz(found) >> shift);
    }
    return i;
}

AVX2 int32_t avx2_skip_to_ends(const uint8_t *text, int32_t count, Ends ends, int shift) {
    return shift ? skip_to_ends(text, count, ends, 1) : skip_to_ends(text, count, ends, 0);
}

AVX2 static uint32_t total(Ints ints) {
    uint32_t sum = 0;
    for (int i = 0; i < 8; i++) sum += ints[i];
    return sum;
}

AVX2 static ALWAYS_INLINE Ints eight_at(const uint8_t *elements, size_t i, char letter) {
    switch (letter) {
    case 'U': return (Ints)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(elements + i)));
    case 'B': return (Ints)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)(elements + i)));
    case 'C': return (Ints)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)(elements + 2 * i)));
    case 'S': return (Ints)_mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)(elements + 2 * i)));
    default: return (Ints)load(elements + 4 * i);
    }
}

/* Each lane hashes every eighth element. The names are the powers of 31. */
AVX2 static ALWAYS_INLINE int32_t hash_of(uint32_t *hash, const uint8_t *elements, int32_t count, char letter) {
    const uint32_t p2 = 31 * 31, p4 = p2 * p2, p8 = p4 * p4, p16 = p8 * p8, p32 = p16 * p16;
    Ints lanes = {0, 0, 0, 0, 0, 0, 0, *hash};
    size_t i = 0;
    for (; i + 32 <= (size_t)count; i += 32)
        lanes = lanes * p32 + (eight_at(elements, i, letter) * p8 + eight_at(elements, i + 8, letter)) * p16 +
                (eight_at(elements, i + 16, letter) * p8 + eight_at(elements, i + 24, letter));
    for (; i + 8 <= (size_t)count; i += 8) lanes = lanes * p8 + eight_at(elements, i, letter);
    *hash = total(lanes * (Ints){p4 * p2 * 31, p4 * p2, p4 * 31, p4, p2 * 31, p2, 31, 1});
    return (int32_t)i;
}

AVX2 int32_t avx2_hash(uint32_t *hash, const uint8_t *elements, int32_t count, char letter) {
    switch (letter) {
    case 'U': return hash_of(hash, elements, count, 'U');
    case 'B': return hash_of(hash, elements, count, 'B');
    case 'C': return hash_of(hash, elements, count, 'C');
    case 'S': return hash_of(hash, elements, count, 'S');
    default: return hash_of(hash, elements, count, 'I');
    }
}

/* Sixteen bytes, as four sums of four: each byte has its power of 31 within its own four. */
AVX2 static ALWAYS_INLINE __m128i hash_fours(__m128i bytes) {
    return _mm_madd_epi16(_mm_maddubs_epi16(bytes, _mm_set1_epi16(1 << 8 | 31)), _mm_set1_epi32(1 << 16 | 31 * 31));
}

/* Zeros in front leave the hash as it is, so the first vector is the one that is not full. */
AVX2 int32_t avx2_short_text_hash(const uint8_t *bytes, int32_t count) {
    const uint32_t p2 = 31 * 31, p4 = p2 * p2, p8 = p4 * p4, p16 = p8 * p8;
    int32_t end = count ? (count - 1) % 16 + 1 : 0;
    __m128i distances = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m128i first =
        _mm_loadu_si128((const void *)(bytes + end - 16)) & _mm_cmpgt_epi8(_mm_set1_epi8((char)end), distances);
    __m128i sums = hash_fours(first);
    for (; end < count; end += 16)
        sums = _mm_add_epi32(_mm_mullo_epi32(sums, _mm_set1_epi32((int)p16)),
                             hash_fours(_mm_loadu_si128((const void *)(bytes + end))));
    sums = _mm_mullo_epi32(sums, _mm_set_epi32(1, (int)p4, (int)p8, (int)(p8 * p4)));
    sums = _mm_add_epi32(sums, _mm_shuffle_epi32(sums, 0x4e));
    return _mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_shuffle_epi32(sums, 0xb1)));
}
