/* The birth and death of Lifetimes and Loaders, and the limits on the method area that they fill. */
#pragma once

#include "link/loading.h"

/* Guards what links classes together across loaders: the list of lifetimes and their lists of classes, additions to
 * dictionaries, loader constraints and modules. */
extern LinkingLock linking_lock;

void boot_loader_create(void);
/* For a hidden class. It starts with one hold. */
Lifetime *lifetime_create(Loader *loader);
void lifetime_change_holds(Lifetime *lifetime, int change);
void lifetime_add_class(Class *type);

/* Before `bytes` more go into the lifetime: collects if unloading is due, and throws if the limit would be passed. */
MAY_THROW bool lifetime_make_room(Thread *t, bool is_permanent, size_t bytes);
/* The same for what classes take as they run, which may go a little further. NULL, or the message for the error. */
MAY_GC const char *lifetime_make_running_room(Thread *t, size_t bytes);

/* tally.c. These count a class, and emit its event. */
void loading_note_loaded(const Class *type, const char *source);
void loading_note_unloaded(const Class *type);
