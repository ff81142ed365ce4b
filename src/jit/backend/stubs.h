/* The machine code that all compiled methods share. A stub that calls the VM makes a frame of its own, and stores its
 * frame pointer in the thread's FRAME_COMPILED record. */
#pragma once

#include "arch/assembler.h"
#include "jit/runtime_calls.h"

/* The stub returns from the frame `fp`, to whatever address that frame then holds, with this result. */
typedef struct {
    void **fp;
    uint64_t bits;
} StubReturn;

/* The engine's side. `fp` is the stub's frame pointer. */
typedef struct {
    /* The ArgumentRegisters are just below `fp`. */
    MAY_GC StubReturn (*enter_interpreter)(Thread *t, void **fp, Method *method);
    /* The SavedRegisters are just below `fp`. */
    MAY_GC StubReturn (*deoptimize)(Thread *t, void **fp);
    /* An exception is pending. */
    MAY_GC StubReturn (*unwind)(Thread *t, void **fp);
    RuntimeFunction *loop_is_hot;
} StubTargets;

/* Those that take arguments have them in SCRATCH and SECOND_SCRATCH. */
typedef struct {
    const void *trap;           /* Called by a guard that fails. */
    const void *unwind;         /* Jumped to, instead of returning, by a method that throws. */
    const void *hash_code;      /* An entry for Object.hashCode. */
    const void *forward;        /* Passes a call on to its method's `entry`. */
    const void *is_subtype;     /* CC_E holds if the first class is a subtype of the second. */
    const void *dirty_card;     /* Takes a card, and dirties it if a pause must know of the stored reference. */
    const void *count_receiver; /* Takes a class and a ReceiverCounts. */
    const void *runtime[RUNTIME_CALL_COUNT]; /* Each leaves its result in SCRATCH. */
} Stubs;

extern Stubs stubs;

void stubs_generate(const StubTargets *targets);
void stub_emit_return(Assembler *a); /* Goes on with the StubReturn that a C function has returned. */
