/* `tenure --prepare`: makes the JDK's part of the start-up cache, by runs of the training program.
 *
 * The first boots without an archive, and saves the module graph and the classes of an empty program. The second boots
 * with those, as users' programs will, and saves all that the training loads and compiles. Two more add a snapshot to
 * that archive. All have a fixed environment and a folder of their own, from which the results are renamed into place.
 *
 * The VM asks for the same in the background, when it finds no part that fits. */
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
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_SECONDS = 120, LOWEST_PRIORITY = 19, OPEN_FOLDERS = 16 };

#define FIRST "first"
#define PLAN "plan"
#define RESULT "result"
#define WORK_SUFFIX ".training"

typedef struct {
    const char *java, *class_path;
    const char *part;   /* The results' path, without a suffix. */
    const char *folder; /* To work in. */
} Training;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void remove_tree(const char *path) { nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS); }

/* With the folder's lock held, any working folder in it is that of a training that was killed. */
static void remove_abandoned(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch("*" PART_NAME "*" WORK_SUFFIX, entry->d_name, 0) == 0)
            remove_tree(text("%s/%s", folder, entry->d_name));
    closedir(listing);
}

static _Noreturn void become_trainer(const Training *training, const char *const *options, const char *task) {
    const char *command[16] = {training->java, "-XX:-UsePerfData", "-Xmx256m", "-cp", training->class_path};
    int count = 0;
    while (command[count]) count++;
    while (*options) command[count++] = *options++;
    command[count++] = "Training";
    command[count] = task;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (chdir(training->folder) == 0 && dup2(nowhere, STDIN_FILENO) >= 0 && dup2(nowhere, STDOUT_FILENO) >= 0)
        execve(command[0], (char **)command, (char *[]){"LC_ALL=C.UTF-8", "TZ=UTC", "TENURE_CACHE=off", NULL});
    fail("cannot run %s: %s", command[0], strerror(errno));
}

/* It only interrupts a wait, and comes again in case it fell between two. */
static void time_out(int signal_number) {
    (void)signal_number;
    alarm(1);
}

static void limit_time(void) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = time_out}, NULL);
    alarm(MOST_SECONDS);
}

static bool run(const Training *training, const char *const *options, const char *task) {
    pid_t child = fork();
    if (child == 0) become_trainer(training, options, task);
    if (child < 0) return false;
    int status;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) kill(child, SIGKILL);
    return status == 0;
}

static bool publish(const Training *training, const char *suffix) {
    return rename(text("%s/" RESULT "%s", training->folder, suffix), text("%s%s", training->part, suffix)) == 0;
}

/* The archive is of use without one too. */
static void add_snapshot(const Training *training, const char *task) {
    static const char archive[] = "-XX:JdkArchiveFile=" RESULT ARCHIVE_SUFFIX;
    if (run(training, (const char *[]){archive, "-Xint", "-XX:WriteBootPlan=" PLAN, NULL}, task))
        run(training, (const char *[]){archive, "-XX:AddSnapshot=" PLAN, NULL}, NULL);
}

static bool train(const Training *training) {
    static const char *const first[] = {"-Xshare:off", "-Xint", "-XX:WriteJdkArchive=" FIRST ARCHIVE_SUFFIX, NULL};
    static const char *const second[] = {"-XX:JdkArchiveFile=" FIRST ARCHIVE_SUFFIX,
                                         "-XX:WriteJdkArchive=" RESULT ARCHIVE_SUFFIX,
                                         "-XX:WriteJdkRecords=" RESULT RECORDS_SUFFIX, "-Xbatch", NULL};
    if (!run(training, first, NULL) || !run(training, second, "all")) return false;
    add_snapshot(training, NULL);
    if (!publish(training, RECORDS_SUFFIX)) unlink(text("%s" RECORDS_SUFFIX, training->part));
    return publish(training, ARCHIVE_SUFFIX);
}

/* `home` is NULL for an overlay of the training's own, which leaves nothing in the cache of whoever installs Tenure. */
static void prepare(const char *vm, const char *part, const char *home) {
    Training training = {.class_path = text("%s/" TRAINING_FOLDER, parent_of(vm, 1)),
                         .part = part,
                         .folder = text("%s" WORK_SUFFIX, part)};
    const char *jdk = home ? NULL : jdk_require();
    limit_time();
    int lock = open(parent_of(part, 1), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0 && flock(lock, LOCK_EX) != 0 && errno == EINTR) fail("another training does not end.");
    remove_abandoned(parent_of(part, 1));
    if (mkdir(training.folder, S_IRWXU) != 0) fail("cannot write to %s: %s", parent_of(part, 1), strerror(errno));
    if (!home) setenv("XDG_CACHE_HOME", training.folder, true);
    training.java = text("%s/bin/java", home ?: overlay_require_home(jdk, vm));
    bool is_trained = train(&training);
    if (home) own_parts_trim(parent_of(home, 1));
    remove_tree(training.folder);
    if (!home) overlay_write_shared(jdk, vm);
    if (!is_trained) fail("the training run failed.");
}

bool prepare_image(const char *vm, const char *home) {
    const char *part = text("%s/lib/server/" SHARED_PART_FORMAT, home, jdk_release_of(home));
    Training training = {.java = text("%s/bin/java", home),
                         .class_path = text("%s/" TRAINING_FOLDER, parent_of(vm, 1)),
                         .part = part,
                         .folder = text("%s" WORK_SUFFIX, part)};
    signal(SIGCHLD, SIG_DFL);
    limit_time();
    if (mkdir(training.folder, S_IRWXU) != 0) fail("cannot write to %s: %s", parent_of(part, 1), strerror(errno));
    bool is_trained = train(&training), runs = is_trained || run(&training, (const char *[]){NULL}, NULL);
    alarm(0);
    remove_tree(training.folder);
    if (runs && !is_trained) fputs("tenure: the training run has failed, so the image starts more slowly.\n", stderr);
    return runs;
}

/* Somebody could be waiting for the end of one of the program's pipes. */
static void close_inherited_files(void) {
    closefrom(0);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) open("/dev/null", O_RDWR);
}

/* A user has one background training at a time. The lock is a name in the abstract namespace of sockets: it depends on
 * no folder, and the kernel frees it however the holder ends. Nothing listens on it. */
static bool take_users_turn(void) {
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "tenure-training-%u", geteuid());
    int lock = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return lock >= 0 && bind(lock, (struct sockaddr *)&name, sizeof name) == 0;
}

/* Keeps nothing else of the program's: its terminal, its folder or its signals' state.
 * The program waits for the fork, so it is rid of this process by the time that it goes on. */
static void leave_the_program(void) {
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

static void prepare_in_background(const char *vm, const char *home) {
    const char *part = text("%s" OVERLAY_PART_SUFFIX, home);
    close_inherited_files();
    if (!take_users_turn()) {
        unlink(text("%s" ATTEMPT_SUFFIX, part)); /* Nothing has failed, so the next run may ask again. */
        return;
    }
    leave_the_program();
    lower_priority();
    prepare(vm, part, home);
}

int prepare_jdk_part(int argc, char **argv, const char *vm) {
    signal(SIGCHLD, SIG_DFL);
    if (argc == 2) {
        prepare(vm, text("%s/" SHARED_PART_FORMAT, parent_of(vm, 1), jdk_release_of(jdk_require())), NULL);
    } else if (argc == 4 && strcmp(argv[2], PREPARE_IN_BACKGROUND) == 0 && argv[3][0] == '/') {
        prepare_in_background(vm, argv[3]);
    } else {
        fail(PREPARE_OPTION " takes no further arguments.");
    }
    return 0;
}
