#include "runtime/shutdown.h"

#include "base/flags.h"
#include "base/vector.h"
#include "thread/safepoint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OUT_OF_MEMORY_STATUS 3

typedef void (*Action)(void);
static VECTOR(Action) actions;

void (*shutdown_exit_hook)(int status);

void shutdown_add_action(void (*action)(void)) { VECTOR_PUSH(&actions, action); }

void shutdown_stop_world(Thread *t) {
    safepoint_begin(t);
    for (uint32_t i = 0; i < actions.count; i++) actions.items[i]();
    fflush(NULL);
}

void shutdown_halt(Thread *t, int status) {
    shutdown_stop_world(t);
    safe_region_enter(t); /* A library's exit handler may still call JNI. */
    if (shutdown_exit_hook) shutdown_exit_hook(status);
    exit(status);
}

/* %p stands for the process id. */
static void run_command(const char *command, const char *message) {
    SCRATCH_ARENA(scratch);
    const char *expanded = "";
    for (const char *mark; (mark = strstr(command, "%p")); command = mark + 2)
        expanded = arena_format(&scratch, "%s%.*s%d", expanded, (int)(mark - command), command, getpid());
    expanded = arena_format(&scratch, "%s%s", expanded, command);
    printf("#\n# java.lang.OutOfMemoryError: %s\n# -XX:OnOutOfMemoryError=\"%s\"\n#   Executing /bin/sh -c \"%s\"...\n",
           message, flags.OnOutOfMemoryError, expanded);
    fflush(stdout);
    if (system(expanded) == -1) perror("Cannot run the command of -XX:OnOutOfMemoryError");
}

void out_of_memory_report(const char *message) {
    static bool has_reported;
    if (!COMPARE_AND_SET(has_reported, false, true)) return;
    if (*flags.OnOutOfMemoryError) run_command(flags.OnOutOfMemoryError, message);
    if (!flags.CrashOnOutOfMemoryError && !flags.ExitOnOutOfMemoryError) return;
    printf("%s due to java.lang.OutOfMemoryError: %s\n", flags.CrashOnOutOfMemoryError ? "Aborting" : "Terminating",
           message);
    fflush(NULL);
    if (flags.CrashOnOutOfMemoryError) fatal("OutOfMemoryError: %s", message);
    _exit(OUT_OF_MEMORY_STATUS);
}
