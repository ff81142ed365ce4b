/* Making and copying objects. A full heap throws OutOfMemoryError. */
#pragma once

#include "heap/barrier.h"
#include "heap/handles.h"
#include "model/well_known.h"

/* The class is concrete, and initialized or being initialized. A finalizer is registered by Object.<init>. */
MAY_THROW Object *object_new(Thread *t, Class *type);
/* NULL, with nothing thrown, if the TLAB has no room. Never collects. */
static inline Object *object_new_in_tlab(Thread *t, const Class *type) {
    Object *object = (Object *)t->tlab.top;
    if (UNLIKELY(type->instance_bytes > (size_t)(t->tlab.end - t->tlab.top))) return NULL;
    t->tlab.top += type->instance_bytes;
    object->header = meta_ref(type);
    return object;
}
/* These two return NULL on a full heap, with nothing thrown. */
MAY_GC Object *object_try_new(Thread *t, const Class *type);
MAY_GC Object *array_try_new(Thread *t, const Class *type, int32_t length);
MAY_THROW Object *object_clone(Thread *t, Object *original);
MAY_THROW bool object_register_finalizer(Thread *t, Object *object);
int32_t object_identity_hash(Thread *t, Object *object); /* Never collects. */

/* `type` is the array class. A negative length throws NegativeArraySizeException. */
MAY_THROW Object *array_new(Thread *t, Class *type, int32_t length);
MAY_THROW Object *array_new_multi(Thread *t, Class *type, const int32_t *counts, int rank);
MAY_THROW Object *array_of_bytes(Thread *t, const void *data, size_t length);
/* System.arraycopy, with all its checks. A long copy lets safepoints in. */
MAY_THROW bool array_copy(Thread *t, Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t count);

/* `type` is a primitive's letter. */
MAY_THROW Object *box_new(Thread *t, char type, Slot value);
const char *box_name(char type);
char box_type(const Class *box); /* 0 if the class is no box. */
/* The letter of the primitive that `box` holds, with its value; 0 if it is no box. */
char box_value(const Object *box, Slot *value);
