/* Connects the VM to the JDK's tools. */
#pragma once

#include "model/thread.h"

/* Starts the thread that handles signals, and with it all that tools need. */
MAY_THROW bool tools_start(Thread *t);
