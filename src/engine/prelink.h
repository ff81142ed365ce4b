#pragma once

#include "model/thread.h"

/* For CompileAtOnce: resolves what the method's instructions name, as far as that needs no class to be loaded.
 * Otherwise a method that has never run would compile to little more than a trap. */
MAY_GC void prelink(Thread *t, MethodBody *body);
