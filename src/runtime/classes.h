/* How the runtime gets at classes. Loading a class runs Java code and throws, so link/ is built on this room. But to
 * throw or to call Java takes a loaded and initialized class in turn, and these functions ask for one through hooks. */
#pragma once

#include "model/hooks.h"

static inline Object *loader_object(const Loader *loader) {
    return loader->object ? ref_decode(*loader->object) : NULL;
}

/* Loads and initializes a class of the boot loader. */
MAY_THROW Class *boot_class(Thread *t, const char *name);

MAY_THROW static inline Class *class_array_of(Thread *t, Class *component) {
    return LOAD_ACQUIRE(component->array_class) ?: hooks.make_array_class(t, component);
}

/* Succeeds also while this very thread is initializing the class. */
MAY_THROW static inline bool class_initialize(Thread *t, Class *type) {
    return LIKELY(class_is_initialized(type)) || hooks.initialize_class(t, type);
}
