/* Optimized code calls a known method through its `entry` at first. That call can later be *linked*: changed to go
 * straight to the callee's code. engine/installed.c decides when. */
#pragma once

#include "arch/assembler.h"
#include "model/method.h"

/* It comes right after the instruction that loads the Method's address. A call is known by its return address. */
void emit_linkable_call(Assembler *a);
Method *linkable_call_method(const uint8_t *call);
void link_call(uint8_t *call, const uint8_t *target); /* NULL unlinks it. No thread is running the caller. */

/* From now on, the code passes its callers on to its method's `entry`. Threads may be running it. */
void forward_calls(uint8_t *start);
