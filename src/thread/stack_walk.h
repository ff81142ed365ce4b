/* The one walk over Java frames, youngest first, whichever engine runs them. Inlined methods show as frames.
 * The thread is the caller or is stopped. A walk of the caller's own stack survives collections and calls into Java. */
#pragma once

#include "thread/compiled_frame.h"
#include "thread/execution_context.h"

typedef struct {
    Method *method;
    MethodBody *body; /* NULL for a native method. */
    int bci;

    const Frame *frame, *end;
    CompiledFrame compiled;
    const Position *position;
    bool started;
} StackWalk;

/* for (StackWalk walk = stack_walk_begin(t); stack_walk_next(&walk);) */
static inline StackWalk stack_walk_begin(const Thread *t) { /* A virtual thread's ends where its carrier's begins. */
    return (StackWalk){.frame = t->frame, .end = t->virtual_base};
}
static inline StackWalk stack_walk_of(const ExecutionContext *context) {
    return (StackWalk){.frame = context->frame, .end = context->base};
}
static inline StackWalk stack_walk_with_carrier(const Thread *t) { return (StackWalk){.frame = t->frame}; }
bool stack_walk_next(StackWalk *walk);
bool stack_walk_to_reserved_method(StackWalk *walk); /* A @ReservedStackAccess one, among the next few frames. */
Object *stack_walk_local(const StackWalk *walk, int index);

/* From `youngest` up to `base`, which is left out. */
void frames_visit(Frame *youngest, const Frame *base, RefVisitor *visitor, void (*reach_class)(Class *type));
