/* What debuggers and other agents need of compiled code. No code is stored while they need anything, and each change
 * pauses the compiler and invalidates the code that it concerns. So nothing here is transcribed. */
#include "jit/queries/queries.h"
#include "model/agent_notices.h"

bool query_agents_read_locals(void) { return agent_needs.locals; }
bool query_agents_follow_virtual_threads(void) { return agent_needs.virtual_threads; }
bool query_is_watched(const MethodBody *body, int bci) { return agent_needs.watches && hooks.is_watched(body, bci); }
bool query_agents_watch_throws(void) { return agent_needs.watches; }
