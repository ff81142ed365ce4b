/* The second phase of the JDK's start-up, which makes the boot layer. The JDK takes a saved module graph without asking
 * whether it suits the options, so that is decided here. */
#pragma once

#include "model/thread.h"

/* Whether no option or agent bears on the modules. */
bool boot_layer_is_plain(void);
/* Why the graph, which may be empty, cannot serve this run; or NULL. */
const char *boot_layer_find_obstacle(Bytes graph);
MAY_THROW bool boot_layer_can_be_adjusted(Thread *t); /* To options such as --add-opens. */
/* For a run without a snapshot. `problem` is set to NULL if the graph has been built, else to why not. */
MAY_THROW bool boot_layer_build(Thread *t, Bytes graph, const char **problem);
MAY_THROW bool boot_layer_start(Thread *t, Class *system);
