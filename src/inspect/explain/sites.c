#include "inspect/explain/sites.h"

#include "heap/roots.h"
#include "inspect/thread_dump.h"
#include "link/modules.h"
#include "model/hooks.h"

#include <stdlib.h>
#include <string.h>

#define MEAN_INTERVAL_BYTES (256 * KB)
#define LONGEST_SITE 256
#define MOST_FRAMES_SEARCHED 32
#define FIRST_PRUNING 256

typedef struct {
    Ref *slot;
    const char *site;
    size_t bytes;
} Sample;

static AllocationSitesLock lock; /* Guards these. */
static RootSet slots = {.is_weak = true};
static VECTOR(Sample) samples;
static uint32_t next_pruning = FIRST_PRUNING;
static unsigned short dice[3];

static size_t unsampled_bytes, interval_bytes;

static bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

bool class_is_of_jdk(const Class *type) {
    const char *location = class_module(type)->location;
    return type->loader->is_privileged || type->loader->is_for_reflection ||
           (location && starts_with(location, "jrt:"));
}

StackWalk site_choose(StackWalk walk) {
    StackWalk chosen = {0};
    for (int depth = 0; depth < MOST_FRAMES_SEARCHED && stack_walk_next(&walk); depth++) {
        const Class *holder = walk.method->holder;
        bool is_users = !class_is_of_jdk(holder) && !holder->is_hidden;
        if (is_users || (!chosen.method && !starts_with(holder->name->text, "java/lang/"))) chosen = walk;
        if (is_users) break;
    }
    return chosen;
}

/* Main.run(Main.java:12). False if there is no such frame. */
static bool site_describe(const Thread *t, char *text, size_t capacity) {
    StackWalk chosen = site_choose(stack_walk_begin(t));
    if (chosen.method) frame_describe(&chosen, text, capacity);
    return chosen.method != NULL;
}

static void drop_dead_samples(void) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < samples.count; i++) {
        if (LOAD_RELAXED(*samples.items[i].slot))
            samples.items[kept++] = samples.items[i];
        else
            root_remove(&slots, samples.items[i].slot);
    }
    samples.count = kept;
    next_pruning = MAX(2 * kept, FIRST_PRUNING);
}

/* The interval is random, so that a loop cannot keep step with it. */
static void sample(Thread *t, Object *object, size_t bytes) {
    if (__atomic_add_fetch(&unsampled_bytes, bytes, __ATOMIC_RELAXED) < LOAD_RELAXED(interval_bytes)) return;
    char text[LONGEST_SITE];
    const char *site = site_describe(t, text, sizeof text) ? symbol_permanent(text)->text : "unknown";
    LOCK_SCOPE(&lock);
    STORE_RELAXED(interval_bytes, (size_t)nrand48(dice) % (2 * MEAN_INTERVAL_BYTES));
    if (samples.count >= next_pruning) drop_dead_samples();
    bytes = __atomic_exchange_n(&unsampled_bytes, 0, __ATOMIC_RELAXED);
    VECTOR_PUSH(&samples, ((Sample){root_add(&slots, object), site, bytes}));
}

void sites_start_sampling(void) {
    root_set_register(&slots);
    hooks.allocated = sample;
}

void sites_for_each(void (*visit)(const Object *object, const char *site, size_t bytes, void *context), void *context) {
    for (const Sample *entry = samples.items; entry != samples.items + samples.count; entry++)
        if (*entry->slot) visit(ref_decode(*entry->slot), entry->site, entry->bytes, context);
}
