/* The boot layer and the three built-in loaders, as the second phase of the JDK's start-up leaves them when there are
 * no module options: saved by a training run, and handed to later ones through CDS.initializeFromArchive. */
#pragma once

#include "model/thread.h"

/* Right after that phase. The result lies in `arena`. If the graph cannot be saved, `problem` says why. Never collects.
 */
Bytes module_graph_save(Thread *t, Arena *arena, const char **problem);

bool module_graph_has_module(Bytes graph, const char *name, size_t length);

bool module_graph_fits(Bytes graph); /* Whether the JDK still has the classes that have made it. */

/* Makes the objects and defines the modules. It runs no bytecode, so its result can be part of a snapshot. The graph
 * then still lacks the objects that it shares with static fields. */
MAY_THROW bool module_graph_build(Thread *t, Bytes graph);
bool module_graph_is_built(void);
/* Before that phase: has the initializers make those objects. It does nothing unless a graph is waiting for them. */
MAY_THROW bool module_graph_finish(Thread *t);
/* Fills the class's field for archived objects, if the graph is built and has some for it. */
MAY_THROW bool module_graph_hand_over(Thread *t, const Class *type);
