/* JVMTI, the interface for debuggers, profilers and other agents: see docs/agents.md and docs/debugging.md. */
#pragma once

#include "model/thread.h"

#include <jvmti.h>

jint jvmti_create_environment(void **result, jint version); /* GetEnv */

/* The phases, in their order. The first ends the one in which Agent_OnLoad runs. */
void jvmti_end_loading(void);
MAY_GC void jvmti_start_early(Thread *t); /* For the agents that ask to be called before there are modules. */
MAY_GC void jvmti_start(Thread *t);
void jvmti_go_live(void);
MAY_GC void jvmti_send_vm_init(Thread *t); /* It runs each premain. */
MAY_GC void jvmti_end(Thread *t);          /* Only the first call does anything. */

extern __thread bool jvmti_is_agents_thread; /* RunAgentThread has started it. */

MAY_GC void jvmti_request_data_dump(Thread *t);

/* From now on each redefinition is offered to the agents, and then to the flight recorder. */
void jvmti_offer_redefinitions(void);

/* The name that a native method had before agents wrapped it. */
const char *jvmti_strip_native_prefixes(const char *name);
/* The function that the method is to be bound to: `function`, or what an agent puts in its place. */
MAY_GC void *jvmti_bind_native(Thread *t, Method *method, void *function);

extern uint32_t jvmti_watched_fields; /* Their number. */
/* For JNI, if there are any. `holder` is NULL for a static field, and `value` for a read. */
MAY_GC void jvmti_note_field_use(Thread *t, jobject holder, Field *field, const jvalue *value);
