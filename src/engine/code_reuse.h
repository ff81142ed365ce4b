/* Using the code of earlier runs: when to look for it, and which version to take. */
#pragma once

#include "jit/compiler.h"

void reuse_start(void);
/* Installs the best stored code that is at least of that mode, has not been used yet, and holds by now. */
MAY_GC bool reuse_stored_code(Thread *t, MethodBody *body, int32_t osr_bci, CompileMode least);
/* Looks for stored code before the method is hot, and sets its counter for the next try. Returns false, having done
 * nothing, once those tries are over. */
MAY_GC bool reuse_try_early(Thread *t, MethodBody *body);
bool reuse_awaits_optimized(MethodBody *body);
void reuse_no_more(MethodBody *body);
void reuse_no_more_loops(MethodBody *body);
void reuse_only_thorough(MethodBody *body); /* For the method as a whole. */
/* At a safepoint, for a method that has lost its code through no fault of that code. It is then as if it had not run.
 */
void reuse_start_over(MethodBody *body);
int8_t reuse_choose_version(const CompileTask *task); /* The version to store its code as, or NO_VERSION. */
