/* Linking and initialization (JVMS 5.4.1, 5.4.2, 5.5). */
#pragma once

#include "runtime/classes.h"

MAY_THROW bool class_link(Thread *t, Class *type);
MAY_THROW bool class_initialize_slow(Thread *t, Class *type); /* hooks.initialize_class */
/* The class whose initialization by another thread this one waits for, or NULL. */
const Class *class_awaited_by(const Thread *thread);

bool field_is_constant(const Field *field); /* Static and final, with a ConstantValue. */
/* Such a field gets its value as its class starts to initialize. JNI and Unsafe, which may look earlier, call this. */
MAY_THROW bool field_set_constant_early(Thread *t, const Field *field);
