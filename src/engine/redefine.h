/* Giving loaded classes new versions. Frames that are running go on with the old one; every later call, even from
 * compiled code that had inlined the method, runs the new one. */
#pragma once

#include "link/versions.h"

typedef struct {
    Class *type; /* Modifiable, and kept alive by the caller. */
    Bytes bytes; /* Without data to retransform it. */
} Redefinition;

static inline bool class_is_modifiable(const Class *type) { return type->file && !type->is_hidden; }

/* Changes all of the classes or none. If it fails, an exception is pending or `change` says why. */
MAY_THROW bool redefine_classes(Thread *t, const Redefinition *requests, int count, ShapeChange *change);
