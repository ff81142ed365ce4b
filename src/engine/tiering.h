/* When a method is compiled, and in which mode. */
#pragma once

#include "jit/compiler.h"
#include "model/hooks.h"

void tiering_start(void);

MAY_GC void tiering_method_is_hot(Thread *t, MethodBody *body);  /* hooks.method_is_hot */
MAY_GC LoopOutcome tiering_loop_is_hot(Thread *t, Slot *result); /* hooks.loop_is_hot */
/* Compiled code has counted its heat down: at the method's entry, or at a back edge of the top frame. */
MAY_GC void tiering_code_is_hot(Thread *t, MethodBody *body);
MAY_GC uint32_t tiering_compiled_loop_is_hot(Thread *t, uint32_t, uint32_t);

/* Notes a trap. If it is time to compile again, returns true with what to ask for, once the frame has been dealt with.
 */
bool tiering_note_trap(Code *code, const Position *position, TrapReason reason, CompileMode *mode);
void tiering_back_off(MethodBody *body);   /* Its code was lost. Each time that happens, it waits longer for more. */
void tiering_start_over(MethodBody *body); /* It must become hot again. */
void tiering_give_up(MethodBody *body);

int32_t tiering_calls_until_hot(void);
bool tiering_gains_from_profile(const MethodBody *body);
bool tiering_needs_own_profile(const MethodBody *body); /* It is too large for profiling code to inline. */
/* A method that cannot be optimized gets baseline code without counters, whichever mode is asked for. */
CompileTask tiering_task(MethodBody *body, int32_t osr_bci, CompileMode mode);
void tiering_prepare_counter(const Code *code); /* Just before it is installed. */
