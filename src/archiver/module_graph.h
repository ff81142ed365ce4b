/* The boot layer and the three built-in loaders, as the second phase of the JDK's start-up leaves them when there are
 * no module options: saved by a training run, and handed to later ones through CDS.initializeFromArchive. */
#pragma once

#include "model/thread.h"

/* Right after that phase. The result lies in `arena`. If the graph cannot be saved, `problem` says why. Never collects.
 */
Bytes module_graph_save(Thread *t, Arena *arena, const char **problem);

bool module_graph_has_module(Bytes graph, const char *name, size_t length);

/* Right before that phase. Makes the objects and defines the modules, or sets `is_restored` to false and leaves all as
 * it was. */
MAY_THROW bool module_graph_restore(Thread *t, Bytes graph, bool *is_restored);
/* Fills the class's field for archived objects, if the graph has been restored and has some for it. */
void module_graph_hand_over(const Class *type);
