/* The socket through which jcmd and its kin reach the VM. Nothing listens until a client asks: it makes a file
 * .attach_pid<pid> and sends SIGQUIT. */
#pragma once

#include "model/thread.h"

/* Where the JDK's clients look, whatever TMPDIR and java.io.tmpdir say. */
#define TOOLS_FOLDER "/tmp"

/* Removes the socket of an earlier process with this id, which would keep clients from asking. */
void attach_prepare(void);
/* Whether a client that may attach has made its file. */
bool attach_is_requested(void);
/* Makes the socket, again if it has been deleted, and serves it. One thread at a time calls this. */
MAY_GC void attach_listen(void);
