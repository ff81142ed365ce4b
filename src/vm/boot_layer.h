/* The second phase of the JDK's start-up, which makes the boot layer. The JDK takes a saved module graph without asking
 * whether it suits the options, so that is decided here. */
#pragma once

#include "model/thread.h"

/* Whether no option or agent bears on the modules. */
bool boot_layer_is_plain(void);
/* `graph` may be empty. `problem` is set to NULL if it was used, else to why not. */
MAY_THROW bool boot_layer_start(Thread *t, Class *system, Bytes graph, const char **problem);
