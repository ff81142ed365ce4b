#include "runtime/out_of_memory.h"

#include "base/flags.h"
#include "base/shell.h"
#include "heap/handles.h"
#include "model/hooks.h"
#include "model/well_known.h"
#include "runtime/backtrace.h"
#include "runtime/strings.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OUT_OF_MEMORY_STATUS 3

static void run_command(const char *command, const char *message) {
    SCRATCH_ARENA(scratch);
    const char *expanded = command_expand(&scratch, command);
    fprintf(
        vm_output(),
        "#\n# java.lang.OutOfMemoryError: %s\n# -XX:OnOutOfMemoryError=\"%s\"\n#   Executing /bin/sh -c \"%s\"...\n",
        message, flags.OnOutOfMemoryError, expanded);
    if (system(expanded) == -1) fprintf(console_errors(), "Cannot run the command of -XX:OnOutOfMemoryError: %m\n");
}

static void obey_flags(const char *message) {
    static bool has_reported;
    if (!COMPARE_AND_SET(has_reported, false, true)) return;
    if (*flags.OnOutOfMemoryError) run_command(flags.OnOutOfMemoryError, message);
    if (!flags.CrashOnOutOfMemoryError && !flags.ExitOnOutOfMemoryError) return;
    fprintf(vm_output(), "%s due to java.lang.OutOfMemoryError: %s\n",
            flags.CrashOnOutOfMemoryError ? "Aborting" : "Terminating", message);
    if (flags.CrashOnOutOfMemoryError) fatal("OutOfMemoryError: %s", message);
    _exit(OUT_OF_MEMORY_STATUS);
}

/* Other threads that run out wait for the dump, since their error may end the process or free what fills the heap. */
static MAY_GC void dump_once(Thread *t, const char *message) {
    enum { NOT_DUMPED, DUMPING, DUMPED };
    static uint32_t progress;
    if (!hooks.dump_heap) return;
    if (COMPARE_AND_SET(progress, NOT_DUMPED, DUMPING)) {
        hooks.dump_heap(t, message);
        STORE_RELEASE(progress, DUMPED);
        os_futex_wake(&progress, INT32_MAX);
    }
    safe_region_enter(t);
    while (LOAD_ACQUIRE(progress) == DUMPING) os_futex_wait(&progress, DUMPING, -1);
    safe_region_leave(t);
}

void out_of_memory_report(Thread *t, const char *message) {
    if (flags.HeapDumpOnOutOfMemoryError) dump_once(t, message);
    obey_flags(message);
}

/* Reflection and method handles make the error for someone else, and FileChannel.map catches its own. */
static bool is_library_failure(const Method *maker) {
    const char *holder = maker->holder->name->text;
    return maker->holder->loader == boot_loader && !method_is_hidden(maker) &&
           !strstr(holder, "jdk/internal/reflect/") && strcmp(holder, "sun/nio/ch/FileChannelImpl") != 0;
}

void out_of_memory_notice(Thread *t, const Object *throwable) {
    const Class *type = object_class(throwable);
    if (type->name != SYMBOL("java/lang/OutOfMemoryError")) return;

    const Object *message = NULL; /* The constructor has yet to store it. */
    StackWalk walk = stack_walk_begin(t);
    bool has_frame = stack_walk_next(&walk);
    for (; has_frame && class_is_subtype(type, walk.method->holder); has_frame = stack_walk_next(&walk))
        if (walk.method->holder == known.Throwable && walk.method->descriptor == SYMBOL("(Ljava/lang/String;)V"))
            message = stack_walk_local(&walk, 1);
    if (!has_frame || !is_library_failure(walk.method)) return;
    SCRATCH_ARENA(scratch);
    HANDLE_SCOPE(t);
    Handle error = handle_new(t, (Object *)throwable);
    out_of_memory_report(t, message ? string_to_utf8(&scratch, message) : "native memory");
    if (hooks.out_of_memory) hooks.out_of_memory(t);
    if (hooks.out_of_memory_made) hooks.out_of_memory_made(t, handle_get(error));
}
