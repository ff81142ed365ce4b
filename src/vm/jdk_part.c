#include "vm/jdk_part.h"

#include "archiver/module_graph.h"
#include "base/flags.h"
#include "base/hash.h"
#include "base/hooks.h"
#include "base/installation.h"
#include "base/jdk_files.h"
#include "base/release.h"
#include "cache/folder.h"
#include "cache/session.h"
#include "link/archived.h"
#include "runtime/shutdown.h"
#include "vm/boot_layer.h"
#include "vm/options.h"
#include "vm/saved_jdk.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SECONDS_BETWEEN_ATTEMPTS 600
#define MOST_DOUBLINGS 10 /* A week. */
#define GO_BETWEEN_STACK_BYTES (64 * KB)
#define LEAST_MEMORY_FOR_TRAINING (512 * MB) /* In a smaller container it could take what the program needs. */
#define LEAST_FREE_DISK_BYTES (128 * MB)

static const char *home, *records;
static ArchiveKey key;
static const char *archive_problem, *graph_problem;
static Bytes graph_to_write;

static const char *path_in(const char *folder, const char *name) {
    return arena_format(&options_arena, "%s/%s", folder, name);
}

static uint64_t image_state(void) {
    if (installation.seal) return installation.seal;
    struct stat image = {0};
    stat(path_in(home, "lib/modules"), &image);
    int64_t state[] = {(int64_t)image.st_ino, image.st_ctim.tv_sec, image.st_ctim.tv_nsec};
    return hash_content(0, state, sizeof state);
}

typedef struct {
    ArchiveKey key;
    uint64_t repeats;
} Attempt;

/* Of all runs that lack the same archive, only one in a while is told to have it made. The while doubles, since what
 * has failed may fail for good. */
static bool claim_attempt(const char *path) {
    int file = cache_open(AT_FDCWD, path, O_RDWR | O_CREAT);
    if (file < 0) return false;
    Attempt latest;
    struct stat status;
    bool is_mine = flock(file, LOCK_EX | LOCK_NB) == 0 && fstat(file, &status) == 0;
    bool is_repeat =
        is_mine && read(file, &latest, sizeof latest) == sizeof latest && memcmp(&latest.key, &key, sizeof key) == 0;
    bool is_recent = is_repeat && llabs(time(NULL) - status.st_mtime) <= SECONDS_BETWEEN_ATTEMPTS
                                                                             << MIN(latest.repeats, MOST_DOUBLINGS);
    Attempt own = {key, is_repeat ? latest.repeats + 1 : 0};
    bool is_claimed = is_mine && !is_recent && pwrite(file, &own, sizeof own, 0) == sizeof own;
    close(file);
    return is_claimed;
}

static bool can_train(Arena *scratch) {
    struct stat overlay;
    struct statvfs disk;
    /* The first process of a container would adopt the trainer as its child, and the kernel kills the trainer when
     * that process ends. */
    return !flags.JdkArchiveFile && getpid() != 1 && os_memory_limit() >= LEAST_MEMORY_FOR_TRAINING &&
           lstat(arena_format(scratch, "%s/" OVERLAY_JDK_LINK, home), &overlay) == 0 && overlay.st_uid == geteuid() &&
           statvfs(home, &disk) == 0 && disk.f_bavail * disk.f_frsize >= LEAST_FREE_DISK_BYTES &&
           access(arena_format(scratch, "%s/" TRAINING_FOLDER, installation.library_folder), R_OK) == 0;
}

static int run_command(void *words) {
    char **arguments = words;
    pid_t child;
    if (posix_spawn(&child, arguments[0], NULL, NULL, arguments, (char *[]){NULL}) == 0) waitpid(child, NULL, 0);
    return 0;
}

/* Through a child that has no exit signal, so that the program gets no SIGCHLD and its `wait` finds nothing. */
static void run_unnoticed(Arena *scratch, char **arguments) {
    char *stack = arena_allocate(scratch, GO_BETWEEN_STACK_BYTES);
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    pid_t child = clone(run_command, stack + GO_BETWEEN_STACK_BYTES, CLONE_VM | CLONE_VFORK, arguments);
    if (child > 0) waitpid(child, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
}

/* The command leaves the work to a process that is no child of this one, and ends at once. Any thread may call this. */
static void request_training(void) {
    static bool is_requested;
    SCRATCH_ARENA(scratch);
    if (!COMPARE_AND_SET(is_requested, false, true) || !can_train(&scratch) ||
        !claim_attempt(arena_format(&scratch, "%s" OVERLAY_PART_SUFFIX ATTEMPT_SUFFIX, home)))
        return;
    char *command = arena_format(&scratch, "%s" COMMAND_FROM_LIBRARY_FOLDER, installation.library_folder);
    run_unnoticed(&scratch, (char *[]){command, PREPARE_OPTION, PREPARE_IN_BACKGROUND, (char *)home, NULL});
}

static const char no_room[] = "its address is taken";

/* Returns NULL, or why it cannot be used. */
static const char *open_archive(const char *path) {
    static const char *const problems[] = {[ARCHIVE_STALE] = "the file is for another VM or JDK",
                                           [ARCHIVE_DAMAGED] = "the file is damaged",
                                           [ARCHIVE_NO_ROOM] = no_room};
    int descriptor = cache_open(AT_FDCWD, path, O_RDONLY);
    if (descriptor < 0) return "there is no file yet";
    struct stat status;
    base_hooks.archive_damaged = request_training;
    const char *problem =
        fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) && cache_can_trust(&status)
            ? problems[archive_open((File){descriptor_keep(descriptor), (uint64_t)status.st_size, NULL}, key)]
            : "another user could have written the file";
    if (problem) close(descriptor);
    return problem;
}

/* The user's own comes first, since it is made only when the shared one will not do. */
static const char *open_either(void) {
    const char *own = arena_format(&options_arena, "%s" OVERLAY_PART_SUFFIX, home), *problem = NULL;
    const char *const places[] = {
        own, arena_format(&options_arena, "%s/" SHARED_PART_FORMAT, installation.library_folder, jdk_release.number)};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        problem = open_archive(arena_format(&options_arena, "%s" ARCHIVE_SUFFIX, places[i]));
        if (problem == no_room) return problem; /* A new one would have the same address. */
        if (problem) continue;
        records = arena_format(&options_arena, "%s" RECORDS_SUFFIX, places[i]);
        return NULL;
    }
    request_training();
    return problem;
}

static void print_use(void) {
    fprintf(console_errors(), "cache: the JDK's archive: %s\n", archive_problem ?: "loaded");
    fprintf(console_errors(), "cache: archived classes: %u used\n", archive_taken_count());
    fprintf(console_errors(), "cache: the module graph: %s\n", graph_problem ?: "restored");
    fprintf(console_errors(), "cache: the snapshot: %s\n", saved_jdk_problem() ?: "restored");
}

static void write_archive(void) {
    int file = open(flags.WriteJdkArchive, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (file >= 0 && fchmod(file, 0644) == 0 && archive_save(file, key, graph_to_write) && close(file) == 0) return;
    fprintf(console_errors(), "Tenure cannot write %s: %s\n", flags.WriteJdkArchive, strerror(errno));
    _exit(EXIT_FAILURE);
}

const char *jdk_part_open(const char *java_home) {
    home = java_home;
    key = (ArchiveKey){cache_identity(home), image_state()};
    archive_problem = !flags.UseSharedSpaces            ? "it is turned off"
                      : flags.BytecodeVerificationLocal ? "the JDK's classes are to be verified"
                      : flags.JdkArchiveFile            ? open_archive(flags.JdkArchiveFile)
                                                        : open_either();
    if (flags.PrintCacheUse) shutdown_add_action(print_use);
    if (flags.WriteJdkArchive) shutdown_add_action(write_archive);
    return records;
}

bool jdk_part_start_modules(Thread *t, Class *system) {
    if (module_graph_is_built()) return boot_layer_start(t, system);
    Bytes graph = archive_read_graph();
    TRY(boot_layer_build(t, graph, &graph_problem) && boot_layer_start(t, system));
    if (!flags.WriteJdkArchive) {
        archive_release_graph(graph);
    } else if (!graph_problem) {
        graph_to_write = graph;
    } else if (boot_layer_is_plain()) {
        const char *problem;
        graph_to_write = module_graph_save(t, &options_arena, &problem);
        if (problem) fprintf(console_errors(), "Tenure warning: the module graph is not archived: %s\n", problem);
    }
    return true;
}
