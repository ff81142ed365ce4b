/* Signals that Java code handles. The C handler only counts them; a thread hands them to jdk.internal.misc.Signal. */
#pragma once

#include "model/thread.h"

/* What the JDK expects of the process: SIGQUIT is handled, and the limit on open files is as high as it may be. */
void signals_prepare_process(void);
/* Puts back the host's actions, where there is no dispatcher any more: after DestroyJavaVM, and in a forked child. */
void signals_hand_back(void);
/* Starts the dispatcher, which also calls hooks.quit_signal and hooks.process_settled. */
MAY_THROW bool signals_start(Thread *t);

/* Handlers as Signal.handle0 has them; any other value is the address of a C function. */
enum { HANDLER_REFUSED = -1, HANDLER_DEFAULT = 0, HANDLER_IGNORE = 1, HANDLER_JAVA = 2 };

intptr_t signal_register(int number, intptr_t handler); /* Returns the one before. */
bool signal_raise(int number);
int signal_number(const char *name); /* "TERM" or "SIGTERM"; -1 if there is none. */
