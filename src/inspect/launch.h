/* What an action at exit can tell about the launch. */
#pragma once

#include "base/base.h"

extern bool launch_has_program; /* The VM has booted, and is embedded or was given something to run. */

/* The JDK's launcher has found no main class or method. It says so and exits, without an uncaught exception. */
bool launch_is_aborted(void);
/* For that reason or any other, such as an error in a source file, the program has never begun. */
bool launch_has_failed(void);
