/* Which class a name means to a loader (JVMS 5.3), and the constraints on what it may come to mean (JVMS 5.3.4). */
#pragma once

#include "model/thread.h"

/* NULL while the class is only reserved. Any thread may call it, in any state. */
Class *dictionary_get(Loader *loader, const Symbol *name);

/* Claims the name of a new class in its own loader, without showing the class yet. Returns `type`, or the class that
 * has the name already. Throws LinkageError if a constraint forbids it. */
MAY_THROW Class *dictionary_reserve(Thread *t, Class *type);
void dictionary_publish(Class *type);

/* Records `loader` as an initiating loader of the class, which then lives as long as it does. */
MAY_THROW bool dictionary_record(Thread *t, Loader *loader, Class *type);
MAY_GC_ON_FAILURE bool dictionary_throw_duplicate(Thread *t, const Loader *loader, const Class *existing);

/* Constrains the two loaders to agree on each class in the descriptor. Returns NULL, or the name of the first class on
 * which they cannot, with dots. */
const char *dictionary_constrain(Arena *scratch, Loader *first, Loader *second, const Symbol *descriptor);

/* Once lifetimes have been marked dead: the first for each living loader, the second for the dead. */
void dictionary_forget_dead(Loader *loader);
bool dictionary_mentions_unreached(const Loader *loader); /* The caller holds linking_lock. */
void dictionary_drop_constraints(Loader *loader);
/* Whether that would add no constraint, because both have loaded the same classes already. */
bool dictionary_agrees(Loader *first, Loader *second, const Symbol *descriptor);
