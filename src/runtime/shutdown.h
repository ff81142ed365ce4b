/* The end of the process. */
#pragma once

#include "model/thread.h"

/* `action` runs when the VM ends, with all other threads stopped. One running thread at a time adds them. */
void shutdown_add_action(void (*action)(void));
/* Runs before the actions, in a safe region and while the other threads still do. May be NULL. */
extern void (*shutdown_farewell)(void);
/* Stops all other threads for good, so that no daemon runs while the process is taken apart, and runs the actions.
 * For any thread but the first that calls it, it does not return. */
void shutdown_stop_world(Thread *t);
_Noreturn void shutdown_halt(Thread *t, int status);

extern void (*shutdown_exit_hook)(int status); /* The embedder's, from the option "exit"; may be NULL. */
