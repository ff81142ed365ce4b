/* A client of the attach protocol, which HotSpot's tools speak too. */
#include "base/whole_file.h"
#include "launcher/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define CONNECT_TRIES 500
#define CONNECT_PAUSE_MICROS 20000

/* The first line of the process's file that has `part`; NULL if none does. */
static const char *process_line(int pid, const char *name, const char *part) {
    FILE *file = fopen(text("/proc/%d/%s", pid, name), "re");
    if (!file && errno == ENOENT) fail("there is no process %d.", pid);
    if (!file) fail("cannot inspect process %d: %s", pid, strerror(errno));
    char *line = NULL, *found = NULL;
    size_t capacity = 0;
    while (!found && getline(&line, &capacity, file) > 0) found = strstr(line, part);
    fclose(file);
    return found ? line : NULL;
}

/* What follows `part` there. */
static const char *process_fact(int pid, const char *name, const char *part) {
    const char *line = process_line(pid, name, part);
    return line ? strstr(line, part) + strlen(part) : NULL;
}

/* -1 unless that very process is listening: anybody could have made the socket. */
static int try_connect(int pid, const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0 &&
        getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == pid)
        return connection;
    close(connection);
    return -1;
}

/* In an image, Tenure's library has the place and the name of HotSpot's, and the seal lies beside it. */
static bool runs_on_tenure(int pid) {
    if (process_fact(pid, "maps", "/" VM_FOLDER "/libjvm.so")) return true;
    const char *library = process_line(pid, "maps", "/lib/server/libjvm.so");
    if (!library) return false;
    /* The path is as this process sees it if the other is in a chroot, and as the other sees it if that is in a
     * container. */
    const char *seal = text("%s/" SEAL_NAME, parent_of(strchr(library, '/'), 1));
    return access(text("/proc/%d/root%s", pid, seal), F_OK) == 0 || access(seal, F_OK) == 0;
}

/* The VM starts to listen when it gets SIGQUIT and finds a file that asks it to. A process in a container has its own
 * /tmp and its own id. */
static int connect_to(int pid) {
    if (!runs_on_tenure(pid)) fail("process %d does not run on Tenure.", pid);
    const char *ids = process_fact(pid, "status", "NSpid:");
    long own_id = ids ? strtol(strrchr(ids, '\t'), NULL, 10) : pid;
    const char *socket_path = text("/proc/%d/root/tmp/.java_pid%ld", pid, own_id);
    const char *request_path = text("/proc/%d/root/tmp/.attach_pid%ld", pid, own_id);
    int connection = try_connect(pid, socket_path);
    if (connection >= 0) return connection;

    if (!(strtoull(process_fact(pid, "status", "SigCgt:") ?: "0", NULL, 16) >> (SIGQUIT - 1) & 1))
        fail("process %d is not ready to be inspected.", pid);
    int request = open(request_path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (request < 0) fail("cannot create %s: %s", request_path, strerror(errno));
    close(request);
    int error = kill(pid, SIGQUIT) == 0 ? 0 : errno;
    for (int i = 0; !error && i < CONNECT_TRIES; i++) {
        connection = try_connect(pid, socket_path);
        if (connection >= 0) break;
        usleep(CONNECT_PAUSE_MICROS);
    }
    unlink(request_path);
    if (error) fail("cannot inspect process %d: %s", pid, strerror(error));
    if (connection < 0)
        fail("process %d does not answer. It may be stopped, or have -XX:+DisableAttachMechanism.", pid);
    return connection;
}

static void await_reply(int connection, int pid, const char *activity) {
    int seconds = 0;
    while (isatty(STDERR_FILENO) && poll(&(struct pollfd){.fd = connection, .events = POLLIN}, 1, 1000) == 0)
        fprintf(stderr, "\rProcess %d is %s: %d s", pid, activity, ++seconds);
    if (seconds) fputs("\r\033[K", stderr);
}

const char *attach_ask(int pid, const char *command, const char *activity) {
    int connection = connect_to(pid);
    char *request;
    int length = asprintf(&request, "1%cjcmd%c%s%c%c", 0, 0, command, 0, 0) + 1;
    if (!length || send(connection, request, (size_t)length, MSG_NOSIGNAL) != length)
        fail("process %d has refused the request.", pid);
    await_reply(connection, pid, activity);
    char *reply = NULL;
    size_t capacity = 0;
    if (getdelim(&reply, &capacity, '\0', fdopen(connection, "r")) < 2) fail("process %d has not answered.", pid);
    if (strncmp(reply, "0\n", 2) != 0)
        fail("process %d could not make a report: %s", pid, strtok(reply + 2, "\n") ?: "");
    return reply + 2;
}

int attach_pid_of(const char *word, const char *usage) {
    char *end;
    long pid = strtol(word, &end, 10);
    if (*end || pid <= 0 || pid > INT_MAX) fail("%s is no process id: %s", word, usage);
    return (int)pid;
}

void write_report(const char *file, const char *report) {
    WholeFile whole = {.out = stdout};
    bool is_open = !file || whole_file_begin(&whole, file);
    if (is_open) fputs(report, whole.out);
    if (!is_open || !whole_file_end(&whole)) fail("cannot write %s: %s", file ?: "to standard output", strerror(errno));
}
