/* Using the code of earlier runs: when to look for it, and which version to take. */
#pragma once

#include "jit/compiler.h"

void inherit_start(void);
/* Installs the best stored code that is at least of that mode, has not been used yet, and holds by now. */
MAY_GC bool inherit_code(Thread *t, MethodBody *body, int32_t osr_bci, CompileMode least);
/* A method gets a few looks before it is hot. Returns false once they are over, and else sets its counter. */
MAY_GC bool inherit_look_early(Thread *t, MethodBody *body);
bool inherit_awaits_optimized(MethodBody *body);
void inherit_no_more(MethodBody *body);
int8_t inherit_choose_version(const CompileTask *task); /* As which its code is to be stored. */
