#include "link/read_ahead.h"

#include "base/flags.h"
#include "base/helper_thread.h"
#include "base/os.h"
#include "base/probing.h"
#include "cache/records.h"
#include "classfile/archive.h"
#include "link/class_path.h"
#include "link/footprint.h"
#include "runtime/shutdown.h"

#include <stdio.h>
#include <sys/prctl.h>

#define MOST_CLASSES 32768
#define LEAST_CLASSES 64 /* Fewer are not worth a thread, nor a new list. */
#define MOST_LEAD 512
#define CLASSES_PER_WAKING 128
#define LONGEST_WAIT_NANOS (5 * (int64_t)NANOS_PER_SECOND)
#define LIST_KEY record_key(RECORD_ORDER, 0)

/* A record's key, or RECORD_NONE with the hash of an archived class's name in the high half. */
typedef uint64_t Item;

enum { UNCLAIMED, CLAIMED }; /* Any other state is the address of a ParsedAhead, which nobody has claimed yet. */

static struct {
    Arena arena;
    Item *items;
    MetaRef *states;
    uint16_t *places; /* A hash table: an item's index, plus 1. */
    uint32_t count, mask;
    uint32_t claimed_count;
} old;

static Item taken[MOST_CLASSES]; /* This run's list. */
static uint32_t taken_count, unlisted_count, parsed_count;

static uint16_t *place_of(Item item) {
    FOR_EACH_PROBE (i, (uint32_t)(item >> 32), old.mask)
        if (!old.places[i] || old.items[old.places[i] - 1] == item) return &old.places[i];
}

/* False if the program has stopped taking classes from the list. */
static bool await_program(uint32_t next) {
    for (int64_t deadline = 0;;) {
        uint32_t claimed = LOAD_HINT(old.claimed_count);
        if (next < claimed + MOST_LEAD) return true;
        if (!deadline) deadline = os_nanos() + LONGEST_WAIT_NANOS;
        TRY(os_nanos_until(deadline));
        os_futex_wait(&old.claimed_count, claimed, os_nanos_until(deadline));
    }
}

static void prepare(uint32_t index) {
    Item item = old.items[index];
    if (LOAD_GUESS(old.states[index]) == CLAIMED) return;
    if ((item & RECORD_KIND_MASK) == RECORD_NONE) return archive_prepare((uint32_t)(item >> 32));
    const ParsedAhead *parsed = parse_ahead(item);
    if (parsed && !COMPARE_AND_SET(old.states[index], UNCLAIMED, meta_ref(parsed))) parsed_ahead_discard(parsed);
}

/* It leaves the next few classes to a program that has caught up, or both would work on the same ones. */
static void *run(UNUSED void *unused) {
    prctl(PR_SET_NAME, "Cache reader");
    for (uint32_t next = 0; next < old.count && await_program(next);) {
        prepare(next);
        uint32_t claimed = LOAD_HINT(old.claimed_count);
        next = claimed > next ? claimed + 4 : next + 1;
    }
    return NULL;
}

static void write_list(void) {
    uint32_t count = MIN(LOAD_HINT(taken_count), MOST_CLASSES);
    record_write(LIST_KEY, (Bytes){(const uint8_t *)taken, count * sizeof *taken});
}

static void finish(void) {
    bool has_many_unused = old.count - LOAD_HINT(old.claimed_count) > MIN(taken_count + LEAST_CLASSES, MOST_LEAD / 2);
    if (records_are_written() && (unlisted_count >= LEAST_CLASSES || has_many_unused)) write_list();
    if (!flags.PrintCacheUse) return;
    fprintf(console_errors(), "cache: classes read from jars by the VM: %u\n", class_path_defined_count());
    fprintf(console_errors(), "cache: classes parsed ahead: %u\n", LOAD_HINT(parsed_count));
}

static void read_list(void) {
    Bytes list = record_read(&old.arena, LIST_KEY);
    uint32_t count = list.length / sizeof(Item), capacity = 2;
    while (capacity < 2 * count) capacity *= 2;
    Item *items = old.items = (Item *)list.data;
    old.states = ARENA_ARRAY(&old.arena, MetaRef, count);
    old.places = ARENA_ARRAY(&old.arena, uint16_t, capacity);
    old.mask = capacity - 1;
    for (uint32_t i = 0; i < count; i++) {
        uint16_t *place = place_of(items[i]);
        if (*place) continue; /* Several loaders had that class. */
        items[old.count++] = items[i];
        *place = (uint16_t)old.count;
    }
}

void read_ahead_start(void) {
    if (records_are_for_jdk()) return;
    shutdown_add_action(finish);
    if (record_exists(LIST_KEY)) read_list();
    if (old.count >= LEAST_CLASSES && os_processor_count() > 1) helper_thread_start(run, ON_ANOTHER_PROCESSOR);
}

static void add_to_list(Item item, bool was_listed) {
    if (LOAD_HINT(taken_count) >= MOST_CLASSES || records_are_for_jdk()) return;
    uint32_t index = __atomic_fetch_add(&taken_count, 1, RELAXED_COUNT);
    if (index >= MOST_CLASSES) return;
    STORE_HINT(taken[index], item);
    if (was_listed) return;
    /* A server may be killed, so a list is also written now and then as it grows. */
    uint32_t unlisted = __atomic_add_fetch(&unlisted_count, 1, RELAXED_COUNT);
    uint32_t interval = MAX(4u * LEAST_CLASSES, (1u << (31 - __builtin_clz(unlisted))) / 4);
    if (unlisted % interval != 0 || !records_are_written()) return;
    write_list();
    footprint_note_growth();
}

static const ParsedAhead *claim(Item item) {
    uint16_t place = old.count ? *place_of(item) : 0;
    MetaRef state = place ? __atomic_exchange_n(&old.states[place - 1], CLAIMED, __ATOMIC_ACQUIRE) : UNCLAIMED;
    TRY(state != CLAIMED);
    add_to_list(item, place != 0);
    if (place && __atomic_add_fetch(&old.claimed_count, 1, RELAXED_COUNT) % CLASSES_PER_WAKING == 0)
        os_futex_wake(&old.claimed_count, 1);
    return meta_pointer(state);
}

void read_ahead_note(const Symbol *class_name) { claim((Item)class_name->hash << 32 | RECORD_NONE); }

const ClassFile *read_ahead_take_parsed(uint64_t key, const ParseOptions *options, ClassMatch match) {
    TRY(parsing_ahead_serves(options));
    const ParsedAhead *parsed = TRY(claim(key));
    if (!parsed_ahead_is(parsed, options, match)) {
        parsed_ahead_discard(parsed);
        return NULL;
    }
    __atomic_add_fetch(&parsed_count, 1, RELAXED_COUNT);
    return parsed->file;
}
