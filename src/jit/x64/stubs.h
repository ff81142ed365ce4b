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

typedef struct {
    const void *trap;           /* Called by a guard that fails. */
    const void *unwind;         /* Jumped to, instead of returning, by a method that throws. */
    const void *hash_code;      /* An entry for Object.hashCode. */
    const void *is_subtype;     /* Sets the zero flag if the class in eax is a subtype of that in r11d. */
    const void *dirty_card;     /* The card that rax finds, if r11d is a reference that a pause must know of. */
    const void *count_receiver; /* The class in eax, in the ReceiverCounts at r11d. */
    const void *runtime[RUNTIME_CALL_COUNT]; /* Arguments in eax and r11d, the result in eax. */
} Stubs;

extern Stubs stubs;

void stubs_generate(const StubTargets *targets);
void stub_emit_return(Assembler *a); /* Goes on with the StubReturn that a C function has returned. */

/* For a signal handler; `context` is a ucontext_t. */
const uint8_t *context_pc(const void *context);
void context_call(void *context, const void *target, const void *return_address);
