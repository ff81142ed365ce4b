/* Where the application loader would find a class: see link/class_path.h. Any running thread may ask. */
#pragma once

#include "classfile/jar.h"
#include "model/loader.h"

typedef struct {
    uint32_t jar_number; /* Its place on the class path. */
    Object *url;         /* Of the jar's code source. */
    int descriptor;
    JarItem item;                 /* Without its name. Its offset counts from the start of the file. */
    const struct Folder *folders; /* Those of the whole class path, in order. */
} ClassPlace;

/* The first jar that has the resource. False also if only the loader can tell. Never collects. */
bool class_path_locate(Loader *loader, const char *resource, size_t length, ClassPlace *place);
/* Whether a folder that comes before that jar may have the resource now. It touches no object. */
bool class_path_is_shadowed(const ClassPlace *place, const char *resource);
