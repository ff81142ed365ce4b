/* System.arraycopy, with HotSpot's messages. */
#include "classfile/descriptor.h"
#include "heap/elements.h"
#include "runtime/exceptions.h"
#include "runtime/objects.h"
#include "thread/aside.h"
#include "thread/safepoint.h"

#define BAD_STORE "java/lang/ArrayStoreException"
#define BAD_INDEX "java/lang/ArrayIndexOutOfBoundsException"
#define REFS_BETWEEN_POLLS 16384
#define TYPE_MISMATCH "arraycopy: type mismatch: can not copy %s[] into %s[]"

static const char *element_kind(const Class *array) {
    return array->shape == SHAPE_REF_ARRAY ? "object array" : primitive_name(array->component->primitive);
}

MAY_GC_ON_FAILURE static NOINLINE bool throw_bad_kinds(Thread *t, const Class *from, const Class *to) {
    if (class_is_array(from) && class_is_array(to))
        return throw_new(t, BAD_STORE, TYPE_MISMATCH, element_kind(from), element_kind(to));
    SCRATCH_ARENA(scratch);
    return throw_new(t, BAD_STORE, "arraycopy: %s type %s is not an array",
                     class_is_array(from) ? "destination" : "source",
                     class_external_name(&scratch, class_is_array(from) ? to : from));
}

MAY_GC_ON_FAILURE static bool throw_outside(Thread *t, const char *which, int64_t index, const Object *array) {
    return throw_new(t, BAD_INDEX, "arraycopy: %s index %lld out of bounds for %s[%d]", which, (long long)index,
                     element_kind(object_class(array)), array_length(array));
}

MAY_GC_ON_FAILURE static NOINLINE bool throw_bad_range(Thread *t, const Object *from, int64_t from_index,
                                                       const Object *to, int64_t to_index, int32_t count) {
    if (from_index < 0) return throw_outside(t, "source", from_index, from);
    if (to_index < 0) return throw_outside(t, "destination", to_index, to);
    if (count < 0) return throw_new(t, BAD_INDEX, "arraycopy: length %d is negative", count);
    if (from_index + count > array_length(from)) return throw_outside(t, "last source", from_index + count, from);
    return throw_outside(t, "last destination", to_index + count, to);
}

MAY_GC_ON_FAILURE static bool throw_bad_element(Thread *t, const Class *from, const Class *to) {
    SCRATCH_ARENA(scratch);
    const char *source = class_external_name(&scratch, from), *destination = class_external_name(&scratch, to);
    if (!class_is_subtype(to, from)) return throw_new(t, BAD_STORE, TYPE_MISMATCH, source, destination);
    return throw_new(t, BAD_STORE,
                     "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type of the "
                     "destination array, %s",
                     source, destination);
}

/* The arrays differ, as their classes do. The elements before a bad one stay copied. */
MAY_THROW static NOINLINE bool copy_checking(Thread *t, const Object *from, int32_t from_index, Object *to,
                                             int32_t to_index, int32_t count) {
    const Class *bound = object_class(to)->component;
    for (int32_t i = 0; i < count; i++) {
        const Object *element = array_load_ref(from, from_index + i);
        if (element && !object_is_instance(element, bound))
            return throw_bad_element(t, object_class(from)->component, bound);
        array_store_ref(to, to_index + i, element);
    }
    return true;
}

/* The pieces go in the direction that suits an overlap. */
MAY_THROW static NOINLINE bool copy_in_pieces(Thread *t, Object *from, int32_t from_index, Object *to, int32_t to_index,
                                              int32_t count, bool checks) {
    HANDLE_SCOPE(t);
    bool is_backward = from == to && from_index < to_index;
    Handle source = handle_new(t, from), target = handle_new(t, to);
    for (int32_t done = 0, some; done < count; done += some) {
        some = MIN(count - done, REFS_BETWEEN_POLLS);
        int32_t at = is_backward ? count - done - some : done;
        if (checks)
            TRY(copy_checking(t, handle_get(source), from_index + at, handle_get(target), to_index + at, some));
        else
            heap_copy_many_refs(ARRAY_DATA(handle_get(target), Ref) + to_index + at,
                                ARRAY_DATA(handle_get(source), Ref) + from_index + at, (size_t)some);
        safepoint_poll(t);
    }
    return true;
}

bool array_copy(Thread *t, Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t count) {
    if (UNLIKELY(!from || !to)) return throw_null_pointer(t);
    const Class *from_type = object_class(from), *to_type = object_class(to);
    bool has_refs = from_type->shape == SHAPE_REF_ARRAY;
    if (UNLIKELY(has_refs ? to_type->shape != SHAPE_REF_ARRAY : from_type != to_type || !class_is_array(from_type)))
        return throw_bad_kinds(t, from_type, to_type);
    if (UNLIKELY((from_index | to_index | count) < 0 || count > array_length(from) - from_index ||
                 count > array_length(to) - to_index))
        return throw_bad_range(t, from, from_index, to, to_index, count);

    int shift = from_type->element_shift, base = array_base(shift);
    size_t bytes = (size_t)count << shift;
    GC_SAFE("They are pinned.")
    char *source = (char *)from + base + ((size_t)from_index << shift),
         *target = (char *)to + base + ((size_t)to_index << shift);
    if (has_refs) {
        bool checks = from_type != to_type && !class_is_subtype(from_type, to_type);
        if (bytes > LONG_WORK_BYTES) return copy_in_pieces(t, from, from_index, to, to_index, count, checks);
        if (checks) return copy_checking(t, from, from_index, to, to_index, count);
        if (count) heap_copy_refs((Ref *)target, (Ref *)source, (size_t)count);
    } else if (bytes > LONG_WORK_BYTES) {
        ASIDE(t, ref_encode(from), ref_encode(to));
        elements_copy(target, source, bytes);
    } else {
        elements_copy(target, source, bytes);
    }
    return true;
}
