#include "engine/stale_profiles.h"

#include "engine/code_reuse.h"
#include "engine/installed.h"
#include "engine/queue.h"
#include "engine/tiering.h"
#include "jit/compile_commands.h"
#include "jit/history.h"
#include "jit/stored/profiles.h"
#include "thread/compiled_frame.h"
#include "thread/safepoint.h"

#include <time.h>

/* A sample in a rare place counts this much, and any other counts -1. So over a third of them must be of that kind. */
#define SURPRISE 2
#define SAMPLES_TO_PROFILE (5 * SURPRISE)
#define SIGHTINGS_TO_RENEW 100 /* Some two seconds. */
#define SIGHTINGS_TO_FOLD 20   /* This run's code will be better, as it can fold the program's numbers. */
/* Each interval is longer than the last by this fraction, so a long run takes few samples. */
#define FIRST_INTERVAL_NANOS (20 * NANOS_PER_MILLI)
#define LONGEST_INTERVAL_NANOS (10 * (int64_t)NANOS_PER_SECOND)
#define GROWTH 200
#define IDLE_SHARE 10 /* A process that has used less than this fraction of the interval is not stopped. */
#define MISSES_TO_SLOW_DOWN 32

/* Only the compiler's thread lowers it. */
static enum { PACE_NONE, PACE_SLOWING, PACE_BRISK } pace;

static int64_t due, interval = FIRST_INTERVAL_NANOS, wait;
static uint32_t misses; /* Samples in a row that found nothing to do. */

bool stale_profiles_note_code(void) { return __atomic_exchange_n(&pace, PACE_BRISK, __ATOMIC_SEQ_CST) != PACE_BRISK; }

int64_t stale_profiles_nanos_left(void) {
    if (LOAD_HINT(pace) == PACE_NONE) return INT64_MAX;
    if (!due || (LOAD_HINT(pace) == PACE_BRISK && misses >= MISSES_TO_SLOW_DOWN)) {
        due = os_nanos() + interval;
        misses = 0;
    }
    return os_nanos_until(due);
}

/* A small inlined method needs no profiling code of its own, since that of the outermost method inlines and counts
 * it. */
MAY_GC static void profile_afresh(const Code *code) {
    for (uint32_t i = 0; i <= code->position_count; i++) {
        MethodBody *body = i < code->position_count ? meta_pointer(code->positions[i].body) : code->body;
        if (!profile_discard_stored(body)) continue;
        reuse_no_more(body);
        if (!compile_commands_allow(body->method)) continue;
        if (body == code->body || tiering_needs_own_profile(body)) queue_add(body, NO_OSR, MODE_PROFILING);
    }
    const Code *regular = LOAD_ACQUIRE(code->body->compiled);
    if (regular && regular->has_old_profile) queue_add(code->body, NO_OSR, MODE_PROFILING);
}

/* Thorough code counts nothing, so only samples tell that it has run long enough to repay a profile of this run. */
MAY_GC static void renew(Code *code) {
    code->has_old_profile = false;
    if (code == LOAD_ACQUIRE(code->body->compiled)) tiering_renew(code->body);
}

/* A frame that stays in a loop moves on by way of the interpreter, once the method has other code. It needs a reason,
 * since code that starts in the loop knows less than the method's own: its objects are real, its constants variables.
 */
MAY_GC static void sample(const CompiledFrame *frame) {
    Code *code = frame->code;
    if (!code->has_old_profile || code->state == CODE_INVALID) return; /* Its methods may have been unloaded. */
    if (code->samples < SAMPLES_TO_PROFILE) {
        misses = 0;
        int enough = code->lacks_program_numbers ? SIGHTINGS_TO_FOLD : SIGHTINGS_TO_RENEW;
        if (!code->has_countdown && ++code->sightings == enough) return renew(code);
        code->samples = (uint8_t)(frame->safepoint->reason ? code->samples + SURPRISE : MAX(code->samples, 1) - 1);
        if (code->samples >= SAMPLES_TO_PROFILE) profile_afresh(code);
        return;
    }
    const Code *regular = LOAD_ACQUIRE(code->body->compiled);
    if (regular && regular->has_old_profile) return;
    misses = 0;
    code_retire(code, "its profile is old");
    compiled_frame_deoptimize_later(frame);
}

/* If the thread has stopped in a method's prologue, the sample goes to the caller, which might have inlined that
 * method. The next caller gets it too, for the same reason. */
MAY_GC static void sample_thread(const Thread *thread) {
    const Frame *run = thread->frame;
    if (run && run->kind == FRAME_NATIVE && run->native->kind == METHOD_BYTECODE) run = run->caller;
    CompiledFrame frame;
    if (!run || run->kind != FRAME_COMPILED || !compiled_frame_first(run, &frame)) return;
    sample(&frame);
    if (compiled_frame_next(&frame)) sample(&frame);
}

static bool has_been_idle(void) {
    static clock_t before;
    clock_t now = clock(), used = now - before;
    before = now;
    return used * (NANOS_PER_SECOND / CLOCKS_PER_SEC) < interval / IDLE_SHARE;
}

/* The order avoids a race: code that is installed meanwhile is either found by the search, or resets the pace
 * afterwards. */
static void slow_down(void) {
    __atomic_store_n(&pace, PACE_SLOWING, __ATOMIC_SEQ_CST);
    if (!code_any_has_old_profile()) COMPARE_AND_SET(pace, PACE_SLOWING, PACE_NONE);
}

void stale_profiles_sample_if_due(Thread *t) {
    if (stale_profiles_nanos_left()) return;
    bool is_idle = has_been_idle();
    if (!is_idle) {
        misses++;
        safepoint_begin(t);
        for (const Thread *thread = threads; thread; thread = thread->next) sample_thread(thread);
        safepoint_end(t);
    }
    bool is_fruitless = misses >= MISSES_TO_SLOW_DOWN;
    if (is_fruitless) slow_down();
    interval = MIN(interval + interval / GROWTH, LONGEST_INTERVAL_NANOS);
    wait = is_idle || is_fruitless ? MIN(MAX(2 * wait, interval), LONGEST_INTERVAL_NANOS) : interval;
    due = os_nanos() + wait;
}
