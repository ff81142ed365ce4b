/* The classes of the flight recorder's events.
 *
 * The JDK records a program's own events by rewriting the methods of their classes. A redefinition cannot add members,
 * so each concrete subclass of jdk.internal.event.Event is given them as it is loaded: fields for its times and its
 * settings, and methods that do nothing. No Java code runs for that. */
#pragma once

#include "model/class.h"

/* Whether it is jdk.internal.event.Event or a subclass. It may be NULL. */
static inline bool class_is_event(const Class *type) {
    const Class *base = type ? meta_pointer(type->display[1]) : NULL;
    return base && base->name == SYMBOL("jdk/internal/event/Event") && base->loader == boot_loader;
}

/* For a class whose superclass is an event's. Returns `file`, or a copy in `arena` that takes over its symbols. */
const ClassFile *event_class_complete(Arena *arena, const ClassFile *file, const Loader *loader);

/* The static field in which the JDK keeps the event's settings. NULL for a class that was not completed. */
const Field *event_class_settings(const Class *type);
