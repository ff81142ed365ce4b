/* -XX:OnOutOfMemoryError, -XX:+CrashOnOutOfMemoryError and -XX:+ExitOnOutOfMemoryError. Nothing here collects. */
#pragma once

#include "model/thread.h"

/* Obeys them, before the VM throws the error. */
void out_of_memory_report(const char *message);
/* For each throwable under construction: obeys them if the class library has run out, as of direct memory. */
void out_of_memory_notice(const Thread *t, const Object *throwable);
