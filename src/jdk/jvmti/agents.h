/* Agent libraries: -agentlib, -agentpath, and those that a tool has a running VM load. */
#pragma once

#include "inspect/commands.h"

#define AGENT_FOR_JAVA "instrument" /* The JDK's library that runs a -javaagent. */

/* Notes an option for agents_load. `argument` may be NULL, and both texts last. */
void agents_request(const char *library, bool is_path, const char *argument);
bool agents_are_requested(void);
/* Before any bytecode runs: calls each Agent_OnLoad. Returns NULL, or why it cannot. */
MAY_GC const char *agents_load(Thread *t);
/* These two call a library's Agent_OnAttach: for the Attach API, and for jcmd. */
MAY_GC bool command_load(const Request *request);
MAY_GC bool command_agent_load(const Request *request);
MAY_GC bool command_start_debugging(const Request *request); /* For a debugger agent with onjcmd=y. */
/* Agents may supply native methods. NULL if none has the symbol. */
MAY_GC void *agents_find_symbol(Thread *t, const char *name);
