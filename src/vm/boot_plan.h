/* A plan says what a run has had the boot loader load and link. Another VM can follow it without running any Java code,
 * and its state is then saved as a snapshot. A plan is text, with one of these on each line:
 *
 *   class NAME              a class or an array class
 *   builtin N               the Nth method of that class is bound to a builtin
 *   method N CALLS BCI...   the Nth method has been called so often, and has linked the instructions at those places */
#pragma once

#include "model/thread.h"

#include <stdio.h>

void boot_plan_write(FILE *out); /* As a VM ends that has only interpreted. */
/* After loading_bootstrap. Returns NULL, or why it cannot. */
MAY_GC const char *boot_plan_follow(Thread *t, FILE *plan);
