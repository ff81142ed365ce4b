/* A thread that leaves a safe region needs a fence between storing its state and reading its poll limit. That is most
 * of what a short call of C costs. The kernel can make the fence for it (membarrier), at the request of the thread that
 * wants it stopped. Registering for this takes milliseconds, so it is done only once a program has made many calls. */
#pragma once

#include "base/base.h"

/* A stub that reads true here, before it stores the state, may leave out its fence. It never becomes false again. */
extern bool fences_are_remote;

/* Counts calls through stubs. True for one caller, who is then to register, in a safe region. */
bool remote_fence_is_due(uint32_t new_calls);
void remote_fence_register(void); /* If the kernel refuses, stubs keep their fences. */
/* Between storing another thread's poll limit and reading its state. */
void remote_fence(void);
