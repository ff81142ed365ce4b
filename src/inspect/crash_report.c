#include "inspect/crash_report.h"

#include "base/flags.h"
#include "engine/engine.h"
#include "inspect/thread_dump.h"
#include "thread/stack_walk.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define MOST_NATIVE_FRAMES 32
#define MOST_JAVA_FRAMES 64
#define LINE_BYTES 1024

static pid_t reporter;
static sigjmp_buf next_section; /* Where a fault inside the report goes on. */
static int error_file = -1;

PRINTF_LIKE(1, 2) static void say(const char *format, ...) {
    char line[LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line - 1, format, arguments);
    va_end(arguments);
    size_t length = strlen(line);
    line[length++] = '\n';
    UNUSED ssize_t written = write(STDERR_FILENO, line, length);
    if (error_file >= 0) written = write(error_file, line, length);
}

static void open_error_file(void) {
    const char *pattern = flags.ErrorFile, *mark = strstr(pattern, "%p");
    char path[PATH_MAX];
    if (mark) snprintf(path, sizeof path, "%.*s%d%s", (int)(mark - pattern), pattern, getpid(), mark + 2);
    if (*pattern) error_file = open(mark ? path : pattern, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
}

static void say_native_frame(const char *pc) {
    char text[LINE_BYTES];
    Dl_info place;
    if (engine_describe_pc(pc, text, sizeof text))
        say("\t%p %s", pc, text);
    else if (dladdr(pc, &place))
        say("\t%p %s+0x%tx %s", pc, basename(place.dli_fname), pc - (char *)place.dli_fbase, place.dli_sname ?: "");
    else
        say("\t%p", pc);
}

/* By frame pointers. A library that keeps none hides its callers, or ends the list. */
static void say_native_stack(const ucontext_t *context) {
    say("Native stack:");
    say_native_frame((const char *)context->uc_mcontext.gregs[REG_RIP]);
    void **below = (void **)context->uc_mcontext.gregs[REG_RSP], **fp = (void **)context->uc_mcontext.gregs[REG_RBP];
    for (int i = 1; i < MOST_NATIVE_FRAMES && fp >= below && fp[1]; i++, below = fp + 1, fp = *fp)
        say_native_frame(fp[1]);
}

static void say_java_stack(const Thread *t) {
    say("Java stack:");
    StackWalk walk = stack_walk_begin(t);
    for (int i = 0; i < MOST_JAVA_FRAMES && stack_walk_next(&walk); i++) {
        char text[LINE_BYTES];
        frame_describe(&walk, text, sizeof text);
        say("\tat %s", text);
    }
}

void crash_report(int number, const siginfo_t *info, const void *context) {
    if (LOAD_ACQUIRE(reporter) == gettid()) siglongjmp(next_section, 1);
    while (!COMPARE_AND_SET(reporter, 0, gettid())) pause();

    char name[16] = "";
    prctl(PR_GET_NAME, name);
    open_error_file();
    say("Tenure " TENURE_VERSION " has crashed: SIG%s in thread \"%s\" of process %d", sigabbrev_np(number), name,
        getpid());
    if (info->si_code > 0) say("Address: %p", info->si_addr);
    if (!sigsetjmp(next_section, true)) say_native_stack(context);
    if (!sigsetjmp(next_section, true))
        if (current_thread) say_java_stack(current_thread);
}
