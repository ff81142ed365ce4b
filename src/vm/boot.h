/* Starting and ending the VM. */
#pragma once

#include "model/thread.h"

#include <jni.h>

/* These return a JNI status, after a message unless it is JNI_OK. The first reads the options and reserves memory. It
 * starts no thread and installs no handler, so that vm/pristine.h can undo it. */
jint vm_prepare(const JavaVMInitArgs *arguments);
/* Makes the calling thread the main thread, and leaves it running. A failure once Java code has run ends the process.
 */
MAY_GC jint vm_boot(void);
/* Waits for the other threads that keep the VM alive, runs the shutdown hooks, and stops all threads for good. */
MAY_GC void vm_shut_down(Thread *t);
