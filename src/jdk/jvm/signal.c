/* Signals, and the end of the process. */
#include "jdk/jni/support.h"
#include "runtime/shutdown.h"
#include "runtime/signals.h"

VM_EXPORT void *JVM_RegisterSignal(jint number, void *handler) {
    return (void *)signal_register(number, (intptr_t)handler);
}

VM_EXPORT jboolean JVM_RaiseSignal(jint number) { return signal_raise(number); }

VM_EXPORT jint JVM_FindSignal(const char *name) { return signal_number(name); }

/* Comes before the shutdown hooks. What the VM has to do at its end comes after them, in JVM_Halt. */
VM_EXPORT void JVM_BeforeHalt(void) {}

VM_EXPORT void JVM_Halt(jint status) { shutdown_halt(vm_entry_begin(current_thread), status); }
