/* JEP 270: a @ReservedStackAccess method that meets the end of the stack goes on in a reserve, and the
 * StackOverflowError is thrown when it returns. Only the interpreter looks for that debt, so a compiled frame of the
 * method is deoptimized. */
#include "interp/internal.h"
#include "runtime/exceptions.h"
#include "thread/stack_walk.h"

/* Gives the debt to the youngest such method that the walk has yet to reach. */
static bool pass_debt(Thread *t, StackWalk *walk) {
    TRY(stack_walk_to_reserved_method(walk));
    if (walk->position) compiled_frame_deoptimize_later(&walk->compiled);
    t->owes_stack_overflow = true;
    return true;
}

bool stack_reserve_claim(Thread *t) {
    StackWalk walk = stack_walk_begin(t);
    return pass_debt(t, &walk);
}

bool stack_overflow_unless_reserved(Thread *t, const void *needed) {
    bool fits = (const char *)needed <= (const char *)t->side_stack_limit + RESERVED_STACK_BYTES &&
                (uintptr_t)__builtin_frame_address(0) >= t->stack_limit - RESERVED_STACK_BYTES;
    return (fits && stack_reserve_claim(t)) || throw_stack_overflow(t);
}

bool stack_reserve_settle(Thread *t) {
    if (!(t->frame->body->method->annotations & ANNOTATION_RESERVED_STACK)) return true;
    t->owes_stack_overflow = false;
    StackWalk walk = stack_walk_begin(t);
    stack_walk_next(&walk);
    return pass_debt(t, &walk) || (!exception_is_pending(t) && throw_delayed_stack_overflow(t));
}
