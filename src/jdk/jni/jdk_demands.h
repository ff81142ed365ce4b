/* The native methods of the JDK that take memory in proportion to their arguments, and how much. They take it from
 * malloc or the kernel, so the VM has to ask for it on their behalf. */
#pragma once

#include "base/ledger.h"
#include "model/thread.h"

bool jdk_may_demand(const Method *method);
/* Once before each call under a limit. Returns the bytes to ask for; 0 for few. */
size_t jdk_demand_begins(const Method *method, const Slot *args);
/* After a call that was promised memory and has not thrown. It takes over the promise if the memory outlasts the call.
 */
void jdk_demand_met(const Method *method, uint64_t result, Promise *promise);
