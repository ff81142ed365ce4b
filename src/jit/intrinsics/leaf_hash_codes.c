/* The hash codes of strings and arrays. */
#include "classfile/descriptor.h"
#include "jit/intrinsics/leaf_avx2.h"
#include "jit/intrinsics/leaf_functions.h"

#define LEAST_FOR_VECTORS 16

static ALWAYS_INLINE uint32_t element(const uint8_t *elements, int32_t i, char letter) {
    switch (letter) {
    case 'U': return elements[i];
    case 'B': return (uint32_t)((const int8_t *)elements)[i];
    case 'C': return ((const uint16_t *)elements)[i];
    case 'S': return (uint32_t)((const int16_t *)elements)[i];
    default: return ((const uint32_t *)elements)[i];
    }
}

static ALWAYS_INLINE int32_t hash_of(uint32_t start, const void *p, int32_t count, char letter) {
    int32_t i = count >= LEAST_FOR_VECTORS && cpu.avx2 ? avx2_hash(&start, p, count, letter) : 0;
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
    return hash_of(0, ARRAY_DATA(array, uint8_t), array_length(array) >> shift, shift ? 'C' : 'U');
}

LeafResult leaf_latin1_hash(Ref bytes) { return string_hash(bytes, 0); }
LeafResult leaf_utf16_hash(Ref bytes) { return string_hash(bytes, 1); }

static ALWAYS_INLINE int32_t array_hash(Ref ref, char letter) {
    Object *array = ref_decode(ref);
    return ref ? hash_of(1, (char *)array + array_base(type_shift(letter)), array_length(array), letter) : 0;
}

LeafResult leaf_bytes_hash(Ref array) { return array_hash(array, 'B'); }
LeafResult leaf_chars_hash(Ref array) { return array_hash(array, 'C'); }
LeafResult leaf_shorts_hash(Ref array) { return array_hash(array, 'S'); }
LeafResult leaf_ints_hash(Ref array) { return array_hash(array, 'I'); }
