/* Stored code: machine code that outlives the run. See docs/startup.md.
 *
 * Compiled code depends on its run in two ways. It holds addresses, of classes, methods and roots: each is noted as
 * a fixup, stored as a name that any run can look up, and patched when the code is restored. And it relies on what
 * the compiler read, such as that a class was initialized: jit/queries/ records each such read as a premise in a
 * transcript. A later run finds the record by a key made of the method and the VM's settings (keys.c), repeats each
 * read (premises.c), and installs the code only if all give the same result (restore.c). Classes are named by their
 * fingerprints, so whatever a class file decides needs no premise. */
#pragma once

#include "model/code.h"
#include "model/thread.h"

/* The first code of a kind is ready early in a run; the last has learnt from its traps. */
enum {
    VERSION_FIRST_BASELINE,
    VERSION_LAST_BASELINE,
    VERSION_FIRST_OPTIMIZED,
    VERSION_LAST_OPTIMIZED,
    VERSION_FIRST_THOROUGH,
    VERSION_LAST_THOROUGH,
    VERSION_COUNT
};
#define NO_VERSION (-1)

/* Once the processor, the collector and the JDK's core classes are known. */
void stored_start(void);
/* False under the compiler's debugging flags or a debugger, and for a body that a redefinition has brought. */
bool stored_serves(const MethodBody *body);

uint8_t stored_versions(const MethodBody *body, int32_t osr_bci); /* A bit for each that exists. */

/* Links the instruction as running it would. It is called only where that runs no code and cannot fail. */
typedef MAY_GC bool InstructionLinker(Thread *t, MethodBody *body, int bci);

/* By a running thread with no pending exception, which must install or free the code before its next safepoint.
 * Returns NULL if a premise does not hold, or not yet. The program cannot tell that it was tried. */
MAY_GC Code *restore_code(Thread *t, MethodBody *body, int32_t osr_bci, int version, InstructionLinker *link);
