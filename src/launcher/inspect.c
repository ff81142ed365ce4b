/* tenure --inspect, and --profile with --pid: reports on a program that is running. */
#include "launcher/launcher.h"

#include "base/profile_forms.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define INSPECT_USAGE                                                                                             \
    "give --inspect PID, --inspect=FILE.html PID or --inspect=FILE.json PID. To see what grows, put --seconds=N " \
    "before "                                                                                                     \
    "the PID."
#define PROFILE_USAGE "give --profile[=FILE] --pid=PID, with any of --seconds=N, --by=WHAT and --rate=N."
#define USUAL_SECONDS "30"

/* The last value of an option among the first words, which are all options; else NULL. */
static const char *value_of(char **argv, const char *prefix) {
    const char *value = NULL;
    for (argv++; *argv && strncmp(*argv, "--", 2) == 0; argv++)
        if (strncmp(*argv, prefix, strlen(prefix)) == 0) value = *argv + strlen(prefix);
    return value;
}

static bool is_profile_option(const char *word) {
    static const char *const names[] = {"--profile", "--pid", "--seconds", "--by", "--rate"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (is_option(word, names[i])) return true;
    return false;
}

bool asks_to_profile_process(char **argv) {
    for (argv++; *argv && is_profile_option(*argv); argv++)
        if (is_option(*argv, "--pid")) return true;
    return false;
}

/* Ctrl-C ends the wait early, and the report so far is written. */
static void wait_beside(int pid, long seconds, const char *activity, const char *result) {
    sigset_t ends;
    sigemptyset(&ends);
    sigaddset(&ends, SIGINT);
    sigaddset(&ends, SIGTERM);
    sigprocmask(SIG_BLOCK, &ends, NULL);
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%s process %d for %ld s. Ctrl-C ends that early.\n", activity, pid, seconds);
    for (; seconds > 0 && sigtimedwait(&ends, NULL, &(struct timespec){.tv_sec = 1}) < 0; seconds--)
        if (kill(pid, 0) != 0) fail("process %d has ended, and its %s with it.", pid, result);
    sigprocmask(SIG_UNBLOCK, &ends, NULL);
}

/* Nobody wants to learn only at the end that the file cannot be written. */
static void require_writable(const char *file) {
    bool is_new = file && access(file, F_OK) != 0;
    if (file && open(file, O_WRONLY | O_CREAT | O_CLOEXEC, 0666) < 0)
        fail("cannot write %s: %s", file, strerror(errno));
    if (is_new) unlink(file);
}

/* The VM compares each inspection with the one before. */
int inspect_process(int argc, char **argv) {
    const char *file = strchr(argv[1], '='), *dot = file ? strrchr(++file, '.') : NULL;
    const char *interval = value_of(argv, "--seconds=");
    if (argc != (interval ? 4 : 3) ||
        (file && (!dot || (strcasecmp(dot, ".html") != 0 && strcasecmp(dot, ".json") != 0))))
        fail(INSPECT_USAGE);
    int pid = attach_pid_of(argv[argc - 1], INSPECT_USAGE);
    require_writable(file);
    if (interval) {
        char *end;
        long seconds = strtol(interval, &end, 10);
        if (*end || seconds < 1 || seconds > INT_MAX) fail("--seconds needs a whole number above 0.");
        attach_ask(pid, "Tenure.explain short", "analysing its heap");
        wait_beside(pid, seconds, "Watching", "heap");
    }
    write_report(file, attach_ask(pid, text("Tenure.explain %s", file ? dot + 1 : "text"), "analysing its heap"));
    return 0;
}

int profile_process(char **argv) {
    for (char **word = argv + 1; *word; word++)
        if (!is_profile_option(*word) || (!strchr(*word, '=') && strcmp(*word, "--profile") != 0)) fail(PROFILE_USAGE);
    if (!value_of(argv, "--profile")) fail(PROFILE_USAGE);
    int pid = attach_pid_of(value_of(argv, "--pid="), PROFILE_USAGE);
    const char *file = value_of(argv, "--profile="), *seconds = value_of(argv, "--seconds=") ?: USUAL_SECONDS;
    ProfileForm form = profile_form_of(file);
    if (form == PROFILE_FORM_COUNT) fail("cannot write %s: " PROFILE_FILE_ADVICE ".", file);
    const char *by = value_of(argv, "--by=")
                         ?: form == PROFILE_COLLAPSED ? "cpu"
                                                      : NULL,
               *rate = value_of(argv, "--rate=");
    require_writable(file);
    attach_ask(pid,
               text("Tenure.profile start seconds=%s%s%s", seconds, by ? text(" by=%s", by) : "",
                    rate ? text(" rate=%s", rate) : ""),
               "starting its profile");
    wait_beside(pid, strtol(seconds, NULL, 10), "Profiling", "profile");
    write_report(file, attach_ask(pid, text("Tenure.profile stop %s", profile_form_name(form)), "writing its profile"));
    return 0;
}
