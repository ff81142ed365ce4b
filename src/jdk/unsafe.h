/* What the rest of the VM needs to know of jdk.internal.misc.Unsafe. */
#pragma once

#include "model/thread.h"

#define UNSAFE "jdk/internal/misc/Unsafe"

/* For the SIGBUS handler. If the thread faulted in an Unsafe access, as it does past the end of a truncated mapped
 * file, this redirects `context` so that the access throws InternalError once the handler returns. */
bool unsafe_recover_from_fault(Thread *t, void *context);
