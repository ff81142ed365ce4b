/* What one compilation may take, so that no method can hold up the queue or swell the process. */
#include "base/processor_time.h"
#include "jit/compilation.h"

#define MOST_BYTES (32 * MB)
#define MOST_NANOS NANOS_PER_SECOND

bool check_budget(Compilation *c) {
    int64_t now = processor_nanos();
    if (!c->deadline) c->deadline = now + MOST_NANOS;
    return c->is_over_budget |= c->arena.bytes > MOST_BYTES || now > c->deadline;
}
