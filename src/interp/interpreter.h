/* The interpreter, as the rest of the VM sees it. */
#pragma once

#include "model/hooks.h"

MAY_GC bool interpreter_invoke(Thread *t, Method *method, const Slot *args, Slot *result); /* hooks.invoke */

/* Runs a method of any kind, in whichever engine is ready. Its arguments are already at thread_free_slots(t): the
 * side stack always has room there for the longest argument list. An exception is left pending. */
MAY_GC Slot interpreter_call(Thread *t, Method *method, Slot *args);

/* Links an instruction that refers to the constant pool, as its first run would. */
MAY_THROW bool interpreter_link(Thread *t, MethodBody *body, int bci);

/* While it is on, hooks.step is called before each instruction that any thread interprets. */
void interpreter_set_stepping(bool is_on);

/* Where hooks.watch_step is called. The marked places are watched threads, and methods that have breakpoints. */
typedef enum { WATCHING_NOWHERE, WATCHING_MARKED, WATCHING_EVERYWHERE } Watching;
void interpreter_set_watching(Watching watching);

/* JEP 270: a @ReservedStackAccess method and its callees may go this far past the limits, to leave a lock whole. */
#define RESERVED_STACK_BYTES (8 * KB)
/* False unless the thread is in such a method, which will then throw StackOverflowError when it returns. */
bool stack_reserve_claim(Thread *t);

/* For deoptimization. Pushes an interpreted frame that is about to run the instruction at `bci` and whose locals start
 * at `locals`: at thread_free_slots(t), or just above the operands that an interpreted caller keeps across its call.
 * The caller fills in the slots and `lock`, and sets `top` past the operands. It cannot fail: the side stack has a
 * reserve for this. */
Frame *interpreter_push_frame(Thread *t, MethodBody *body, int bci, Slot *locals);

/* Runs the top frame from its pc, or throws the pending exception there, until the youngest frame that has
 * `returns_to_c` ends. The frames in between are at invoke instructions whose arguments are gone. */
MAY_GC Slot interpreter_resume(Thread *t);

/* Whether the address is in that function. The linker names the ends of its section. */
static inline bool interpreter_contains(const void *pc) {
    extern const char interpreter_start[] __asm__("__start_interpreter_text") __attribute__((visibility("hidden")));
    extern const char interpreter_end[] __asm__("__stop_interpreter_text") __attribute__((visibility("hidden")));
    return (const char *)pc >= interpreter_start && (const char *)pc < interpreter_end;
}
