#include "runtime/objects.h"

#include "heap/allocate.h"
#include "heap/elements.h"
#include "model/agent_notices.h"
#include "runtime/calls.h"
#include "runtime/classes.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "thread/aside.h"

#include <string.h>

MAY_GC static Object *or_out_of_memory(Thread *t, Object *object) {
    if (UNLIKELY(!object)) throw_out_of_memory(t, "Java heap space");
    return object;
}

Object *object_try_new(Thread *t, const Class *type) {
    Object *object = TRY(heap_allocate(t, type, type->instance_bytes));
    object->header = meta_ref(type);
    return object;
}

/* The object is whole, or is NULL because the heap is full. */
MAY_GC static Object *announce(Thread *t, Object *object) {
    return notify_about(t, TRY(or_out_of_memory(t, object)), (Notice){.kind = NOTICE_ALLOCATION});
}

Object *object_new(Thread *t, Class *type) { return announce(t, object_try_new(t, type)); }

/* Past LONG_WORK_BYTES it holds anything. */
MAY_GC static Object *allocate_array(Thread *t, const Class *type, int32_t length) {
    Object *array = TRY(heap_allocate(t, type, array_bytes(type->element_shift, length)));
    array->header = meta_ref(type);
    FIELD(array, int32_t, ARRAY_LENGTH_OFFSET) = length;
    return array;
}

/* No pause may see what was left in an array of references, so that is cleared at once, by giving its pages back. */
MAY_GC static NOINLINE Object *clear_long_array(Thread *t, GC_SAFE("It is pinned.") Object *array) {
    if (object_class(array)->shape == SHAPE_REF_ARRAY) {
        heap_discard_rest(array, object_bytes(array));
        return array;
    }
    size_t bytes = object_bytes(array);
    ASIDE(t, ref_encode(array));
    heap_zero_rest(array, bytes);
    return array;
}

Object *array_try_new(Thread *t, const Class *type, int32_t length) {
    Object *array = TRY(allocate_array(t, type, length));
    return UNLIKELY(array_bytes(type->element_shift, length) > LONG_WORK_BYTES) ? clear_long_array(t, array) : array;
}

MAY_GC static NOINLINE Object *throw_bad_length(Thread *t, int32_t length) {
    if (length < 0)
        throw_new(t, "java/lang/NegativeArraySizeException", "%d", length);
    else
        throw_out_of_memory(t, "Requested array size exceeds VM limit");
    return NULL;
}

Object *array_new(Thread *t, Class *type, int32_t length) {
    if (UNLIKELY((uint32_t)length > ARRAY_MAX_LENGTH)) return throw_bad_length(t, length);
    Object *array = array_try_new(t, type, length);
    if (UNLIKELY(array_bytes(type->element_shift, length) > LONG_WORK_BYTES) && array) heap_expect_barriers(array);
    return announce(t, array);
}

MAY_THROW static Object *array_new_nested(Thread *t, Class *type, const int32_t *counts, int rank) {
    HANDLE_SCOPE(t);
    Handle outer = handle_new(t, TRY(array_new(t, type, counts[0])));
    for (int32_t i = 0; rank > 1 && i < counts[0]; i++) {
        Object *inner = TRY(array_new_nested(t, type->component, counts + 1, rank - 1));
        array_store_ref(handle_get(outer), i, inner);
    }
    return handle_get(outer);
}

Object *array_new_multi(Thread *t, Class *type, const int32_t *counts, int rank) {
    for (int i = 0; i < rank; i++)
        if (counts[i] < 0) return throw_bad_length(t, counts[i]);
    return array_new_nested(t, type, counts, rank);
}

Object *array_of_bytes(Thread *t, const void *data, size_t length) {
    Object *array = TRY(array_new(t, primitive_array_class('B'), (int32_t)MIN(length, INT32_MAX)));
    if (length) memcpy(ARRAY_DATA(array, char), data, length);
    return array;
}

bool object_register_finalizer(Thread *t, Object *object) {
    static Method *registrar;
    HANDLE_SCOPE(t);
    Handle handle = handle_new(t, object);
    if (!LOAD_ACQUIRE(registrar))
        STORE_RELEASE(registrar, bound_method(TRY(boot_class(t, "java/lang/ref/Finalizer")), Finalizer_register));
    return call_method(t, registrar, ARGS(slot_object(handle_get(handle))), NULL);
}

MAY_THROW static Object *clone_long_array(Thread *t, Handle original) {
    Class *type = object_class(handle_get(original));
    int32_t length = array_length(handle_get(original));
    if (type->shape == SHAPE_REF_ARRAY) {
        Handle copy = handle_new(t, TRY(array_new(t, type, length)));
        TRY(array_copy(t, handle_get(original), 0, handle_get(copy), 0, length));
        return handle_get(copy);
    }
    GC_SAFE("It is pinned.") Object *copy = TRY(or_out_of_memory(t, allocate_array(t, type, length)));
    GC_SAFE("It is pinned.") const Object *from = handle_get(original);
    size_t bytes = object_bytes(from) - sizeof(Object);
    {
        ASIDE(t, ref_encode(from), ref_encode(copy));
        elements_copy(copy + 1, from + 1, bytes);
    }
    return announce(t, copy);
}

MAY_THROW static NOINLINE Object *clone_slowly(Thread *t, Object *original) {
    Class *type = object_class(original);
    if (!class_is_array(type) && (!class_is_subtype(type, known.Cloneable) || type->shape == SHAPE_REFERENCE)) {
        SCRATCH_ARENA(scratch);
        throw_new(t, "java/lang/CloneNotSupportedException", "%s", class_external_name(&scratch, type));
        return NULL;
    }
    HANDLE_SCOPE(t);
    Handle handle = handle_new(t, original);
    size_t bytes = object_bytes(original);
    if (bytes > LONG_WORK_BYTES && class_is_array(type)) return clone_long_array(t, handle);
    Object *copy = TRY(or_out_of_memory(t, heap_allocate(t, type, bytes)));
    copy->header = meta_ref(type);
    elements_copy(copy + 1, handle_get(handle) + 1, bytes - sizeof(Object));
    if (type->shape != SHAPE_PRIMITIVE_ARRAY)
        barrier_after_stores((Ref *)(copy + 1), (bytes - sizeof(Object)) / sizeof(Ref));
    copy = announce(t, copy);
    if (!type->has_finalizer) return copy;
    handle_set(handle, copy);
    TRY(object_register_finalizer(t, copy));
    return handle_get(handle);
}

Object *object_clone(Thread *t, Object *original) {
    const Class *type = object_class(original);
    size_t bytes = type->instance_bytes;
    bool is_simple = type->shape == SHAPE_PLAIN && !type->has_finalizer && class_is_subtype(type, known.Cloneable);
    Object *copy = is_simple && !notice_is_wanted(NOTICE_ALLOCATION) ? tlab_allocate(t, bytes) : NULL;
    if (!copy) return clone_slowly(t, original);
    copy->header = meta_ref(type);
    elements_copy(copy + 1, original + 1, bytes - sizeof(Object));
    return copy;
}

/* Marsaglia's xorshift. */
static uint32_t next_hash(Thread *t) {
    uint32_t x = t->hash_state;
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    t->hash_state = x;
    return MAX(x >> 1, 1);
}

/* Which of its classes the JDK hashes while it boots depends on the archive, and that must not show. */
static uint32_t first_hash(Thread *t, const Object *object) {
    const Class *type = object_class(object) == known.Class ? mirror_class(object) : NULL;
    if (!type || type->loader != boot_loader || class_element(type)->is_hidden) return next_hash(t);
    return type->name->hash >> 1 ?: 1;
}

int32_t object_identity_hash(Thread *t, Object *object) {
    if (!LOAD_WHOLE(object->hash)) COMPARE_AND_SET(object->hash, 0, first_hash(t, object));
    return (int32_t)LOAD_WHOLE(object->hash);
}

typedef struct {
    char type;
    const char *name;
    const Field *value; /* Found when it is first needed. */
} BoxKind;

static BoxKind box_kinds[] = {
    {'I', "java/lang/Integer", NULL},   {'J', "java/lang/Long", NULL},   {'Z', "java/lang/Boolean", NULL},
    {'C', "java/lang/Character", NULL}, {'D', "java/lang/Double", NULL}, {'F', "java/lang/Float", NULL},
    {'B', "java/lang/Byte", NULL},      {'S', "java/lang/Short", NULL},
};

static BoxKind *box_kind(char type) {
    BoxKind *kind = box_kinds;
    while (kind->type != type) kind++;
    return kind;
}

const char *box_name(char type) { return box_kind(type)->name; }

char box_type(const Class *box) {
    for (size_t i = 0; box->loader == boot_loader && i < COUNT_OF(box_kinds); i++)
        if (strcmp(box->name->text, box_kinds[i].name) == 0) return box_kinds[i].type;
    return 0;
}

Object *box_new(Thread *t, char type, GC_SAFE("It is a primitive.") Slot value) {
    BoxKind *kind = box_kind(type);
    const Field *field = LOAD_ACQUIRE(kind->value);
    if (UNLIKELY(!field))
        STORE_RELEASE(kind->value,
                      field = bound_field(TRY(boot_class(t, kind->name)), Boolean_value + primitive_order(type)));
    Object *box = TRY(object_new(t, field->holder));
    field_write(field, box, value);
    return box;
}

char box_value(const Object *box, Slot *value) {
    const Class *type = box ? object_class(box) : NULL;
    if (!type || type->loader != boot_loader) return 0;
    for (BoxKind *kind = box_kinds; kind < box_kinds + COUNT_OF(box_kinds); kind++) {
        const Field *field = LOAD_ACQUIRE(kind->value);
        if (!field && strcmp(type->name->text, kind->name) == 0)
            STORE_RELEASE(kind->value, field = bound_field(type, Boolean_value + primitive_order(kind->type)));
        if (!field || field->holder != type) continue;
        *value = field_read(field, box);
        return kind->type;
    }
    return 0;
}
