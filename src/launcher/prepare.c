/* `tenure --prepare`: makes the JDK's part of the start-up cache, by two runs of the training program.
 *
 * The first boots without an archive, and saves the module graph and the classes of an empty program. The second boots
 * with those, as users' programs will, and saves all that the training loads and compiles. Both have a fixed
 * environment and a folder of their own, from which the results are renamed into place. */
#include "launcher/launcher.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_SECONDS = 300, LOWEST_PRIORITY = 19, OPEN_FOLDERS = 16 };

#define FIRST "first"
#define RESULT "result"
#define WORK_SUFFIX ".training"

typedef struct {
    const char *java, *class_path;
    const char *part;   /* The results' path, without a suffix. */
    const char *folder; /* To work in. */
} Training;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_tree(const char *path) { nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS); }

/* With the folder's lock held, any working folder in it is that of a training that was killed. */
static void remove_abandoned(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch("*" SHARED_PART_NAME WORK_SUFFIX, entry->d_name, 0) == 0)
            remove_tree(text("%s/%s", folder, entry->d_name));
    closedir(listing);
}

static _Noreturn void become_java(const Training *training, const char *const *options, const char *task) {
    const char *command[16] = {training->java, "-XX:-UsePerfData", "-Xmx256m", "-cp", training->class_path};
    int count = 0;
    while (command[count]) count++;
    while (*options) command[count++] = *options++;
    command[count++] = "Training";
    command[count] = task;
    alarm(MOST_SECONDS);
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (chdir(training->folder) == 0 && dup2(nowhere, STDIN_FILENO) >= 0 && dup2(nowhere, STDOUT_FILENO) >= 0)
        execve(command[0], (char **)command, (char *[]){"LC_ALL=C.UTF-8", "TZ=UTC", "TENURE_CACHE=off", NULL});
    fail("cannot run %s: %s", command[0], strerror(errno));
}

static bool run(const Training *training, const char *const *options, const char *task) {
    pid_t child = fork();
    if (child == 0) become_java(training, options, task);
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool publish(const Training *training, const char *suffix) {
    return rename(text("%s/" RESULT "%s", training->folder, suffix), text("%s%s", training->part, suffix)) == 0;
}

static bool train(const Training *training) {
    static const char *const first[] = {"-Xshare:off", "-Xint", "-XX:WriteJdkArchive=" FIRST ARCHIVE_SUFFIX, NULL};
    static const char *const second[] = {"-XX:JdkArchiveFile=" FIRST ARCHIVE_SUFFIX,
                                         "-XX:WriteJdkArchive=" RESULT ARCHIVE_SUFFIX,
                                         "-XX:WriteJdkRecords=" RESULT RECORDS_SUFFIX, "-Xbatch", NULL};
    if (!run(training, first, NULL) || !run(training, second, "all")) return false;
    if (!publish(training, RECORDS_SUFFIX)) unlink(text("%s" RECORDS_SUFFIX, training->part));
    return publish(training, ARCHIVE_SUFFIX);
}

/* `home` is NULL for an overlay of the training's own, which leaves nothing in the cache of whoever installs Tenure. */
static void prepare(const char *vm, const char *part, const char *home) {
    Training training = {.class_path = text("%s/" TRAINING_FOLDER, parent_of(vm, 1)),
                         .part = part,
                         .folder = text("%s" WORK_SUFFIX, part)};
    const char *jdk = home ? NULL : jdk_find();
    int lock = open(parent_of(part, 1), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0) flock(lock, LOCK_EX);
    remove_abandoned(parent_of(part, 1));
    if (mkdir(training.folder, S_IRWXU) != 0) fail("cannot write to %s: %s", parent_of(part, 1), strerror(errno));
    if (!home) setenv("XDG_CACHE_HOME", training.folder, true);
    training.java = text("%s/bin/java", home ?: overlay_home(jdk, vm));
    bool is_trained = train(&training);
    if (home) own_parts_trim(parent_of(home, 1));
    remove_tree(training.folder);
    if (!is_trained) fail("the training run failed.");
}

/* Keeps nothing of the program's that anybody could be waiting for: its terminal, pipes, folder or signals' state.
 * The program waits for the fork, so it is rid of this process by the time that it goes on. */
static void leave_the_program(void) {
    closefrom(0);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) open("/dev/null", O_RDWR);
    if (chdir("/") != 0 || setsid() < 0 || fork() != 0) _exit(0);
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &(sigset_t){0}, NULL);
}

/* Where Linux shares the processors among sessions, a process's priority counts only within its own. */
static void lower_priority(void) {
    FILE *session = fopen("/proc/self/autogroup", "we");
    if (session) {
        fprintf(session, "%d", LOWEST_PRIORITY);
        fclose(session);
    }
    setpriority(PRIO_PROCESS, 0, LOWEST_PRIORITY);
}

int prepare_jdk_part(int argc, char **argv, const char *vm) {
    signal(SIGCHLD, SIG_DFL);
    if (argc == 2) {
        prepare(vm, text("%s/" SHARED_PART_NAME, parent_of(vm, 1)), NULL);
    } else if (argc == 4 && strcmp(argv[2], PREPARE_IN_BACKGROUND) == 0 && argv[3][0] == '/') {
        leave_the_program();
        lower_priority();
        prepare(vm, text("%s" OVERLAY_PART_SUFFIX, argv[3]), argv[3]);
    } else {
        fail(PREPARE_OPTION " takes no further arguments.");
    }
    return 0;
}
