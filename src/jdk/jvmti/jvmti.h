/* JVMTI, as far as java.lang.instrument needs it. Every other function returns JVMTI_ERROR_NOT_AVAILABLE. */
#pragma once

#include "model/thread.h"

#include <jvmti.h>

jint jvmti_create_environment(void **result, jint version); /* GetEnv */
/* Ends the phase in which Agent_OnLoad runs. */
void jvmti_end_loading(void);
void jvmti_go_live(void);
MAY_GC void jvmti_send_vm_init(Thread *t); /* It runs each premain. */
void jvmti_end(void);
/* The name that a native method had before agents wrapped it. */
const char *jvmti_strip_native_prefixes(const char *name);
