/* The hash codes of strings and arrays. */
#include "classfile/descriptor.h"
#include "jit/intrinsics/leaf_avx2.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/well_known.h"

#define LEAST_FOR_VECTORS 16
#define LONGEST_SHORT_TEXT 256

static ALWAYS_INLINE uint32_t element(const uint8_t *elements, int32_t i, char letter) {
    switch (letter) {
    case 'U': return elements[i];
    case 'B': return (uint32_t)((const int8_t *)elements)[i];
    case 'C': return ((const uint16_t *)elements)[i];
    case 'S': return (uint32_t)((const int16_t *)elements)[i];
    default: return ((const uint32_t *)elements)[i];
    }
}

/* Of a word's eight bytes: first of each pair, and then of each four. No sum outgrows its lane. */
static uint32_t hash_of_word(uint64_t word) {
    const uint64_t bytes = 0x00ff00ff00ff00ff, shorts = 0x0000ffff0000ffff;
    uint64_t pairs = (word & bytes) * 31 + (word >> 8 & bytes);
    uint64_t fours = (pairs & shorts) * (31 * 31) + (pairs >> 16 & shorts);
    return (uint32_t)fours * (31 * 31 * 31 * 31) + (uint32_t)(fours >> 32);
}

/* From 1 to 16 bytes that start at a word of a byte[]. A new string's words are read just as they have been stored.
 * Zeros in front leave a hash as it is. */
static int32_t hash_of_words(const uint64_t *words, int32_t count) {
    int unused = -8 * count & 63;
    if (count <= 8) return (int32_t)hash_of_word(words[0] << unused);
    uint64_t rest = words[1] << unused | words[0] >> 1 >> (63 - unused);
    const uint32_t p4 = 31 * 31 * 31 * 31;
    return (int32_t)(hash_of_word(words[0] << unused) * (p4 * p4) + hash_of_word(rest));
}

static ALWAYS_INLINE int32_t hash_of(uint32_t start, const void *p, int32_t count, char letter) {
    if (letter == 'U' && !start && count > 0 && count <= 16 && (uintptr_t)p % sizeof(uint64_t) == 0)
        return hash_of_words(p, count);
    if (letter == 'U' && !start && count <= LONGEST_SHORT_TEXT && HAS_AVX2) return avx2_short_text_hash(p, count);
    int32_t i = count >= LEAST_FOR_VECTORS && HAS_AVX2 ? avx2_hash(&start, p, count, letter) : 0;
    uint32_t hash = start;
    for (; i <= count - 4; i += 4)
        hash = hash * (31 * 31 * 31 * 31) +
               (element(p, i, letter) * (31 * 31 * 31) + element(p, i + 1, letter) * (31 * 31) +
                element(p, i + 2, letter) * 31 + element(p, i + 3, letter));
    for (; i < count; i++) hash = 31 * hash + element(p, i, letter);
    return (int32_t)hash;
}

static ALWAYS_INLINE LeafResult string_hash(Ref bytes, int shift) {
    if (UNLIKELY(!bytes)) return LEAF_DECLINES;
    Object *array = ref_decode(bytes);
    if (leaf_is_long(array_length(array))) return leaf_postpone(shift ? leaf_utf16_hash : leaf_latin1_hash, "L", bytes);
    return hash_of(0, ARRAY_DATA(array, uint8_t), array_length(array) >> shift, shift ? 'C' : 'U');
}

LeafResult leaf_latin1_hash(Ref bytes) { return string_hash(bytes, 0); }
LeafResult leaf_utf16_hash(Ref bytes) { return string_hash(bytes, 1); }

static ALWAYS_INLINE LeafResult array_hash(const void *leaf, Ref ref, char letter) {
    Object *array = ref_decode(ref);
    if (ref && leaf_is_long((int64_t)array_length(array) << type_shift(letter))) return leaf_postpone(leaf, "L", ref);
    return ref ? hash_of(1, (char *)array + array_base(type_shift(letter)), array_length(array), letter) : 0;
}

LeafResult leaf_bytes_hash(Ref array) { return array_hash(leaf_bytes_hash, array, 'B'); }
LeafResult leaf_chars_hash(Ref array) { return array_hash(leaf_chars_hash, array, 'C'); }
LeafResult leaf_shorts_hash(Ref array) { return array_hash(leaf_shorts_hash, array, 'S'); }
LeafResult leaf_ints_hash(Ref array) { return array_hash(leaf_ints_hash, array, 'I'); }

/* `stored` is the letter of the array's elements, which for chars may be bytes. */
static ALWAYS_INLINE LeafResult range_hash(Object *array, int32_t from, int32_t count, int32_t start, char letter,
                                           char stored) {
    int shift = letter == 'U' ? 0 : type_shift(letter), stored_shift = type_shift(stored);
    if (object_class(array) != primitive_array_class(stored) ||
        !range_fits(from, count, array_length(array) >> (shift - stored_shift)))
        return LEAF_DECLINES;
    if (leaf_is_long((int64_t)count << shift)) return LEAF_POSTPONES;
    return hash_of((uint32_t)start, (char *)array + array_base(stored_shift) + ((size_t)from << shift), count, letter);
}

/* It numbers types as `newarray` does, and its booleans are unsigned bytes. */
static ALWAYS_INLINE LeafResult typed_range_hash(Ref ref, int32_t from, int32_t count, int32_t start,
                                                 int32_t basic_type) {
    enum { T_BOOLEAN = 4, T_CHAR, T_BYTE = 8, T_SHORT, T_INT };
    if (UNLIKELY(!ref)) return LEAF_DECLINES;
    Object *array = ref_decode(ref);
    switch (basic_type) {
    case T_BOOLEAN: return range_hash(array, from, count, start, 'U', 'B');
    case T_CHAR:
        return range_hash(array, from, count, start, 'C',
                          object_class(array) == primitive_array_class('B') ? 'B' : 'C');
    case T_BYTE: return range_hash(array, from, count, start, 'B', 'B');
    case T_SHORT: return range_hash(array, from, count, start, 'S', 'S');
    case T_INT: return range_hash(array, from, count, start, 'I', 'I');
    default: return LEAF_DECLINES;
    }
}

/* ArraysSupport.vectorizedHashCode */
LeafResult leaf_range_hash(Ref ref, int32_t from, int32_t count, int32_t start, int32_t basic_type) {
    LeafResult hash = typed_range_hash(ref, from, count, start, basic_type);
    return hash == LEAF_POSTPONES ? leaf_postpone(leaf_range_hash, "LIIII", ref, from, count, start, basic_type) : hash;
}
