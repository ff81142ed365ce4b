/* The memory that code takes just by running: its stacks, each method's body, and whatever the VM has taken meanwhile
 * where it could not throw. A call is where the thread asks for these, and gets OutOfMemoryError if they are refused.
 */
#pragma once

#include "thread/stack_grant.h"

/* Gives a method with bytecode its body, and grants the stacks for its frame, and the native one down to `native`.
 * The arguments are roots meanwhile. It does not check the stacks' limits. */
MAY_THROW bool running_room_for_call(Thread *t, Method *method, Slot *args, uintptr_t native);
/* The same for the frames that there are. */
MAY_THROW bool running_room_settle(Thread *t);
