/* A request is five strings, each ended by NUL: the version, the operation and three arguments. The reply is a line
 * with a status, then text. No socket call blocks, so a client that stalls holds up neither the VM nor other clients.
 */
#include "inspect/attach.h"

#include "base/console.h"
#include "base/descriptor.h"
#include "base/standard_streams.h"
#include "base/text_stream.h"
#include "inspect/commands.h"
#include "runtime/shutdown.h"
#include "thread/safepoint.h"
#include "thread/threads.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define MOST_CLIENTS 16
#define REQUEST_STRINGS 5
#define REQUEST_BYTES (16 * KB)
#define LOOK_FOR_NEW_SOCKET_MILLIS 1000

enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_BAD_VERSION = 101 };

typedef struct {
    Descriptor socket;
    char *bytes;        /* The request, then the reply. NULL if the place is free. */
    size_t done, total; /* `total` is 0 until there is a reply. */
    int64_t active_nanos;
} Client;

static struct sockaddr_un address = {.sun_family = AF_UNIX};
static Descriptor listener;     /* Belongs to the serving thread. */
static Descriptor new_listener; /* On its way to that thread. */
static AttachLock new_listener_lock;
static Client clients[MOST_CLIENTS];

static bool may_attach(uid_t user, gid_t group) { return user == 0 || (user == geteuid() && group == getegid()); }

static void remove_socket(void) { unlink(address.sun_path); }

void attach_prepare(void) {
    snprintf(address.sun_path, sizeof address.sun_path, TOOLS_FOLDER "/.java_pid%d", getpid());
    remove_socket();
}

static bool has_request_file(const char *folder) {
    char path[64];
    snprintf(path, sizeof path, "%s/.attach_pid%d", folder, getpid());
    struct stat file;
    return lstat(path, &file) == 0 && (file.st_uid == 0 || file.st_uid == geteuid());
}

bool attach_is_requested(void) { return has_request_file(".") || has_request_file(TOOLS_FOLDER); }

static void drop(Client *client) {
    if (!client->bytes) return;
    descriptor_close(&client->socket);
    os_free(client->bytes);
    *client = (Client){0};
}

/* When all places are taken, the client that has been silent for longest loses its own. */
static void admit(void) {
    int socket = accept4(descriptor_number(&listener), NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0) {
        usleep(100000); /* Without a free descriptor the connection stays pending, and poll would not sleep. */
        return;
    }
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || !may_attach(peer.uid, peer.gid)) {
        close(socket);
        return;
    }
    Client *place = clients;
    for (Client *client = clients; client != clients + MOST_CLIENTS; client++)
        if (client->active_nanos < place->active_nanos) place = client;
    drop(place);
    *place = (Client){.socket = descriptor_keep(above_standard_streams(socket)),
                      .bytes = os_allocate(REQUEST_BYTES),
                      .active_nanos = os_nanos()};
}

static MAY_GC int perform(Thread *t, const char *const *strings, FILE *out) {
    if (strcmp(strings[0], "1") != 0) return STATUS_BAD_VERSION;
    SCRATCH_ARENA(scratch);
    Request request = {t, out, &scratch, strings + 2, REQUEST_STRINGS - 2};
    const Command *command = command_find(strings[1], true);
    safe_region_leave(t);
    bool succeeded =
        command ? command_run(command, &request) : request_refuse(&request, "Operation %s not recognized!", strings[1]);
    safe_region_enter(t);
    return succeeded ? STATUS_DONE : STATUS_FAILED;
}

/* False if there is no memory for the reply. */
static MAY_GC bool answer(Thread *t, Client *client, const char *const *strings) {
    char status[8];
    GatheredText output;
    FILE *out = TRY(text_stream_open(&output));
    size_t start = (size_t)snprintf(status, sizeof status, "%d\n", perform(t, strings, out));
    fclose(out);
    char *reply = realloc(output.text, start + output.length);
    if (!reply) {
        free(output.text);
        return false;
    }
    memmove(reply + start, reply, output.length);
    memcpy(reply, status, start);
    os_free(client->bytes);
    *client = (Client){client->socket, reply, 0, start + output.length, os_nanos()};
    return true;
}

/* False once the connection is of no more use. */
static MAY_GC bool advance(Thread *t, Client *client) {
    char *at = client->bytes + client->done;
    int socket = descriptor_number(&client->socket);
    ssize_t moved = client->total ? send(socket, at, client->total - client->done, MSG_NOSIGNAL)
                                  : recv(socket, at, REQUEST_BYTES - client->done, 0);
    if (moved <= 0) return moved < 0 && (errno == EAGAIN || errno == EINTR);
    client->done += (size_t)moved;
    client->active_nanos = os_nanos();
    if (client->total) return client->done < client->total;

    const char *strings[REQUEST_STRINGS], *next = client->bytes, *end = next + client->done;
    for (int i = 0; i < REQUEST_STRINGS; i++) {
        const char *terminator = memchr(next, '\0', (size_t)(end - next));
        if (!terminator) return client->done < REQUEST_BYTES;
        strings[i] = next;
        next = terminator + 1;
    }
    return answer(t, client, strings);
}

static void renew_listener(void) {
    LOCK_SCOPE(&new_listener_lock);
    if (new_listener.is_open) {
        descriptor_close(&listener);
        listener = new_listener;
        new_listener = (Descriptor){0};
    }
    if (!listener.is_open || descriptor_number(&listener) >= 0) return;
    /* The program has closed it. A client that finds no socket asks for a new one. */
    descriptor_close(&listener);
    remove_socket();
}

MAY_GC static void serve(Thread *t, UNUSED void *argument) {
    safe_region_enter(t);
    for (;;) {
        renew_listener();
        struct pollfd waits[MOST_CLIENTS + 1] = {[MOST_CLIENTS] = {descriptor_number(&listener), POLLIN, 0}};
        for (int i = 0; i < MOST_CLIENTS; i++) {
            waits[i] = (struct pollfd){descriptor_number(&clients[i].socket), clients[i].total ? POLLOUT : POLLIN, 0};
            if (waits[i].fd < 0) drop(&clients[i]);
        }
        if (poll(waits, COUNT_OF(waits), LOOK_FOR_NEW_SOCKET_MILLIS) <= 0) continue;
        for (int i = 0; i < MOST_CLIENTS; i++)
            if (waits[i].revents && !advance(t, &clients[i])) drop(&clients[i]);
        if (waits[MOST_CLIENTS].revents) admit();
    }
}

/* It gets its name last, so that a client never finds it deaf or open to others. -1 on failure. */
static int make_socket(void) {
    struct sockaddr_un draft = {.sun_family = AF_UNIX};
    snprintf(draft.sun_path, sizeof draft.sun_path, "%.64s.tmp", address.sun_path);
    unlink(draft.sun_path);
    int made = above_standard_streams(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (made >= 0 && fchmod(made, 0600) == 0 && bind(made, (struct sockaddr *)&draft, sizeof draft) == 0 &&
        lchown(draft.sun_path, geteuid(), getegid()) == 0 && listen(made, MOST_CLIENTS) == 0 &&
        rename(draft.sun_path, address.sun_path) == 0)
        return made;
    fprintf(console_errors(), "Tenure: tools cannot attach through %s: %m\n", address.sun_path);
    unlink(draft.sun_path);
    if (made >= 0) close(made);
    return -1;
}

void attach_listen(void) {
    static bool is_served;
    if (is_served && access(address.sun_path, F_OK) == 0) return;
    lock_acquire(&new_listener_lock);
    Descriptor made = descriptor_keep(make_socket());
    descriptor_close(&new_listener);
    new_listener = made;
    lock_release(&new_listener_lock);
    if (is_served || !made.is_open) return;
    is_served = thread_spawn("Attach Listener", 0, serve, NULL);
    if (is_served)
        shutdown_add_action(remove_socket);
    else
        remove_socket();
}
