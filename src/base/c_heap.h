/* What malloc holds, whether it is glibc's or one that the user has preloaded. */
#pragma once

#include "base/base.h"

size_t c_heap_used_bytes(void); /* In blocks that have not been freed. 0 if this malloc does not say. */
void c_heap_note_thread(void);  /* A new thread calls it, so that c_heap_trim can reach its arena. */
void c_heap_trim(void);         /* Gives free pages back to the kernel, as far as this malloc can be asked to. */

/* The part that Java code has from Unsafe. A block that C code frees in its place stays in the count. */
void c_heap_count_for_java(ptrdiff_t bytes);
size_t c_heap_java_bytes(void);
