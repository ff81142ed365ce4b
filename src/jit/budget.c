/* What one compilation may take, so that no method can hold up the queue or swell the process. */
#include "base/os.h"
#include "base/processor_time.h"
#include "jit/compilation.h"

#define MOST_BYTES (32 * MB)
#define MOST_NANOS NANOS_PER_SECOND

/* A step may take as much again as all before it. */
bool promise_work_space(Compilation *c) {
    size_t bytes = MAX(c->arena.bytes, UNBUDGETED_BYTES);
    if (bytes <= c->work_space.bytes) return true;
    promise_settle(&c->work_space);
    if (promise_add(&c->work_space, bytes, LINE_OPTIONAL)) return true;
    c->is_over_budget = c->lacks_memory = true;
    return false;
}

static bool is_late(Compilation *c) {
    if (os_nanos() < c->next_look) return false;
    int64_t now = processor_nanos();
    if (!c->deadline) c->deadline = now + MOST_NANOS;
    c->next_look = os_nanos() + (c->deadline - now);
    return now > c->deadline;
}

bool check_budget(Compilation *c) {
    c->is_over_budget |= c->arena.bytes > MOST_BYTES || is_late(c);
    return c->is_over_budget || !promise_work_space(c);
}
