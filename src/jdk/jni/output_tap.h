/* Under --steps, the recorder sees what the program writes to standard output and standard error. */
#pragma once

#include "model/hooks.h"

Builtin *output_tap_find(const Method *method); /* What to bind in place of the library's function, or NULL. */
