/* Functions that the JDK's libraries must find to be loaded, but never call: a builtin serves their native method.
 * Most of them take different parameters in different releases, which the builtins' descriptors tell apart. */
#include "jdk/jni/support.h"

#define SUPERSEDED(name) \
    VM_EXPORT void name(void) { fatal("%s was called, though a builtin serves its native method", #name); }

SUPERSEDED(JVM_CallStackWalk)
SUPERSEDED(JVM_MoreStackWalk)
SUPERSEDED(JVM_ExpandStackFrameInfo)
SUPERSEDED(JVM_InitStackTraceElementArray)
SUPERSEDED(JVM_Sleep)
SUPERSEDED(JVM_SleepNanos)
SUPERSEDED(JVM_CurrentCarrierThread)
SUPERSEDED(JVM_ScopedValueCache)
SUPERSEDED(JVM_SetScopedValueCache)
SUPERSEDED(JVM_FindScopedValueBindings)
SUPERSEDED(JVM_EnsureMaterializedForStackWalk_func)
