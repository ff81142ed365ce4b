/* The compiler's threads, and the work that waits for them. */
#pragma once

#include "engine/engine.h"
#include "jit/compiler.h"

/* Does nothing if the method, or for OSR one of its loops, is waiting already. It takes stored code if it can. Without
 * BackgroundCompilation it returns when the work is done. */
MAY_GC void queue_request(Thread *t, MethodBody *body, int32_t osr_bci, CompileMode mode);
/* These three take no stored code, and do not wait. */
MAY_GC void queue_add(MethodBody *body, int32_t osr_bci, CompileMode mode);
MAY_GC void queue_start_sampling(void); /* See engine/stale_profiles.h. */
uint32_t queue_take_id(void);
/* Waits until nothing is being compiled, and keeps it so. In between, the caller runs no Java code. */
MAY_GC void queue_pause(Thread *t);
void queue_resume(void);
void queue_forget_dead_classes(void); /* At a safepoint. */
int64_t queue_compile_nanos(void);
CompileCounts queue_compile_counts(void);
