#include "inspect/profile/parked_waits.h"

#include "base/events.h"
#include "base/os.h"
#include "inspect/profile/sampler.h"
#include "runtime/objects.h"

#include <string.h>

#define FOLLOWED 4096
#define DRAWS_A_SECOND 2000
#define ADAPTING_NANOS (10 * NANOS_PER_MILLI)

typedef struct {
    uint32_t hash; /* The continuation's identity hash, or 0 for an empty entry. */
    uint32_t nodes[MEASURE_TRAPS];
    int64_t since, threads; /* That it stands for. */
} Wait;

static ParkedWaitsLock lock; /* Guards these. */
static CallTree *tree;
static unsigned measures;
static Wait waits[FOLLOWED];
static int64_t odds, draws, adapted_nanos; /* One in `odds` parkings is drawn. */

static __thread uint64_t dice;

static bool has_chance(int64_t part, int64_t whole) {
    dice = (dice ?: (uintptr_t)&dice) * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)((unsigned __int128)dice * (uint64_t)whole >> 64) < part;
}

static void settle(Wait *wait, int64_t now) {
    for (Measure measure = 0; wait->hash && measure < MEASURE_TRAPS; measure++)
        if (wait->nodes[measure])
            call_tree_weigh(tree, measure, wait->nodes[measure], (now - wait->since) * wait->threads);
    wait->since = now;
}

static void note_stack(Wait *wait, const Thread *t, bool is_entering_monitor) {
    static CapturedFrame frames[MOST_CAPTURED_FRAMES];
    CapturedStack stack = {.frames = frames, .capacity = MOST_CAPTURED_FRAMES};
    capture_stopped(t, &stack);
    const Class *awaited = is_entering_monitor ? object_class(ref_decode(t->blocked_on)) : sampler_parking_lock(&stack);
    memset(wait->nodes, 0, sizeof wait->nodes);
    if (measures >> MEASURE_WALL & 1) wait->nodes[MEASURE_WALL] = call_tree_path(tree, MEASURE_WALL, 0, &stack, 0);
    if (awaited && measures >> MEASURE_LOCKS & 1)
        wait->nodes[MEASURE_LOCKS] =
            call_tree_path(tree, MEASURE_LOCKS, 0, &stack, call_tree_label(tree, "", awaited->name->text));
}

/* Of two threads that want one entry, one is drawn to stand for both. */
static void park(Thread *t, const MountEvent *event) {
    int64_t threads = LOAD_HINT(odds);
    if (!has_chance(1, threads)) return;
    uint32_t hash = (uint32_t)object_identity_hash(t, event->continuation);
    LOCK_SCOPE(&lock);
    if (!tree) return;
    Wait *wait = &waits[hash % FOLLOWED];
    draws++;
    settle(wait, os_nanos());
    wait->threads = (wait->hash ? wait->threads : 0) + threads;
    if (!has_chance(threads, wait->threads)) return;
    note_stack(wait, t, event->is_entering_monitor);
    STORE_ORDERED_BY(lock, wait->hash, hash);
}

static void resume(const Object *continuation) {
    uint32_t hash = LOAD_WHOLE(continuation->hash);
    Wait *wait = &waits[hash % FOLLOWED];
    if (!hash || LOAD_RECHECKED_BY(lock, wait->hash) != hash) return;
    LOCK_SCOPE(&lock);
    if (wait->hash != hash) return;
    settle(wait, os_nanos());
    STORE_ORDERED_BY(lock, wait->hash, 0);
}

static void read_event(const Event *event) {
    if (event->kind == EVENT_UNMOUNTING && LOAD_RECHECKED_BY(lock, tree)) park(current_thread, &event->unmounting);
    if (event->kind == EVENT_MOUNTING) resume(event->mounting.continuation);
}

void parked_waits_start(CallTree *new_tree, unsigned wanted) {
    static EventReader reader;
    if (!reader.read) {
        reader.read = read_event;
        events_subscribe(&reader);
    }
    LOCK_SCOPE(&lock);
    measures = wanted;
    adapted_nanos = os_nanos();
    STORE_HINT(odds, 1);
    STORE_ORDERED_BY(lock, tree, new_tree);
    __atomic_add_fetch(&events_want_mounts, 1, RELAXED_COUNT);
}

void parked_waits_adapt(void) {
    LOCK_SCOPE(&lock);
    int64_t elapsed = os_nanos() - adapted_nanos;
    if (elapsed < ADAPTING_NANOS) return;
    double parkings_a_second = (double)(draws * odds) * NANOS_PER_SECOND / (double)elapsed;
    STORE_HINT(odds, MAX((int64_t)(parkings_a_second / DRAWS_A_SECOND) + 1, odds / 2));
    adapted_nanos += elapsed;
    draws = 0;
}

void parked_waits_stop(void) {
    LOCK_SCOPE(&lock);
    if (!tree) return;
    __atomic_sub_fetch(&events_want_mounts, 1, RELAXED_COUNT);
    int64_t now = os_nanos();
    for (Wait *wait = waits; wait < waits + FOLLOWED; wait++) {
        if (!wait->hash) continue;
        settle(wait, now);
        STORE_ORDERED_BY(lock, wait->hash, 0);
    }
    STORE_ORDERED_BY(lock, tree, NULL);
}
