/* Tiered compilation: when a method is compiled, and in which mode.
 *
 * A method goes from the interpreter to baseline code, to profiling code, and to optimized code. In each tier but
 * the last it counts down as it runs: the interpreter in MethodBody.calls_left and loops_left, and compiled code in
 * CompileHistory.countdown. When a counter runs out, the thread asks the queue for the next mode and carries on in
 * the code that it has. The counter is then set to a small value, so a method that is still waiting asks again, and
 * the queue serves first the methods that have asked most often. A frame that stays in a loop changes tiers by
 * on-stack replacement (OSR).
 *
 * Optimized code counts its calls too. A method that has done much work in it is profiled and optimized once more,
 * thoroughly, and that code counts nothing. An earlier run's thorough code is renewed only by engine/stale_profiles.h.
 *
 * The way back is a trap. Its place is recorded, so that the next compilation avoids it, and after enough traps the
 * method is compiled again. */
#pragma once

#include "jit/compiler.h"
#include "model/hooks.h"

void tiering_start(void);

MAY_GC void tiering_method_is_hot(Thread *t, MethodBody *body);  /* hooks.method_is_hot */
MAY_GC LoopOutcome tiering_loop_is_hot(Thread *t, Slot *result); /* hooks.loop_is_hot */
/* The countdown of compiled code has run out: at the method's entry, or at a back edge of the top frame. */
MAY_GC void tiering_code_is_hot(Thread *t, MethodBody *body);
MAY_GC uint32_t tiering_compiled_loop_is_hot(Thread *t, uint32_t, uint32_t);

/* Notes a trap. If it is time to compile again, returns true with what to ask for, once the frame has been dealt with.
 */
bool tiering_note_trap(Code *code, const Position *position, TrapReason reason, CompileMode *mode);
void tiering_back_off(MethodBody *body);   /* Its code was lost. Each time that happens, it waits longer for more. */
void tiering_start_over(MethodBody *body); /* It must become hot again. */
void tiering_give_up(MethodBody *body);
MAY_GC void tiering_renew(MethodBody *body); /* Replaces an earlier run's thorough code by this run's. */

int32_t tiering_calls_until_hot(void);
bool tiering_gains_from_profile(const MethodBody *body);
bool tiering_needs_own_profile(const MethodBody *body); /* It is too large for profiling code to inline. */
/* A method that cannot be optimized gets baseline code without counters, whichever mode is asked for. */
CompileTask tiering_task(MethodBody *body, int32_t osr_bci, CompileMode mode);
void tiering_prepare_counter(const Code *code); /* Just before it is installed. */
