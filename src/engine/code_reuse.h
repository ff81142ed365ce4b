/* Using the code of earlier runs: when to look for it, and which version to take. */
#pragma once

#include "jit/compiler.h"

void reuse_start(void);
/* Installs the best stored code that is at least of that mode, has not been used yet, and holds by now. */
MAY_GC bool reuse_stored_code(Thread *t, MethodBody *body, int32_t osr_bci, CompileMode least);
/* A method gets a few looks before it is hot. Returns false once they are over, and else sets its counter. */
MAY_GC bool reuse_try_early(Thread *t, MethodBody *body);
bool reuse_awaits_optimized(MethodBody *body);
void reuse_no_more(MethodBody *body);
int8_t reuse_choose_version(const CompileTask *task); /* As which its code is to be stored. */
