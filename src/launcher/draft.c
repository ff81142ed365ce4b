/* A folder that is made under a hidden name beside its place, and that is there either whole or not at all.
 *
 * The work is done by child processes. This one only waits, so that it can remove the draft however they end. */
#include "launcher/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *draft;
static pid_t owner;
static sigset_t awaited, usual_mask;

static void remove_draft(void) {
    /* A child's child that is being killed may add a last file. */
    for (int tries = 0; getpid() == owner && tries < 3 && access(draft, F_OK) == 0; tries++) remove_tree(draft);
}

static void await_signals(void) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    sigemptyset(&awaited);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&awaited, endings[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, &usual_mask);
}

static int open_locked(const char *place) {
    int folder = open(draft, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder >= 0 && flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        fail("another process is making %s.", place);
    return folder;
}

const char *draft_begin(const char *place) {
    draft = text("%s/.%s.tenure-draft", parent_of(place, 1), basename(place));
    await_signals();
    int abandoned = open_locked(place); /* By a process that was killed. */
    if (abandoned >= 0) remove_tree(draft);
    if (mkdir(draft, S_IRWXU) != 0) fail("cannot write to %s: %s", parent_of(place, 1), strerror(errno));
    open_locked(place);
    owner = getpid();
    atexit(remove_draft);
    return draft;
}

bool draft_fork(int *status) {
    pid_t child = fork();
    if (child < 0) fail("cannot start a process: %s", strerror(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &usual_mask, NULL);
        return true;
    }
    int ending = 0, result;
    while (waitpid(child, &result, WNOHANG) == 0) {
        siginfo_t sent;
        int number = sigwaitinfo(&awaited, &sent);
        if (number < 0 || number == SIGCHLD) continue;
        if (number != SIGQUIT) ending = number;             /* That one only asks a VM for its threads. */
        if (sent.si_code != SI_KERNEL) kill(child, number); /* A terminal has told the child too. */
    }
    for (int number; (number = sigtimedwait(&awaited, NULL, &(struct timespec){0})) > 0;)
        if (number != SIGCHLD && number != SIGQUIT) ending = number;
    if (ending) {
        fputs("tenure: interrupted, so no folder was written.\n", stderr);
        exit(128 + ending);
    }
    *status = WIFEXITED(result) ? WEXITSTATUS(result) : 128 + WTERMSIG(result);
    return false;
}

void draft_publish(const char *made, const char *place, bool replaces) {
    bool exists = access(place, F_OK) == 0;
    if (renameat2(AT_FDCWD, made, AT_FDCWD, place, exists && replaces ? RENAME_EXCHANGE : RENAME_NOREPLACE) == 0)
        return;
    /* Some file systems have only the plain call, and that of a container renames no folder of a lower layer. */
    if (exists && replaces && (errno == EINVAL || errno == EXDEV)) {
        remove_tree(place);
        if (rename(made, place) == 0) return;
    } else if (!exists && errno == EINVAL && rename(made, place) == 0) {
        return;
    }
    fail("cannot write %s: %s", place, strerror(errno));
}
