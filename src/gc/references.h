/* Soft, weak, final and phantom references, and weak roots.
 *
 * A trace discovers each Reference whose referent it should not follow, and has them processed once it has found all
 * that is strongly reachable. The `discovered` field only links the pending list, and is traced like any other. */
#pragma once

#include "base/vector.h"
#include "gc/workers.h"
#include "model/object.h"

typedef VECTOR(Ref) ReferenceList;

typedef enum { SOFT_AND_WEAK_LIST, FINAL_LIST, PHANTOM_LIST, REFERENCE_LIST_COUNT } ReferenceListKind;

typedef struct {
    bool is_open, clears_soft;
    struct {
        ReferenceList lists[REFERENCE_LIST_COUNT];
        uint32_t checked_finals; /* How far the current pass over that list has come. */
        bool was_refused;        /* A list could not grow. The rest count as strong, until the next trace. */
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

/* A concurrent marking does that work in the parts below, in their order. A step is done while threads run, and is true
 * after the last. */

/* Drops the FinalReferences whose referents have been marked so far. */
bool references_preclean_step(Discovered *discovered, const Trace *trace);
/* At a safepoint, once all that is strongly reachable is marked. False if nothing can be due for finalization, and the
 * next two are then left out. */
bool references_close(Discovered *discovered);
/* While the marks are frozen: clears soft and weak references, and finds which objects are to be finalized. */
bool references_decide_step(Discovered *discovered, const Trace *trace);
bool references_resurrect_step(Discovered *discovered, const Trace *trace); /* Has the trace keep those alive. */
/* Once the marks are final: clears the other references and the weak roots, and queues the finalizers. */
bool references_clear_step(Discovered *discovered);
void references_settle(Object *reference); /* hooks.settle_reference */

/* At the end of a pause: advances the clock of soft references, and wakes the Reference Handler if it has work. */
void references_publish(void);
