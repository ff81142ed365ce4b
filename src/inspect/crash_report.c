/* A crash may have damaged anything, and left any lock held. So the report has a stack of its own, calls no malloc, and
 * is made in steps: one that faults or hangs is given up, and the next one follows. */
#include "inspect/crash_report.h"

#include "arch/call_on_stack.h"
#include "arch/context.h"
#include "base/file.h"
#include "base/flags.h"
#include "base/shell.h"
#include "inspect/crash_file.h"
#include "inspect/native_stack.h"
#include "inspect/plain_text.h"
#include "inspect/thread_dump.h"
#include "inspect/vm_state.h"
#include "model/code_cache.h"
#include "runtime/shutdown.h"

#include <setjmp.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#define MOST_JAVA_FRAMES 64
#define STEP_MILLIS 2000
#define HURRIED_STEP_MILLIS 250 /* After one step has hung, since the same cause may hold up the rest. */
#define LINE_BYTES 1024
#define REPORT_STACK_BYTES (128 * KB)
#define STACK_WORDS 32
#define INSTRUCTION_BYTES 32

static FILE *out;
static const char *wanted_path, *command;

static struct {
    pid_t reporter;
    int signal;
    const siginfo_t *info;
    const ucontext_t *context;
    NativeStack stack;
    bool is_in_step, is_hurried;
    sigjmp_buf next_step;
    int file;
    bool is_on_stderr; /* What is written now goes there too. */
    bool is_stderr_stuck;
} crash;

static ssize_t write_out(UNUSED void *cookie, const char *text, size_t bytes) {
    /* On a full disk, the rest goes to standard error. */
    if (crash.file >= 0 && !file_write(crash.file, text, bytes)) crash.file = -1;
    if (crash.is_stderr_stuck || (!crash.is_on_stderr && crash.file >= 0)) return (ssize_t)bytes;
    STORE_RELEASE(crash.is_stderr_stuck, true); /* It stays so if nobody reads, and the step is given up. */
    file_write(STDERR_FILENO, text, bytes);
    STORE_RELEASE(crash.is_stderr_stuck, false);
    return (ssize_t)bytes;
}

/* So that the end of the program neither cuts the report off nor hides the crash. */
static void await_abort(void) {
    while (LOAD_ACQUIRE(crash.reporter)) pause();
}

void crash_report_prepare(void) {
    static Arena texts;
    static char line[LINE_BYTES];
    wanted_path = *flags.ErrorFile ? file_name_expand(&texts, flags.ErrorFile) : "";
    command = *flags.OnError ? command_expand(&texts, flags.OnError) : NULL;
    out = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_out});
    if (out) setvbuf(out, line, _IOLBF, sizeof line);
    shutdown_add_action(await_abort);
}

static void give_up_step(int number) {
    crash.is_hurried |= number == SIGALRM;
    if (gettid() != crash.reporter)
        tgkill(getpid(), crash.reporter, SIGALRM);
    else if (LOAD_ACQUIRE(crash.is_in_step))
        siglongjmp(crash.next_step, 1);
}

/* Returns what the step does; true if it is given up. */
static bool try_step(bool (*step)(size_t index), size_t index) {
    if (sigsetjmp(crash.next_step, true)) {
        STORE_RELEASE(crash.is_in_step, false);
        if (crash.is_stderr_stuck) __fpurge(out); /* The file has that line already. */
        return true;
    }
    int millis = crash.is_hurried ? HURRIED_STEP_MILLIS : STEP_MILLIS;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {millis / 1000, millis % 1000 * 1000}}, NULL);
    STORE_RELEASE(crash.is_in_step, true);
    bool has_more = step(index);
    fflush(out);
    STORE_RELEASE(crash.is_in_step, false);
    return has_more;
}

static bool print_java_name(UNUSED size_t index) {
    thread_name_print(out, current_thread);
    return false;
}

static bool print_signal(UNUSED size_t index) {
    fprintf(out, "Tenure " TENURE_VERSION " has crashed: SIG%s in thread \"", sigabbrev_np(crash.signal));
    return false;
}

static bool print_cause(UNUSED size_t index) {
    fprintf(out, "\" (%d) of process %d\n", gettid(), getpid());
    if (fatal_message) fprintf(out, "Cause: %s\n", fatal_message);
    if (crash.info->si_code > 0)
        fprintf(out, "Address: 0x%tx\n", (ptrdiff_t)crash.info->si_addr);
    else if (crash.info->si_code == SI_USER)
        fprintf(out, "Sent by process %d\n", crash.info->si_pid);
    return false;
}

static bool print_native_name(UNUSED size_t index) {
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    plain_text_print(out, name);
    return false;
}

static bool capture_native_stack(UNUSED size_t index) {
    native_stack_capture(crash.context, &crash.stack);
    return false;
}

static bool print_native_frame(size_t index) {
    if (index == 0) fputs("Native stack:\n", out);
    if (index >= (size_t)crash.stack.count) return false;
    native_frame_print(out, &crash.stack, (int)index);
    return true;
}

/* Unless compiled code has left through a stub, its record does not say where it is. Then this prints the youngest
 * frame, and makes the record lead to the next. */
static void enter_compiled_run(Frame *run) {
    int i = 0;
    while (i < crash.stack.count && !code_cache_contains(crash.stack.frames[i].pc)) i++;
    const Code *code = i < crash.stack.count ? code_find(crash.stack.frames[i].pc) : NULL;
    if (!code) return;
    char text[LINE_BYTES];
    frame_describe(&(StackWalk){.method = code->body->method}, text, sizeof text);
    *strrchr(text, '(') = '\0';
    fputs("\tat ", out);
    plain_text_print(out, text);
    fputs("(Compiled Code)\n", out);
    run->exit_fp = crash.stack.frames[i].fp;
}

static bool print_java_stack(UNUSED size_t index) {
    if (!current_thread || !current_thread->frame) return false;
    fputs("Java stack:\n", out);
    StackWalk walk = stack_walk_with_carrier(current_thread);
    Frame run = *walk.frame;
    if (run.kind == FRAME_COMPILED) {
        enter_compiled_run(&run);
        walk.frame = &run;
    }
    for (int i = 0; i < MOST_JAVA_FRAMES && stack_walk_next(&walk); i++) {
        char text[LINE_BYTES];
        frame_describe(&walk, text, sizeof text);
        fputs("\tat ", out);
        plain_text_print(out, text);
        fputc('\n', out);
    }
    return false;
}

static bool print_registers(UNUSED size_t index) {
    fputs("\nRegisters:", out);
    for (size_t i = 0; context_register(crash.context, i).name; i++) {
        ContextRegister r = context_register(crash.context, i);
        fprintf(out, "%s%3s=0x%016lx", i % 4 ? " " : "\n\t", r.name, r.value);
    }
    fputc('\n', out);
    return false;
}

/* These two copy first, so that a fault leaves no half line. */
static bool print_instructions(UNUSED size_t index) {
    uint8_t bytes[INSTRUCTION_BYTES];
    memcpy(bytes, context_pc(crash.context), sizeof bytes);
    fputs("Instructions at " PC_NAME ":\n\t", out);
    for (size_t i = 0; i < sizeof bytes; i++) fprintf(out, "%02x%c", bytes[i], i + 1 < sizeof bytes ? ' ' : '\n');
    return false;
}

static bool print_stack_top(UNUSED size_t index) {
    uintptr_t words[STACK_WORDS];
    memcpy(words, context_sp(crash.context), sizeof words);
    fputs("Words at " SP_NAME ":", out);
    for (size_t i = 0; i < STACK_WORDS; i++) fprintf(out, "%s0x%016lx", i % 4 ? " " : "\n\t", words[i]);
    fputc('\n', out);
    return false;
}

static bool print_vm_state(size_t index) {
    if (index == 0) fputc('\n', out);
    return vm_state_print_section(out, index);
}

static char report_path[PATH_MAX];

static bool is_wanted_on(const char *device, bool flag) { return flag || strcmp(wanted_path, device) == 0; }

static bool open_file(UNUSED size_t index) {
    if (is_wanted_on("/dev/stdout", flags.ErrorFileToStdout))
        crash.file = STDOUT_FILENO;
    else if (!is_wanted_on("/dev/stderr", flags.ErrorFileToStderr))
        crash.file = crash_file_open(wanted_path, report_path);
    return false;
}

static bool name_file(UNUSED size_t index) {
    if (crash.file < 0 || !*report_path) return false;
    crash.file = -1;
    fprintf(out, "The whole report is in %s\n", report_path);
    return false;
}

static void write_report(void) {
    crash.file = -1;
    try_step(open_file, 0);
    crash.is_on_stderr = true;
    try_step(print_signal, 0);
    if (!current_thread || !current_thread->object || try_step(print_java_name, 0)) try_step(print_native_name, 0);
    try_step(print_cause, 0);
    try_step(capture_native_stack, 0);
    try_step(print_java_stack, 0);
    for (size_t i = 0; i <= MOST_NATIVE_FRAMES && try_step(print_native_frame, i); i++) continue;
    crash.is_on_stderr = false;
    try_step(print_registers, 0);
    try_step(print_instructions, 0);
    try_step(print_stack_top, 0);
    for (size_t i = 0; try_step(print_vm_state, i); i++) continue;
    try_step(name_file, 0);
}

static void handle_crash(void) {
    /* A fault inside the report must not overwrite the first signal's context, which lies on the signal stack. */
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up_step}, NULL);
    static const int needed[] = {SIGALRM, SIGSEGV, SIGBUS, SIGABRT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(needed); i++) sigaddset(&set, needed[i]);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    if (out && !flags.SuppressFatalErrorMessage) write_report();
    alarm(0);
    if (command && system(command) == -1) dprintf(STDERR_FILENO, "Cannot run the command of -XX:OnError: %m\n");
}

void crash_report(int number, const siginfo_t *info, const void *context) {
    static char stack[REPORT_STACK_BYTES] __attribute__((aligned(16)));
    if (LOAD_ACQUIRE(crash.reporter) == gettid()) {
        give_up_step(number);
        signal(SIGABRT, SIG_DFL);
        abort();
    }
    while (!COMPARE_AND_SET(crash.reporter, 0, gettid())) pause();
    crash.signal = number;
    crash.info = info;
    crash.context = context;
    arch_call_on_stack(handle_crash, stack + sizeof stack);
    if (!flags.CreateCoredumpOnCrash) _exit(EXIT_FAILURE);
}
