/* What needs both engines: when to compile, on-stack replacement, deoptimization. */
#pragma once

#include "model/thread.h"

/* Fills the engine's hooks. Before any class is loaded. Returns NULL, or why it cannot. */
const char *engine_initialize(void);
/* Lets compilation begin, once the well-known classes are loaded. */
void engine_start(Thread *t);

/* Before the program stores into a field by means that ignore `final`. Stored code is installed after a few calls, so
 * without this a later run would keep a value that the first run did not. */
MAY_GC void engine_loosen_final(Thread *t, const Field *field);

/* True if `pc` is in compiled code; then it describes the place. Safe in a signal handler. */
bool engine_describe_pc(const void *pc, char *text, size_t capacity);
/* For SIGSEGV and SIGBUS: true if the fault is one that compiled code expects, and `context` (a ucontext_t) has been
 * changed to go on. */
bool engine_handle_fault(int signal, void *context);

typedef struct {
    int64_t installed, failed;
    int64_t outdated; /* What they assumed had ceased to hold by the time they were done. */
} CompileCounts;

typedef struct {
    int64_t compile_nanos;
    size_t code_bytes, peak_code_bytes;
    CompileCounts compilations;
} EngineCounters;

EngineCounters engine_counters(void);
