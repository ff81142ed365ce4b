/* Binding and calling native methods. */
#pragma once

#include "model/hooks.h"

/* Opens libjava from the JDK's folder of libraries, before any bytecode runs. Returns NULL, or why it cannot. */
const char *native_initialize(const char *library_folder);

Slot native_call(Thread *t, Method *method, Slot *args); /* hooks.call_native */

/* RegisterNatives for one method; NULL unbinds it. */
void native_register(Method *method, void *function);
