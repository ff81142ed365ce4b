/* Copies between arrays. The long ones are left to the builtin, which lets safepoints in. */
#include "heap/barrier.h"
#include "heap/elements.h"
#include "jit/intrinsics/leaf_functions.h"
#include "model/class.h"

#define REF_SIZE_SHIFT 2

static char *element(Ref array, int32_t index, int shift) {
    return (char *)ref_decode(array) + array_base(shift) + ((size_t)index << shift);
}

static ALWAYS_INLINE bool is_short_range(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count,
                                         int shift) {
    return (uint32_t)count <= LONG_WORK_BYTES >> shift &&
           range_fits(from_index, count, array_length(ref_decode(from))) &&
           range_fits(to_index, count, array_length(ref_decode(to)));
}

/* The elements are mostly of one class, which is then tested once. */
static bool all_fit(const Ref *refs, int32_t count, const Class *type) {
    const Class *fitting = type;
    for (int32_t i = 0; i < count; i++) {
        if (!refs[i] || LIKELY(object_class(ref_decode(refs[i])) == fitting)) continue;
        fitting = object_class(ref_decode(refs[i]));
        if (!class_is_subtype(fitting, type)) return false;
    }
    return true;
}

/* Another thread may change the source after it has been checked, so what is stored is a private copy. The arrays
 * are not the same, so if this declines late, the Java code can start again. */
static NOINLINE LeafResult copy_checking(Ref *to, const Ref *from, int32_t count, const Class *type) {
    Ref held[256];
    for (int32_t done = 0, some; done < count; done += some) {
        some = MIN(count - done, (int32_t)COUNT_OF(held));
        elements_copy(held, from + done, (size_t)some * sizeof(Ref));
        if (!all_fit(held, some, type)) return LEAF_DECLINES;
        heap_copy_refs(to + done, held, (size_t)some);
    }
    return 0;
}

LeafResult leaf_fill_new_checking(Ref array, Ref from, int32_t from_index, int32_t count) {
    const Class *target = object_class(ref_decode(array));
    Ref *elements = ARRAY_DATA(ref_decode(array), Ref);
    elements_copy(elements, element(from, from_index, REF_SIZE_SHIFT), (size_t)count * sizeof(Ref));
    bool fits = class_is_subtype(object_class(ref_decode(from)), target) || all_fit(elements, count, target->component);
    return fits ? 0 : LEAF_DECLINES;
}

static ALWAYS_INLINE LeafResult copy(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count, int shift) {
    if (UNLIKELY(!from || !to || !is_short_range(from, from_index, to, to_index, count, shift))) return LEAF_DECLINES;
    elements_copy(element(to, to_index, shift), element(from, from_index, shift), (size_t)count << shift);
    return 0;
}

static NOINLINE LeafResult copy_references(Ref *to, const Ref *from, int32_t count) {
    heap_copy_refs(to, from, (size_t)count);
    return 0;
}

#define FEW_REFERENCES 16 /* They lie on two cards at most. */

LeafResult leaf_copy_any(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) {
    if (UNLIKELY(!from || !to)) return LEAF_DECLINES;
    const Class *source = object_class(ref_decode(from)), *target = object_class(ref_decode(to));
    if (source->shape == SHAPE_PRIMITIVE_ARRAY && source == target)
        return copy(from, from_index, to, to_index, count, source->element_shift);
    if (source->shape != SHAPE_REF_ARRAY || target->shape != SHAPE_REF_ARRAY ||
        !is_short_range(from, from_index, to, to_index, count, REF_SIZE_SHIFT))
        return LEAF_DECLINES;
    Ref *to_slot = ARRAY_DATA(ref_decode(to), Ref) + to_index,
        *from_slot = ARRAY_DATA(ref_decode(from), Ref) + from_index;
    if (source != target && !class_is_subtype(source, target))
        return copy_checking(to_slot, from_slot, count, target->component);
    if (!count) return 0;
    if (count > FEW_REFERENCES || barrier_is_marking()) return copy_references(to_slot, from_slot, count);
    barrier_log_slots(to_slot, (size_t)count);
    elements_copy(to_slot, from_slot, (size_t)count * sizeof(Ref));
    barrier_after_store(to_slot);
    barrier_after_store(to_slot + count - 1);
    return 0;
}

#define COPIERS(shift)                                                                                      \
    static LeafResult copy_##shift(Ref from, int32_t from_index, Ref to, int32_t to_index, int32_t count) { \
        return copy(from, from_index, to, to_index, count, shift);                                          \
    }                                                                                                       \
    static void fill_##shift(Ref array, Ref from, int32_t from_index, int32_t count) {                      \
        elements_copy(element(array, 0, shift), element(from, from_index, shift), (size_t)count << shift);  \
    }
COPIERS(0)
COPIERS(1)
COPIERS(2)
COPIERS(3)
const Copiers leaf_copiers[4] = {{copy_0, fill_0}, {copy_1, fill_1}, {copy_2, fill_2}, {copy_3, fill_3}};

void leaf_copy_whole_bytes(Ref to, int32_t to_index, Ref from) {
    elements_copy(element(to, to_index, 0), element(from, 0, 0), (size_t)array_length(ref_decode(from)));
}
