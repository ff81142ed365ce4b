#include "inspect/crash_report.h"

#include "base/flags.h"
#include "engine/engine.h"
#include "inspect/thread_dump.h"
#include "model/code_cache.h"
#include "thread/stack_walk.h"

#include <dlfcn.h>
#include <execinfo.h>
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
#define MOST_SECONDS 10 /* The unwinder may want a lock that the crash has left locked. */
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

/* The unwinder knows C code and ends at compiled Java code, whose frames are chained by frame pointers. */
static void say_native_stack(const ucontext_t *context) {
    say("Native stack:");
    void *pc = (void *)context->uc_mcontext.gregs[REG_RIP], *frames[MOST_NATIVE_FRAMES];
    say_native_frame(pc);
    if (code_cache_contains(pc)) {
        void **fp = (void **)context->uc_mcontext.gregs[REG_RBP];
        for (int i = 1; i < MOST_NATIVE_FRAMES && fp && fp[1]; i++, fp = *fp) say_native_frame(fp[1]);
        return;
    }
    int count = backtrace(frames, MOST_NATIVE_FRAMES), i = 0;
    while (i < count && frames[i++] != pc) continue; /* The handler's own. */
    while (i < count) say_native_frame(frames[i++]);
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
    alarm(MOST_SECONDS);
    open_error_file();
    say("Tenure " TENURE_VERSION " has crashed: SIG%s in thread \"%s\" of process %d", sigabbrev_np(number), name,
        getpid());
    if (info->si_code > 0) say("Address: %p", info->si_addr);
    if (!sigsetjmp(next_section, true))
        if (current_thread) say_java_stack(current_thread);
    if (!sigsetjmp(next_section, true)) say_native_stack(context);
}
