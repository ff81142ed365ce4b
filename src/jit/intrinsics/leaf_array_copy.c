#include "heap/barrier.h"
#include "heap/elements.h"
#include "jit/intrinsics/leaf_avx2.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/class.h"

#include <string.h>

static char *element(Ref array, int32_t index, int shift) {
    return (char *)ref_decode(array) + array_base(shift) + ((size_t)index << shift);
}

static bool ranges_fit(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    return range_fits(from_index, count, array_length(ref_decode(from))) &&
           range_fits(to_index, count, array_length(ref_decode(to)));
}

static ALWAYS_INLINE LeafResult copy(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count, int shift) {
    if (UNLIKELY(!from || !to || !ranges_fit(from, from_index, to, to_index, count))) return LEAF_DECLINES;
    elements_copy(element(to, to_index, shift), element(from, from_index, shift), (size_t)count << shift);
    return 0;
}

#define COPIER(shift)                                                                                       \
    static LeafResult copy_##shift(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) { \
        return copy(from, from_index, to, to_index, count, shift);                                          \
    }
COPIER(0)
COPIER(1)
COPIER(2)
COPIER(3)
LeafResult (*const leaf_copy_primitives[4])(Ref, int32_t, Ref, int32_t, int32_t) = {copy_0, copy_1, copy_2, copy_3};

static bool all_fit(const Ref *refs, int32_t count, const Class *type) {
    for (int32_t i = 0; i < count; i++)
        if (refs[i] && !class_is_subtype(object_class(ref_decode(refs[i])), type)) return false;
    return true;
}

/* Another thread may change the source after it has been checked, so what is stored is a private copy. */
static LeafResult copy_checking(Ref *to, const Ref *from, int32_t count, const Class *type) {
    Ref held[256];
    if ((size_t)count > COUNT_OF(held)) return LEAF_DECLINES;
    for (int32_t i = 0; i < count; i++) held[i] = LOAD_RELAXED(from[i]);
    if (!all_fit(held, count, type)) return LEAF_DECLINES;
    heap_copy_refs(to, held, (size_t)count);
    return 0;
}

LeafResult leaf_copy_any(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    if (UNLIKELY(!from || !to)) return LEAF_DECLINES;
    const Class *source = object_class(ref_decode(from)), *target = object_class(ref_decode(to));
    if (source->shape == SHAPE_PRIMITIVE_ARRAY && source == target)
        return copy(from, from_index, to, to_index, count, source->element_shift);
    if (source->shape != SHAPE_REF_ARRAY || target->shape != SHAPE_REF_ARRAY ||
        !ranges_fit(from, from_index, to, to_index, count))
        return LEAF_DECLINES;
    Ref *to_slot = ARRAY_DATA(ref_decode(to), Ref) + to_index,
        *from_slot = ARRAY_DATA(ref_decode(from), Ref) + from_index;
    if (source != target && !class_is_subtype(source, target))
        return copy_checking(to_slot, from_slot, count, target->component);
    heap_copy_refs(to_slot, from_slot, (size_t)count);
    return 0;
}

/* The index of the first elements that differ; else the complement of how many are left to compare, which is none. */
LeafResult leaf_mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset, int32_t length, int32_t shift) {
    if (!a || !b) return LEAF_DECLINES; /* Memory outside the heap may fault. */
    const uint8_t *x = (uint8_t *)ref_decode(a) + a_offset, *y = (uint8_t *)ref_decode(b) + b_offset;
    size_t bytes = (size_t)MAX(length, 0) << shift, i = avx2_pays((int64_t)bytes) ? avx2_skip_equal(x, y, bytes) : 0;
    for (uint64_t left, right; i + sizeof left <= bytes; i += sizeof left) {
        memcpy(&left, x + i, sizeof left);
        memcpy(&right, y + i, sizeof right);
        if (left != right) return (int32_t)((i + (size_t)__builtin_ctzll(left ^ right) / 8) >> shift);
    }
    for (; i < bytes; i++)
        if (x[i] != y[i]) return (int32_t)(i >> shift);
    return ~0;
}
