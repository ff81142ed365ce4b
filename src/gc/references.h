/* Soft, weak, final and phantom references, and weak roots.
 *
 * A trace discovers each Reference whose referent it should not follow, and has them processed once it has found all
 * that is strongly reachable. The `discovered` field only links the pending list, and is traced like any other. */
#pragma once

#include "base/vector.h"
#include "gc/workers.h"
#include "model/object.h"

typedef VECTOR(Ref) ReferenceList;

typedef struct {
    bool is_open, clears_soft;
    struct {
        ReferenceList references, finals; /* The latter has the FinalReferences. */
        uint32_t checked_finals;          /* The first so many were not yet known to have live referents. */
        bool was_refused;                 /* The list could not grow. The rest count as strong, until the next trace. */
    } CACHE_ALIGNED found[MOST_WORKERS];
} Discovered;

/* What processing needs of the trace. It runs on one thread. */
typedef struct {
    bool (*survives)(Ref *slot); /* If so, the slot has been brought up to date. It is not null. */
    void (*keep_alive)(Ref *slot);
    void (*finish)(void); /* Traces from what has been kept alive. */
    bool is_minor;
} Trace;

void references_open(Discovered *discovered, bool clears_soft);
/* False if the referent is to be traced as strong. `reference` is where it will stay for the rest of the trace. */
bool references_discover(Discovered *discovered, int worker, Object *reference);
void references_process(Discovered *discovered, const Trace *trace);
void references_abandon(Discovered *discovered);

/* A concurrent marking does that work in three parts, so that its pause handles only the objects to be finalized.
 * The first and the last are done in steps while threads run, and are true after the last step. */
bool references_preclean_step(Discovered *discovered, const Trace *trace);
/* At a safepoint. The trace notes in heap.recorded what it keeps alive from here on. */
void references_decide(Discovered *discovered, const Trace *trace);
bool references_clear_step(Discovered *discovered);
void references_settle(Object *reference); /* hooks.settle_reference */

/* At the end of a pause: advances the clock of soft references, and wakes the Reference Handler if it has work. */
void references_publish(void);
