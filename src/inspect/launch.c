#include "inspect/launch.h"

#include "link/modules.h"
#include "thread/stack_walk.h"

bool launch_has_program;

/* The method that has called System.exit, or NULL. */
static const Method *exiting_method(void) {
    for (StackWalk walk = stack_walk_begin(current_thread); stack_walk_next(&walk);)
        if (walk.method->holder->package->name != SYMBOL("java/lang")) return walk.method;
    return NULL;
}

bool launch_is_aborted(void) {
    const Method *method = exiting_method();
    return method && method->holder->name == SYMBOL("sun/launcher/LauncherHelper");
}

bool launch_has_failed(void) {
    const Method *method = exiting_method();
    return !launch_has_program || launch_is_aborted() ||
           (method && method->holder->package->name == SYMBOL("com/sun/tools/javac/launcher"));
}
