/* Machine code that outlives the run. With it goes a transcript of all that the compiler read from the VM, and a later
 * run installs the code only if each of those readings has the same result. See docs/startup.md. */
#pragma once

#include "model/code.h"
#include "model/thread.h"

/* The first code of a mode is ready early in a run; the last has learnt from its traps. */
enum { VERSION_FIRST_BASELINE, VERSION_LAST_BASELINE, VERSION_FIRST_OPTIMIZED, VERSION_LAST_OPTIMIZED, VERSION_COUNT };
#define NO_VERSION (-1)

/* Once the processor, the collector and the JDK's core classes are known. */
void stored_start(void);
bool stored_is_usable(void); /* False under the compiler's debugging flags, and from the first redefinition on. */

uint8_t stored_versions(const MethodBody *body, int32_t osr_bci); /* A bit for each that exists. */

/* Links the instruction as running it would. It is called only where that runs no code and cannot fail. */
typedef MAY_GC bool InstructionLinker(Thread *t, MethodBody *body, int bci);

/* By a running thread with no pending exception, which must install or free the code before its next safepoint.
 * Returns NULL if a premise does not hold, or not yet. The program cannot tell that it was tried. */
MAY_GC Code *restore_code(Thread *t, MethodBody *body, int32_t osr_bci, int version, InstructionLinker *link);
