/* Starting and ending the VM. */
#pragma once

#include "model/thread.h"

#include <jni.h>

/* Makes the calling thread the main thread, and leaves it running. Returns a JNI status, after a message on stderr
 * unless it is JNI_OK. A failure once Java code has run ends the process. */
jint vm_boot(const JavaVMInitArgs *arguments);
/* Waits for the other threads that keep the VM alive, runs the shutdown hooks, and stops all threads for good. */
void vm_shut_down(Thread *t);
