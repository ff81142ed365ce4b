/* Which jar? Notes on where the classes came from that a linkage error or a failed cast is about. */
#pragma once

#include "base/vector.h"
#include "heap/handles.h"

typedef struct {
    Arena arena;
    VECTOR(const char *) lines;
} JarNotes;

/* For the first such error in the chain of causes. It asks loaders for their resources, and leaves nothing pending. */
MAY_GC void jar_notes_for_error(Thread *t, JarNotes *notes, Handle exception);
void jar_notes_for_class_path(JarNotes *notes, const char *class_path); /* Its jars that cannot be read. */

extern const char *jar_notes_class_path; /* The one that the VM was started with. */

const Object *error_cause(const Object *error); /* As getCause() of the JDK's exceptions, but it may be the error. */
