/* The end of the process. */
#pragma once

#include "model/thread.h"

/* `action` runs when the VM ends, with all other threads stopped. One running thread at a time adds them. */
void shutdown_add_action(void (*action)(void));
/* Stops all other threads for good, so that no daemon runs while the process is taken apart, and runs the actions.
 * For any thread but the first that calls it, it does not return. */
MAY_GC void shutdown_stop_world(Thread *t);
/* The exit handlers of the host and of libraries then run. The world goes on again if one of them calls into the VM,
 * or if they take long and may be waiting for a guest: a thread that a library has made and attached. */
MAY_GC _Noreturn void shutdown_halt(Thread *t, int status);
void shutdown_note_guest(void); /* Before it attaches. */
/* For a library that has failed to start. The abort hook is the embedder's chance to live on. */
MAY_GC _Noreturn void shutdown_abandon_start(Thread *t);

/* The child of a fork has none of the VM's other threads, and the VM's files are its parent's. It can only exit. */
void shutdown_watch_forks(void);
bool shutdown_is_in_forked_child(void);
