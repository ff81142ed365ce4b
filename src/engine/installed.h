/* The code that is in use: its installation, its invalidation when class hierarchy analysis or another assumption
 * proves wrong, and its end. Callers are running threads. */
#pragma once

#include "heap/roots.h"
#include "model/code.h"
#include "model/thread.h"

/* Makes it the method's code, or its loop's. If an assumption no longer holds, frees it and returns false. */
bool code_install(Code *code);
void code_retire(Code *code, const char *why);
Code *code_for_loop(const MethodBody *body, int bci); /* NULL if there is none. */
bool code_any_has_old_profile(void);

MAY_GC void invalidate_for_class(Thread *t, Class *type);           /* hooks.class_added */
MAY_GC void invalidate_for_call_site(Thread *t, Object *call_site); /* hooks.call_site_changed */
MAY_GC void invalidate_for_loose_finals(Thread *t, Class *type);
void drop_invalid_code(void); /* At a safepoint. That includes what mentions a dead class. */
/* At a safepoint, with the compiler paused, before the classes that are the table's keys get new versions. */
void invalidate_for_redefinition(const Table *classes);
/* Under the same conditions, for an agent: the code that has methods of `type` in it, or all code for NULL. */
void invalidate_for_agent(Class *type);

/* No sweep sees a continuation's parked frames. So they refer to their code's keeper, an array of the mirrors of the
 * classes that it mentions, and the code counts as being on a stack for as long as that array lives. */
static inline Object *code_keeper(const Code *code) { /* NULL if there is none now. */
    const Ref *slot = LOAD_ACQUIRE(code->keeper);
    return slot ? root_get(slot) : NULL;
}
MAY_GC Object *code_make_keeper(Thread *t, Code *code); /* The code is on the thread's stack. NULL on a full heap. */

typedef enum { EVICT_NOTHING, EVICT_COLD, EVICT_ALL } Eviction;

/* Frees the code that is neither installed nor on a stack. Cold code is what has not run since the last sweep.
 * It also links each call in optimized code to its callee's latest code. */
MAY_GC void code_sweep(Thread *t, Eviction eviction);
size_t code_retired_bytes(void);
uint32_t code_optimized_since_sweep(void);
void code_for_each(void (*visit)(const Code *code, void *context),
                   void *context); /* It holds hierarchy_lock meanwhile. */
