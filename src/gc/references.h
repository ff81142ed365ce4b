/* Soft, weak, final and phantom references, and weak roots.
 *
 * A trace discovers each Reference whose referent it should not follow, and has them processed once it has found all
 * that is strongly reachable. The `discovered` field only links the pending list, and is traced like any other. */
#pragma once

#include "base/vector.h"
#include "gc/workers.h"
#include "model/object.h"

typedef struct {
    bool is_open, clears_soft;
    struct {
        VECTOR(Ref) references;
        bool was_refused; /* The list could not grow. The rest count as strong, until the next trace. */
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

/* At the end of a pause: advances the clock of soft references, and wakes the Reference Handler if it has work. */
void references_publish(void);
