/* Sizing trades memory against the time spent in collections. Each generation has a budget, and is collected when it
 * has used that up.
 *
 * - A minor pause costs about as much as its survivors, so a larger Eden means fewer pauses of a similar length.
 *   Eden grows while minor pauses take over 5% of the time, and shrinks when they take under 0.5% or miss their
 *   goal. Decisions use averages over several pauses at the current size, so one odd pause changes nothing.
 * - A pause also costs the time to stop and wake every running thread. So while many processors allocate, Eden grows
 *   until there are only about ten pauses a second, up to a share for each of them.
 * - The tenuring threshold is the lowest age at which the survivors overfill their target, or have stopped dying.
 * - After an old collection, the budget is the live data plus headroom. If the collection took 10 ms and may take 5%
 *   of the time, the next should come after 200 ms, so the headroom is what is promoted in 200 ms, within bounds.
 *
 * The flags and the memory limit become `limits`, and each decision is clamped to those. */
#include "gc/sizing.h"

#include "base/flags.h"
#include "heap/allocate.h"
#include "heap/placement.h"

#include <math.h>
#include <string.h>

#define PAUSE_MARGIN 0.6 /* Of the goal: pauses vary. */
#define SHRINK_AT_ONCE_BELOW 0.7
#define GRAIN (64 * KB)
#define SMALLEST_HEAP_BYTES (2 * MB)
#define SMALLEST_YOUNG_BYTES (3 * GRAIN)
#define USUAL_EDEN_BYTES (4 * MB)
/* What a program builds as it starts is copied whatever Eden's size, so its first collections have a small one. */
#define STARTING_MINORS 16
#define STARTING_EDEN_BYTES (2 * MB)
#define MODEST_EDEN_BYTES (32 * MB)                  /* Eden may grow to this whatever the live data. */
#define SHORT_PERIOD_NANOS (100.0 * NANOS_PER_MILLI) /* Between two minor pauses, for many processors. */
#define FREE_SURVIVOR_RATIO 3       /* Where the user has sized nothing. A budget costs nothing until it is used. */
#define SMALL_HEAP_BYTES (128 * MB) /* Of live data. */
#define RELAXED_GOAL_MILLIS 50
#define QUICKLY_COMPACTED_BYTES (48 * MB) /* A budget, of which half is live. That takes about 20 ms. */
/* While minor pauses take so much of the time, a modest Eden may be stretched. Not to twice its size: a program whose
 * structures have round sizes could then meet each pause at the same bad moment. */
#define STRETCH_ABOVE_SHARE 0.4
#define STRETCH_PERCENT 170
#define PROVEN_RISE 1.02 /* With each pause. */
#define FAR_WITHIN_GOAL 4
#define LASTING_PERCENT 80
#define SAMPLE_BYTES (128 * KB)
#define LEAST_HEADROOM_BYTES (8 * MB)
#define MODEST_HEADROOM_BYTES (32 * MB)
#define GROW_ABOVE_SHARE 0.05 /* Of the time, spent in minor pauses. */
#define SHRINK_BELOW_SHARE 0.005
#define SHRINK_AFTER_NANOS (3 * (int64_t)NANOS_PER_SECOND)
#define OLD_SHARE 0.05 /* Of the time, for collecting the old generation. */
#define SMALL_OBJECT_BYTES 16
#define RECENT_WEIGHT 0.3

static struct {
    size_t least_young, most_young, least_old, most_old;
    size_t ceiling; /* -Xmx, or less under a memory limit. */
    size_t unlimited_old, unlimited_capacity;
    size_t granted_young; /* By -Xms: growing to this costs nothing that the user has not offered. */
    size_t survivor_ratio;
    bool has_free_survivors;
    size_t initial[POOL_COUNT];
    bool has_pause_goal, is_frugal;
} limits;

static double proven_young = INFINITY; /* Where pauses last got too long. It rises slowly, so Eden does not swing. */
static size_t wanted_young, live_old;
static unsigned tenuring_threshold;
static bool do_survivors_last, samples_survivors;
static double average_promoted, average_pause, average_period;
static double nanos_per_copied_byte;
static double average_busy, average_roots, average_barren; /* Processor time of a pause, and two parts of it. */
static int minors_at_this_size, starting_minors;
static int64_t last_minor_end, last_busy_minor, last_old_end;
static size_t promoted_since_old;
static bool has_overrun;

static size_t round_down(size_t bytes) { return bytes / GRAIN * GRAIN; }
static size_t clamp(size_t value, size_t least, size_t most) { return MAX(least, MIN(value, most)); }
static double blend(double average, double latest) { return average + RECENT_WEIGHT * (latest - average); }

static size_t survivor_in(size_t young) { return MAX(round_down(young / (limits.survivor_ratio + 2)), GRAIN); }
static size_t eden_in(size_t young) { return young - 2 * survivor_in(young); }
static size_t young_around(size_t eden) { return eden + 2 * (eden / limits.survivor_ratio); }

static size_t usual_young(void) {
    return young_around(starting_minors < STARTING_MINORS ? STARTING_EDEN_BYTES : USUAL_EDEN_BYTES);
}

/* Each processor that fills Eden is one more to copy its survivors, so its share need not lengthen a pause. */
static size_t modest_eden(void) {
    return MODEST_EDEN_BYTES / FEW_PROCESSORS * MAX(heap_allocating_processors(), FEW_PROCESSORS);
}

/* The young generation gets at most half of the room that the old one has left. The other half is for promotion. */
static void apply_young(const char *reason) {
    size_t room = limits.ceiling - MIN(heap.used[POOL_OLD], limits.ceiling);
    size_t young = clamp(round_down(MIN(wanted_young, room / 2)), limits.least_young, limits.most_young);
    if (eden_in(young) == heap.budget[POOL_EDEN]) return;
    heap.budget[POOL_EDEN] = eden_in(young);
    heap.budget[POOL_SURVIVOR] = survivor_in(young);
    minors_at_this_size = 0;
    if (reason) EMIT(HEAP_RESIZED, .resized = {reason, {eden_in(young), survivor_in(young), heap.budget[POOL_OLD]}});
}

static void set_old_budget(size_t bytes, const char *reason) {
    bytes = clamp(align_up(bytes, GRAIN), limits.least_old, limits.most_old);
    if (bytes == heap.budget[POOL_OLD]) return;
    heap.budget[POOL_OLD] = bytes;
    EMIT(HEAP_RESIZED, .resized = {reason, {heap.budget[POOL_EDEN], heap.budget[POOL_SURVIVOR], bytes}});
}

size_t sizing_most_derived_bytes(void) {
    bool is_asked = flags_given.MaxRAM || flags_given.MaxRAMPercentage || flags_given.InitialRAMPercentage;
    return is_asked ? HEAP_MOST_BYTES : PLAIN_HEAP_MOST_BYTES;
}

static const char *derive_heap_limits(void) {
    if (!flags.MaxHeapSize) {
        double share = (double)(flags.MaxRAM ?: os_memory_limit()) * flags.MaxRAMPercentage / 100;
        size_t around_young = MAX(flags.NewSize, MIN(flags.NewSize + flags.NewSize / 2, HEAP_MOST_BYTES));
        size_t asked = MAX(flags.InitialHeapSize, around_young);
        flags.MaxHeapSize = MAX(asked, clamp((size_t)share, SMALLEST_HEAP_BYTES, sizing_most_derived_bytes()));
    }
    if (flags.MaxHeapSize > HEAP_MOST_BYTES)
        return "Too large heap: -Xmx, -Xms and -Xmn can be at most 256g, which is all that Tenure's 32-bit references "
               "can address";
    if (flags.MaxHeapSize < SMALLEST_HEAP_BYTES) return "Too small maximum heap: it must be at least 2 MB";
    if (flags_given.InitialHeapSize && flags.InitialHeapSize > flags.MaxHeapSize)
        return "Initial heap size set to a larger value than the maximum heap size";
    flags.MaxHeapSize = align_up(flags.MaxHeapSize, MB);
    flags.InitialHeapSize = MIN(align_up(flags.InitialHeapSize, MB), flags.MaxHeapSize);
    return NULL;
}

static void derive_young_limits(void) {
    size_t max = flags.MaxHeapSize, parts = (size_t)flags.NewRatio + 1;
    size_t most = flags.MaxNewSize ?: MAX(flags.NewSize, max / parts);
    limits.most_young = clamp(round_down(most), SMALLEST_YOUNG_BYTES, max - round_down(max / 16));
    /* A pause goal comes before the share that -Xms implies. */
    limits.granted_young = flags.NewSize ?: MIN(flags.InitialHeapSize / parts, limits.most_young);
    bool is_free = limits.has_pause_goal && !flags.NewSize && !flags_given.NewRatio;
    size_t least = flags.NewSize ?: MAX(is_free ? 0 : limits.granted_young, MIN(max / 64, MB));
    limits.least_young = clamp(round_down(least), SMALLEST_YOUNG_BYTES, limits.most_young);

    bool is_sized = flags.NewSize || flags.MaxNewSize || flags_given.NewRatio;
    limits.has_free_survivors = !is_sized && !flags.InitialHeapSize && !flags_given.SurvivorRatio;
    limits.survivor_ratio = limits.has_free_survivors ? FREE_SURVIVOR_RATIO : (size_t)flags.SurvivorRatio;
    limits.most_old = max - (is_sized ? limits.most_young : limits.least_young);
    size_t young = MAX(limits.least_young, round_down(limits.granted_young));
    limits.least_old = MIN(flags.InitialHeapSize - MIN(flags.InitialHeapSize, young), limits.most_old);
}

const char *sizing_initialize(bool has_pause_goal) {
    limits.has_pause_goal = has_pause_goal;
    const char *problem = derive_heap_limits();
    if (problem) return problem;
    derive_young_limits();
    size_t addressable = heap_choose_alignment(flags.MaxHeapSize);
    heap.capacity = MIN(flags.MaxHeapSize - survivor_in(flags.MaxHeapSize - limits.most_old), addressable);
    limits.ceiling = flags.MaxHeapSize;
    limits.unlimited_old = limits.most_old;
    limits.unlimited_capacity = heap.capacity;
    wanted_young = MAX(usual_young(), MIN(limits.granted_young, young_around(MODEST_EDEN_BYTES)));
    apply_young(NULL);
    heap.budget[POOL_OLD] = clamp(2 * LEAST_HEADROOM_BYTES, limits.least_old, limits.most_old);
    for (Pool pool = 0; pool < POOL_COUNT; pool++) limits.initial[pool] = heap.budget[pool];
    tenuring_threshold = (unsigned)flags.MaxTenuringThreshold;
    last_minor_end = last_busy_minor = last_old_end = os_nanos();

    flags.NewSize = heap.budget[POOL_EDEN] + 2 * heap.budget[POOL_SURVIVOR];
    flags.MaxNewSize = limits.most_young;
    flags.InitialHeapSize = flags.InitialHeapSize ?: MIN(flags.NewSize + heap.budget[POOL_OLD], flags.MaxHeapSize);
    return NULL;
}

/* The old generation leaves room for the whole young one, so that the copies of a minor pause fit as well. */
void sizing_set_ceiling(size_t bytes) {
    limits.ceiling = MIN(bytes, flags.MaxHeapSize);
    apply_young("the room under the memory limit has changed");
    size_t young = heap.budget[POOL_EDEN] + 2 * heap.budget[POOL_SURVIVOR];
    limits.most_old = MIN(limits.unlimited_old, bytes - MIN(young, bytes / 2));
    heap.capacity = MIN(limits.unlimited_capacity, bytes - MIN(heap.budget[POOL_SURVIVOR], bytes / 2));
    heap.budget[POOL_OLD] = MIN(heap.budget[POOL_OLD], limits.most_old);
}

void sizing_raise_maximum(size_t bytes) {
    size_t more = (bytes - MIN(flags.MaxHeapSize, bytes)) / MB * MB;
    flags.MaxHeapSize += more;
    limits.unlimited_old += more;
    limits.unlimited_capacity += more;
}

void sizing_be_frugal(void) { limits.is_frugal = true; }

/* No pause in a small heap can be very long, and a short goal would have it copy much that is about to die. */
static bool is_small(void) { return MAX(live_old, heap.used[POOL_OLD] / 2) <= SMALL_HEAP_BYTES; }
static bool is_frugal(void) { return limits.is_frugal && !is_small(); }

/* A tiny maximum leaves a cycle no room to run in. */
bool sizing_prefers_compaction(void) {
    return limits.is_frugal &&
           (heap.budget[POOL_OLD] <= QUICKLY_COMPACTED_BYTES || limits.most_old <= 2 * QUICKLY_COMPACTED_BYTES);
}

/* Where survivors last, a larger Eden saves no copying. */
static bool is_relaxed(void) {
    bool saves_work = sizing_prefers_compaction() || (is_small() && !samples_survivors);
    return limits.is_frugal && saves_work && !flags_given.MaxGCPauseMillis;
}

double sizing_goal_nanos(void) {
    return (double)(is_relaxed() ? RELAXED_GOAL_MILLIS : flags.MaxGCPauseMillis) * NANOS_PER_MILLI;
}

/* A part of the room is kept for Eden, and for what is promoted between the marking and the sweep. */
size_t sizing_runway(size_t occupancy) {
    size_t room = limits.most_old - MIN(occupancy, limits.most_old);
    size_t granted = limits.least_old - MIN(occupancy, limits.least_old);
    return MIN(MAX(MAX(occupancy / (is_frugal() ? 6 : 2), granted), 2 * MODEST_HEADROOM_BYTES), room / 2);
}

size_t sizing_unlimited_capacity(void) { return limits.unlimited_capacity; }

size_t sizing_initial_bytes(Pool pool) { return limits.initial[pool]; }

size_t sizing_least_bytes(Pool pool) {
    if (pool == POOL_OLD) return MIN(limits.least_old, limits.most_old);
    return pool == POOL_SURVIVOR ? survivor_in(limits.least_young) : eden_in(limits.least_young);
}

size_t sizing_max_bytes(Pool pool) {
    if (pool == POOL_OLD) return limits.most_old;
    return pool == POOL_SURVIVOR ? survivor_in(limits.most_young) : eden_in(limits.most_young);
}

unsigned sizing_tenuring_threshold(void) { return tenuring_threshold; }

/* What survives a stretched Eden may well die before the next pause, so more of it may stay young. */
size_t sizing_survivor_limit(void) {
    size_t eden = heap.budget[POOL_EDEN];
    if (samples_survivors) return MIN(SAMPLE_BYTES, heap.budget[POOL_SURVIVOR]);
    bool is_stretched = limits.has_free_survivors && is_small() && eden > modest_eden();
    return is_stretched && heap_used_bytes() + 2 * eden < limits.ceiling ? eden / 3 * 2 : 0;
}

const char *sizing_objection_to_minor(size_t scattered_bytes) {
    size_t room = limits.most_old - MIN(heap.used[POOL_OLD], limits.most_old);
    if (room >= heap.used[POOL_EDEN] + heap.used[POOL_SURVIVOR]) return NULL;
    if (!flags.HandlePromotionFailure) return "the old generation could not take all of the young one";
    if (room + scattered_bytes > (size_t)average_promoted) return NULL;
    average_promoted *= 1 - RECENT_WEIGHT; /* So that one burst does not rule out minor pauses for good. */
    return "the old generation could not take the average promotion";
}

/* Copies are made before their originals are freed, so this bounds how far the heap overshoots. */
size_t sizing_mixed_bytes(void) { return MAX(heap.used[POOL_OLD] / 16, heap.budget[POOL_SURVIVOR]); }

/* The lowest age at which objects have all but stopped dying, so that copying them again would gain nothing. */
static unsigned lasting_age(const size_t survivors_by_age[AGE_COUNT]) {
    static size_t earlier[AGE_COUNT];
    unsigned age = 2;
    while (age < AGE_COUNT && survivors_by_age[age] < MAX(earlier[age - 1] / 100 * LASTING_PERCENT, GRAIN)) age++;
    memcpy(earlier, survivors_by_age, sizeof earlier);
    return age;
}

/* Finds whether nearly all that survives Eden survives the next pause too. If that is much, it is promoted at once, but
 * for a sample that shows when this changes. */
static void watch_survivors(const Evacuation *evacuation) {
    static size_t earlier;
    size_t aged = tenuring_threshold == 1
                      ? evacuation->promoted_bytes - MIN(evacuation->overflow_bytes, evacuation->promoted_bytes)
                      : evacuation->survivors_by_age[2];
    size_t fresh = evacuation->survivors_by_age[1] + evacuation->overflow_bytes;
    do_survivors_last = earlier >= SAMPLE_BYTES / 2 && aged >= earlier / 100 * LASTING_PERCENT;
    samples_survivors = do_survivors_last && fresh > heap.budget[POOL_EDEN] / 8;
    earlier = evacuation->survivors_by_age[1];
}

/* The lowest age at which the survivors up to it exceed their target. */
static void adapt_tenuring(const Evacuation *evacuation) {
    size_t target = heap.budget[POOL_SURVIVOR] / 100 * (size_t)flags.TargetSurvivorRatio, total = 0;
    unsigned age = 1;
    for (; age < AGE_COUNT; age++) {
        total += evacuation->survivors_by_age[age];
        if (total > target) break;
    }
    unsigned lasting = lasting_age(evacuation->survivors_by_age);
    if (limits.has_free_survivors && !flags_given.MaxTenuringThreshold) {
        if (evacuation->survivors_by_age[1]) watch_survivors(evacuation);
        age = samples_survivors ? 1 : MIN(age, lasting);
    }
    age = MIN(age, (unsigned)flags.MaxTenuringThreshold);
    if (age != tenuring_threshold) EMIT(TENURING, .tenuring = {(int)age, target});
    tenuring_threshold = age;
    EMIT(SURVIVORS, .survivors = {(int)age, target, evacuation->survivors_by_age, AGE_COUNT});
}

/* The factor by which Eden can be scaled so that a pause just meets its goal. A pause takes `fixed_nanos` whatever
 * Eden's size, and the rest is proportional to it. If the fixed part leaves little of the goal, the rest may still take
 * half as long as that part, since a smaller Eden would bring many more pauses that are hardly shorter. */
static double factor_within_goal(double busy_nanos, double fixed_nanos) {
    double goal = sizing_goal_nanos() * PAUSE_MARGIN;
    return MAX(goal - fixed_nanos, fixed_nanos / 2) / MAX(busy_nanos - fixed_nanos, 1);
}

/* An estimate of the time spent on dirty cards that led to no survivor. It is unknown whether a smaller Eden would
 * have fewer of them. So this time can stop Eden from growing, but never makes it shrink. */
static double barren_nanos(const Evacuation *evacuation) {
    size_t cards = evacuation->dirty_cards, fruitful = MIN(cards, evacuation->copied_bytes / SMALL_OBJECT_BYTES);
    double share =
        (double)((cards - fruitful) * CARD_BYTES) / (double)(cards * CARD_BYTES + evacuation->copied_bytes + 1);
    return share * (double)(evacuation->busy_nanos - evacuation->root_nanos);
}

static double blend_at_this_size(double average, double latest) {
    return minors_at_this_size ? blend(average, latest) : latest;
}

static bool stops_many_within(double period_nanos) {
    return heap_allocating_processors() > FEW_PROCESSORS && average_period < period_nanos;
}

/* A program may at any time begin to keep all that it allocates. Copying this much Eden then just meets the goal. */
static size_t eden_within_goal_at_worst(void) {
    if (!limits.has_pause_goal || !nanos_per_copied_byte) return SIZE_MAX / 4;
    return MAX((size_t)(sizing_goal_nanos() / nanos_per_copied_byte), modest_eden());
}

static void adapt_young(const Evacuation *latest, double latest_share) {
    size_t young = heap.budget[POOL_EDEN] + 2 * heap.budget[POOL_SURVIVOR];
    double share = average_pause / average_period;
    bool may_stretch = MIN(share, latest_share) > STRETCH_ABOVE_SHARE && is_small() && !do_survivors_last;
    size_t modest = modest_eden() / 100 * (may_stretch ? STRETCH_PERCENT : 100);
    size_t most = young_around(MAX(modest, MAX(live_old, heap.used[POOL_OLD] / 3 * 2) / 4));
    most = MAX(most, limits.granted_young);
    most = MIN(most, young_around(eden_within_goal_at_worst()));
    bool is_costly = MIN(share, latest_share) > GROW_ABOVE_SHARE;
    /* Half of this Eden must not have to grow again at once. */
    if (share >= SHRINK_BELOW_SHARE || stops_many_within(3 * SHORT_PERIOD_NANOS)) last_busy_minor = os_nanos();
    const char *reason = "the room beside the old generation has changed";
    /* A smaller Eden is no cure for time lost to other processes.
     * Without a goal, the flag's default still ends growth, so that pauses do not follow the live data. */
    double within_goal = factor_within_goal(average_busy, average_roots),
           shrinking = factor_within_goal(average_busy, average_roots + average_barren);
    proven_young = within_goal > FAR_WITHIN_GOAL ? INFINITY : proven_young * PROVEN_RISE;
    within_goal = MIN(within_goal, proven_young / (double)young);
    double at_once = factor_within_goal((double)latest->busy_nanos, (double)latest->root_nanos + barren_nanos(latest));
    /* One pause that misses even the relaxed goal has mostly waited for fresh pages. */
    bool is_urgent = at_once < SHRINK_AT_ONCE_BELOW && !is_relaxed();
    if (limits.has_pause_goal && (is_urgent || (minors_at_this_size >= 2 && shrinking < 0.9))) {
        wanted_young = (size_t)((double)young * MAX(MIN(shrinking, at_once), 0.25));
        proven_young = (double)wanted_young;
        reason = "minor collections take longer than their goal";
    } else if (minors_at_this_size >= 2 && (is_costly || stops_many_within(SHORT_PERIOD_NANOS)) && young < most &&
               within_goal > 1.2 && starting_minors == STARTING_MINORS) {
        wanted_young = MIN((size_t)((double)young * MIN(within_goal, 2)), most);
        reason = is_costly ? "minor collections take over 5% of the time" : "many processors fill Eden quickly";
    } else if (os_nanos() - last_busy_minor > SHRINK_AFTER_NANOS && minors_at_this_size >= 4) {
        last_busy_minor = os_nanos();
        wanted_young = MAX(young / 2, usual_young());
        reason = "minor collections take under 0.5% of the time";
    }
    apply_young(reason);
}

static void count_starting_minor(void) {
    if (starting_minors == STARTING_MINORS) return;
    bool is_usual = wanted_young == usual_young();
    if (++starting_minors < STARTING_MINORS || !is_usual) return;
    wanted_young = usual_young();
    apply_young("the program has started");
}

void sizing_after_minor(const Evacuation *evacuation, bool was_young_only) {
    int64_t now = os_nanos();
    double pause = (double)MAX(evacuation->nanos, 1), period = (double)MAX(now - last_minor_end, 1);
    last_minor_end = now;
    if (was_young_only) {
        average_pause = blend_at_this_size(average_pause, pause);
        average_busy = blend_at_this_size(average_busy, (double)evacuation->busy_nanos);
        average_roots = blend_at_this_size(average_roots, (double)evacuation->root_nanos);
        average_barren = blend_at_this_size(average_barren, barren_nanos(evacuation));
        average_period = blend_at_this_size(average_period, period);
        minors_at_this_size++;
        count_starting_minor();
        average_promoted = blend(average_promoted, (double)evacuation->promoted_bytes);
        if (evacuation->copied_bytes > MB) {
            double nanos = (double)(evacuation->busy_nanos - evacuation->root_nanos) / (double)evacuation->copied_bytes;
            nanos_per_copied_byte = nanos_per_copied_byte ? blend(nanos_per_copied_byte, nanos) : nanos;
        }
        adapt_young(evacuation, pause / period);
    }
    promoted_since_old += was_young_only ? evacuation->promoted_bytes : (size_t)average_promoted;
    adapt_tenuring(evacuation);
}

size_t sizing_most_headroom(size_t live_bytes) {
    return MAX(live_bytes / (is_frugal() ? 4 : 2), MIN(live_bytes, MODEST_HEADROOM_BYTES));
}

/* Enough headroom to hold collecting to its share of the time at the recent rate of promotion, within bounds. */
void sizing_after_old(size_t live_bytes, size_t newer_bytes, int64_t nanos) {
    int64_t now = os_nanos();
    double rate = (double)promoted_since_old / (double)MAX(now - nanos - last_old_end, 1);
    size_t most = sizing_most_headroom(live_bytes);
    size_t headroom = clamp((size_t)(rate * (double)nanos / OLD_SHARE), live_bytes / 4, most);
    live_old = live_bytes;
    promoted_since_old = 0;
    has_overrun = false;
    last_old_end = now;
    headroom = MAX(headroom, LEAST_HEADROOM_BYTES);
    set_old_budget(live_bytes + MAX(headroom, newer_bytes + headroom / 2), "the live data has changed");
    apply_young("the live data has changed");
}

void sizing_make_old_room(size_t bytes) {
    size_t needed = heap.used[POOL_OLD] + bytes;
    if (needed > heap.budget[POOL_OLD] && needed <= heap.capacity)
        set_old_budget(needed + bytes / 4, "a large object needs room");
    if (needed > heap.budget[POOL_OLD] && needed <= heap.capacity) heap.budget[POOL_OLD] = needed;
}

void sizing_overrun_old(size_t bytes) {
    has_overrun |= heap.used[POOL_OLD] + bytes > heap.budget[POOL_OLD];
    if (heap.used[POOL_OLD] + bytes <= limits.most_old) sizing_make_old_room(bytes);
}

bool sizing_old_has_overrun(void) { return has_overrun; }

void sizing_after_idleness(void) {
    wanted_young = usual_young();
    apply_young("the program is idle");
}
