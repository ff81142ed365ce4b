#include "inspect/crash_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_NAMESAKES 1000 /* In a container, each run has the same process id. */
#define OPEN_MODE (O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NOCTTY)

/* The user has named it, so an earlier report is replaced. A link or another user's file may be a trap. */
static int open_wanted(const char *path) {
    int descriptor = open(path, OPEN_MODE | O_NONBLOCK, 0600);
    if (descriptor < 0) return -1;
    struct stat file;
    if (fstat(descriptor, &file) == 0) {
        if (S_ISCHR(file.st_mode)) return descriptor;
        if (file.st_uid == geteuid() && file.st_nlink == 1 && ftruncate(descriptor, 0) == 0) return descriptor;
    }
    close(descriptor);
    return -1;
}

static int create_in(const char *folder, char path[PATH_MAX]) {
    for (int number = 1; number <= MOST_NAMESAKES; number++) {
        char suffix[16] = "";
        if (number > 1) snprintf(suffix, sizeof suffix, "-%d", number);
        snprintf(path, PATH_MAX, "%s/hs_err_pid%d%s.log", folder, getpid(), suffix);
        int descriptor = open(path, OPEN_MODE | O_EXCL, 0600);
        if (descriptor >= 0 || errno != EEXIST) return descriptor;
    }
    return -1;
}

int crash_file_open(const char *wanted, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s", wanted);
    int descriptor = *wanted ? open_wanted(wanted) : -1;
    char folder[PATH_MAX - NAME_MAX];
    if (descriptor < 0) descriptor = create_in(getcwd(folder, sizeof folder) ? folder : ".", path);
    return descriptor >= 0 ? descriptor : create_in("/tmp", path);
}
