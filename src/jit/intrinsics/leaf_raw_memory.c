/* Unsafe's bulk operations. A place is a primitive array and an offset, or null and an address. After a fault they
 * decline, and the Java code meets the fault again and throws. They leave long work to the builtins too. */
#include "heap/elements.h"
#include "jit/intrinsics/leaf_avx2.h"
#include "jit/intrinsics/leaf_functions.h"
#include "thread/fault_guard.h"

#include <string.h>

static bool is_place(Ref base, int64_t offset) {
    return !base || (offset >= 0 && object_class(ref_decode(base))->shape == SHAPE_PRIMITIVE_ARRAY);
}

static uint8_t *address_of(Ref base, int64_t offset) {
    return (uint8_t *)((uintptr_t)ref_decode(base) + (uint64_t)offset);
}

static NOINLINE bool copy_guarded(void *to, const void *from, size_t bytes) {
    return RUNS_WITHOUT_FAULT(current_thread, elements_copy(to, from, bytes));
}

LeafResult leaf_copy_memory(Ref from, int64_t from_offset, Ref to, int64_t to_offset, int64_t bytes) {
    if (UNLIKELY((uint64_t)bytes > LONG_WORK_BYTES || !is_place(from, from_offset) || !is_place(to, to_offset)))
        return LEAF_DECLINES;
    if (!from || !to)
        return copy_guarded(address_of(to, to_offset), address_of(from, from_offset), (size_t)bytes) ? 0
                                                                                                     : LEAF_DECLINES;
    elements_copy(address_of(to, to_offset), address_of(from, from_offset), (size_t)bytes);
    return 0;
}

LeafResult leaf_copy_swap_memory(Ref from, int64_t from_offset, Ref to, int64_t to_offset, int64_t bytes,
                                 int64_t unit) {
    bool is_whole =
        (unit == 2 || unit == 4 || unit == 8) && (uint64_t)bytes <= LONG_WORK_BYTES && !(bytes & (unit - 1));
    if (UNLIKELY(!is_whole || !is_place(from, from_offset) || !is_place(to, to_offset))) return LEAF_DECLINES;
    void *target = address_of(to, to_offset), *source = address_of(from, from_offset);
    bool is_done =
        RUNS_WITHOUT_FAULT(current_thread, elements_copy_swapping(target, source, (size_t)bytes, (size_t)unit));
    return is_done ? 0 : LEAF_DECLINES;
}

LeafResult leaf_set_memory(Ref base, int64_t offset, int64_t bytes, int32_t value) {
    if (UNLIKELY((uint64_t)bytes > LONG_WORK_BYTES || !is_place(base, offset))) return LEAF_DECLINES;
    bool is_done =
        RUNS_WITHOUT_FAULT(current_thread, elements_fill(address_of(base, offset), (uint8_t)value, (size_t)bytes));
    return is_done ? 0 : LEAF_DECLINES;
}

static ALWAYS_INLINE int32_t mismatch(const uint8_t *x, const uint8_t *y, size_t bytes, int32_t shift) {
    size_t i = avx2_pays((int64_t)bytes) ? avx2_skip_equal(x, y, bytes) : 0;
    for (uint64_t left, right; i + sizeof left <= bytes; i += sizeof left) {
        memcpy(&left, x + i, sizeof left);
        memcpy(&right, y + i, sizeof right);
        if (left != right) return (int32_t)((i + (size_t)__builtin_ctzll(left ^ right) / 8) >> shift);
    }
    for (; i < bytes; i++)
        if (x[i] != y[i]) return (int32_t)(i >> shift);
    return ~0;
}

static NOINLINE LeafResult mismatch_guarded(const uint8_t *x, const uint8_t *y, size_t bytes, int32_t shift) {
    volatile int32_t index = 0;
    return RUNS_WITHOUT_FAULT(current_thread, index = mismatch(x, y, bytes, shift)) ? index : LEAF_DECLINES;
}

/* The index of the first elements that differ; else the complement of how many are left to compare, which is none. */
LeafResult leaf_mismatch(Ref a, int64_t a_offset, Ref b, int64_t b_offset, int32_t length, int32_t shift) {
    const uint8_t *x = address_of(a, a_offset), *y = address_of(b, b_offset);
    size_t bytes = (size_t)MAX(length, 0) << shift;
    if (leaf_is_long((int64_t)bytes)) {
        LeafResult early = leaf_mismatch(a, a_offset, b, b_offset, (int32_t)(LONG_WORK_BYTES >> shift), shift);
        if (early != ~0) return early;
        if (!a || !b) return LEAF_DECLINES; /* It might fault. */
        return leaf_postpone(leaf_mismatch, "LJLJII", a, a_offset, b, b_offset, length, shift);
    }
    return a && b ? mismatch(x, y, bytes, shift) : mismatch_guarded(x, y, bytes, shift);
}
