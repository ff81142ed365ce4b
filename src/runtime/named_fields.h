/* Fields of JDK classes that are used too seldom to be in model/well_known.h. */
#pragma once

#include "heap/barrier.h"
#include "heap/handles.h"
#include "runtime/exceptions.h"

/* The offset of a field of a JDK class, looked up once: each use must always see the same declaring class. */
#define OFFSET_OF(object, name)                                                            \
    ({                                                                                     \
        static uint32_t offset_;                                                           \
        if (UNLIKELY(!LOAD_RELAXED(offset_)))                                              \
            STORE_RELAXED(offset_, class_known_field(object_class(object), name)->offset); \
        LOAD_RELAXED(offset_);                                                             \
    })
#define NAMED_FIELD(object, Type, name) FIELD(object, Type, OFFSET_OF(object, name))
#define NAMED_REF(object, name) object_load_ref(object, OFFSET_OF(object, name))

/* Stores the result of an expression that may collect, may be null, and may throw, which is passed up. */
#define TRY_STORE(t, handle, name, value)                                                  \
    do {                                                                                   \
        const Object *value_ = (value);                                                    \
        if (exception_is_pending(t)) return 0;                                             \
        object_store_ref(handle_get(handle), OFFSET_OF(handle_get(handle), name), value_); \
    } while (0)

#define BOUND_REF(object, binding) object_load_ref(object, bound_offset(object, binding))
#define TRY_STORE_BOUND(t, handle, binding, value)                                               \
    do {                                                                                         \
        const Object *value_ = (value);                                                          \
        if (exception_is_pending(t)) return 0;                                                   \
        object_store_ref(handle_get(handle), bound_offset(handle_get(handle), binding), value_); \
    } while (0)
