/* Memory outside the heap may fault, as a mapped file does once it has been cut short. The signal's handler then
 * abandons the access: see unsafe_recover_from_fault. */
#pragma once

#include "model/thread.h"

/* Whether the statement ran to its end. It must touch nothing but its memory, so that it can be abandoned at any
 * instruction. The buffer has the size that __builtin_setjmp prescribes. */
#define RUNS_WITHOUT_FAULT(t, statement)             \
    ({                                               \
        void *recovery_[5];                          \
        volatile bool has_run_ = false;              \
        if (!__builtin_setjmp(recovery_)) {          \
            (t)->fault_recovery = recovery_;         \
            __atomic_signal_fence(__ATOMIC_SEQ_CST); \
            statement;                               \
            __atomic_signal_fence(__ATOMIC_SEQ_CST); \
            has_run_ = true;                         \
        }                                            \
        (t)->fault_recovery = NULL;                  \
        has_run_;                                    \
    })
