/* The state of the VM as a whole: what VM.info prints, and the report of a crash after the thread's own part. */
#pragma once

#include "inspect/commands.h"

void vm_state_prepare(int64_t start_nanos);

/* These neither lock nor allocate, and outside a safepoint they may fault. */
bool vm_state_print_section(FILE *out, size_t index);    /* False past the last. */
void thread_name_print(FILE *out, const Thread *thread); /* It has a java.lang.Thread. */

MAY_GC bool command_vm_info(const Request *request);
