/* Calling Java from C. */
#pragma once

#include "heap/handles.h"
#include "model/bindings.h"
#include "model/hooks.h"

/* Runs exactly this method: the caller has selected it and initialized its class. `args` has argument_slots slots,
 * the receiver first; they are copied before anything can collect. `result` may be NULL. */
MAY_THROW static inline bool call_method(Thread *t, Method *method, const Slot *args, Slot *result) {
    Slot ignored;
    return hooks.invoke(t, method, args, result ? result : &ignored);
}

#define ARGS(...) ((const Slot[]){__VA_ARGS__})
#define SLOTS_LONG(value) slot_long(value), slot_long(0)

static inline Slot slot_handle(Handle handle) { return slot_object(handle_get(handle)); }

/* Allocates an instance and runs a constructor. `args` leaves out the receiver, and its references are protected. */
MAY_THROW Object *call_new(Thread *t, Method *constructor, const Slot *args);

/* For a method of model/bindings.h, which `type` declares or inherits. The second dispatches on args[0]. */
MAY_THROW static inline bool call_bound(Thread *t, const Class *type, Binding binding, const Slot *args, Slot *result) {
    return call_method(t, bound_method(type, binding), args, result);
}
MAY_THROW bool call_bound_virtual(Thread *t, const Class *type, Binding binding, const Slot *args, Slot *result);
MAY_THROW static inline Object *call_bound_constructor(Thread *t, const Class *type, Binding binding,
                                                       const Slot *args) {
    return call_new(t, bound_method(type, binding), args);
}
