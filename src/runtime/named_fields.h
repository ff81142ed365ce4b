/* Reading and writing the reference fields of model/bindings.h. */
#pragma once

#include "heap/barrier.h"
#include "heap/handles.h"
#include "model/bindings.h"
#include "runtime/exceptions.h"

#define BOUND_REF(object, binding) object_load_ref(object, bound_offset(object, binding))

/* Stores the result of an expression that may collect, may be null, and may throw, which is passed up. */
#define TRY_STORE_BOUND(t, handle, binding, value)                                               \
    do {                                                                                         \
        const Object *value_ = (value);                                                          \
        if (exception_is_pending(t)) return 0;                                                   \
        object_store_ref(handle_get(handle), bound_offset(handle_get(handle), binding), value_); \
    } while (0)
