/* A resolution that has failed with a LinkageError fails in the same way ever after (JVMS 5.4.3).
 * A `subject` is what was being resolved: the address of an entry of pool->resolved, or of a CallSite. */
#pragma once

#include "model/thread.h"

/* Held to publish a result that might also have failed, so that all threads agree on the outcome. */
extern OutcomeLock outcome_lock;

bool failure_is_recorded(const ConstantPool *pool, const void *subject);
/* Records the pending exception if it is a LinkageError. The caller holds outcome_lock. */
void failure_record(Thread *t, ConstantPool *pool, const void *subject);
/* Throws a new error like the recorded one, in place of any that is pending. Returns false. */
MAY_GC_ON_FAILURE bool failure_throw_again(Thread *t, const ConstantPool *pool, const void *subject);
