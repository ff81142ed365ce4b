/* What would help against a kind of collection. Each piece names its flags with values that the VM accepts beside the
 * present ones, and tests/launcher/test_advice.py follows it. NULL means that nothing is known to help. */
#pragma once

#include "inspect/explain/report.h"

/* Who called System.gc(). The class library does so too, and relies on it. */
typedef enum { CALLER_OTHER, CALLER_PROGRAM, CALLER_DIRECT_BUFFERS } CallerKind;

typedef struct {
    GcCause cause;
    CallerKind caller;
    size_t before, after, old_before; /* The heap in use. */
    size_t young_bytes;               /* The largest young generation so far. */
    bool has_run_out;                 /* An allocation has failed since. */
} Symptoms;

const char *advice_on_collection(Arena *arena, const Symptoms *symptoms);
const char *advice_on_promotion(Arena *arena, PromotionReason commonest, size_t young_bytes);
