#include "base/ledger.h"

#include "base/flags.h"
#include "base/hooks.h"
#include "base/lock.h"
#include "base/os.h"
#include "base/process_memory.h"

#include <errno.h>

#define LEAST_MARGIN_BYTES (6 * MB)
#define MARGIN_SHARE 16
#define MARGIN_PARTS 16
#define GRACE_BYTES (2 * MB)
/* The kernel can drop the pages of a mapped file. This many cover the libraries and the JDK's image. */
#define COUNTED_FILE_BYTES (32 * MB)
/* Native code takes memory without asking, so a reading lasts only until the room could have run out. */
#define FASTEST_BYTES_PER_NANO 4
#define LEAST_UNSEEN_BYTES (256 * KB)
#define MOST_UNSEEN_BYTES (32 * MB)
#define CENSUS_TIME_SHARE 200
#define WORTH_A_CENSUS_BYTES (512 * KB)

/* The parts of the margin that each line leaves free: as a rule, and with all the grace that there can be. */
static const struct {
    size_t usual, least;
} parts_left[LINE_COUNT] = {
    [LINE_GROWTH] = {16, 10}, [LINE_HEAP] = {13, 10}, [LINE_RUNNING] = {11, 8},
    [LINE_OPTIONAL] = {9, 9}, [LINE_LIMIT] = {0, 0},
};

size_t ledger_limit;

static size_t bound, promised;
static __thread size_t debt;

static LedgerLock lock; /* Guards changes of the rest, readings, and new promises. */
static size_t lines[LINE_COUNT];
static bool is_in_grace;
static size_t bound_at_reading;
static int64_t reading_end_nanos, next_census_nanos;
static size_t promised_since_census;

size_t ledger_margin(size_t limit) { return LEAST_MARGIN_BYTES + limit / MARGIN_SHARE; }

static size_t line_leaving(size_t parts) { return ledger_limit - ledger_margin(ledger_limit) / MARGIN_PARTS * parts; }

static void draw_usual_lines(void) {
    for (LedgerLine line = 0; line < LINE_COUNT; line++) STORE_HINT(lines[line], line_leaving(parts_left[line].usual));
    STORE_HINT(is_in_grace, false);
}

void ledger_set_limit(size_t bytes) {
    LOCK_SCOPE(&lock);
    STORE_HINT(ledger_limit, bytes);
    if (bytes) draw_usual_lines();
    STORE_HINT(reading_end_nanos, 0);
}

/* Promises are read before the kernel's count, so that one that is settled meanwhile counts twice, and never not at
 * all. What is taken meanwhile stays in the bound. */
static void read_count(void) {
    int saved = errno; /* JNI code may be about to look at it. */
    size_t before = LOAD_ACQUIRE(bound), count = LOAD_ACQUIRE(promised);
    ProcessMemory process = process_memory();
    count += process.anonymous_bytes + MIN(process.file_bytes, COUNTED_FILE_BYTES) + process_kernel_bytes();
    STORE_HINT(bound_at_reading, __atomic_add_fetch(&bound, count - before, __ATOMIC_ACQ_REL));
    if (is_in_grace && count + 2 * GRACE_BYTES < line_leaving(MARGIN_PARTS)) draw_usual_lines();
    size_t unseen = MIN(MAX(ledger_rough_room(), LEAST_UNSEEN_BYTES), MOST_UNSEEN_BYTES);
    STORE_HINT(reading_end_nanos, os_nanos() + (int64_t)(unseen / FASTEST_BYTES_PER_NANO));
    errno = saved;
}

static void take_census(void) {
    int64_t start = os_nanos();
    promised_since_census = 0;
    if (base_hooks.find_touched) base_hooks.find_touched();
    next_census_nanos = start + (os_nanos() - start) * CENSUS_TIME_SHARE;
    read_count();
}

static bool census_is_due(size_t worthwhile_bytes) {
    return LOAD_HINT(promised) && (promised_since_census >= worthwhile_bytes || os_nanos() > next_census_nanos);
}

static bool is_refused_by_flag(void) {
    static int64_t requests;
    if (LIKELY(!flags.RefuseMemoryAt)) return false;
    int64_t number = __atomic_add_fetch(&requests, 1, RELAXED_COUNT);
    return number >= flags.RefuseMemoryAt && number - flags.RefuseMemoryAt < flags.RefuseMemoryFor;
}

static bool raise_bound(size_t bytes, LedgerLine line, size_t spared) {
    for (;;) {
        size_t old = LOAD_GUESS(bound);
        if (old + bytes + spared > LOAD_HINT(lines[line])) return false;
        if (!bytes || COMPARE_AND_SET(bound, old, old + bytes)) return true;
    }
}

static bool raise_by_last_reading(size_t bytes, LedgerLine line, size_t spared) {
    return os_nanos() < LOAD_HINT(reading_end_nanos) && raise_bound(bytes, line, spared);
}

/* The caller holds the lock. */
static bool admit(size_t bytes, LedgerLine line, size_t spared) {
    if (!ledger_limit || raise_by_last_reading(bytes, line, spared)) return true;
    if (bytes > ledger_limit) return false;
    read_count();
    if (raise_bound(bytes, line, spared)) return true;
    if (!census_is_due(WORTH_A_CENSUS_BYTES)) return false;
    take_census();
    return raise_bound(bytes, line, spared);
}

static void check_limit(void) {
    if (base_hooks.check_limit) base_hooks.check_limit();
}

bool ledger_take_sparing(size_t bytes, LedgerLine line, size_t spared) {
    if (is_refused_by_flag()) return false;
    if (bytes < GB && raise_by_last_reading(bytes, line, spared)) return true;
    check_limit();
    LOCK_SCOPE(&lock);
    return admit(bytes, line, spared);
}

bool ledger_promise_sparing(size_t bytes, LedgerLine line, size_t spared) {
    if (is_refused_by_flag()) return false;
    check_limit();
    LOCK_SCOPE(&lock);
    TRY(admit(bytes, line, spared));
    __atomic_add_fetch(&promised, bytes, __ATOMIC_RELEASE);
    promised_since_census += bytes;
    return true;
}

void ledger_promise_anyway(size_t bytes) {
    __atomic_add_fetch(&promised, bytes, __ATOMIC_RELEASE);
    __atomic_add_fetch(&bound, bytes, __ATOMIC_RELEASE);
}

void ledger_settle(size_t bytes) { __atomic_sub_fetch(&promised, bytes, __ATOMIC_RELEASE); }

void ledger_overdraw(void) {
    if (base_hooks.overdrawn) base_hooks.overdrawn();
}

/* Much of what is noted is freed again at once, so only a new reading can show that the line has been passed. */
void ledger_note_slowly(size_t bytes) {
    size_t now = __atomic_add_fetch(&bound, bytes, RELAXED_COUNT);
    if (now <= LOAD_HINT(lines[LINE_RUNNING]) || now < LOAD_HINT(bound_at_reading) + LEAST_UNSEEN_BYTES) return;
    if (!lock_try_acquire(&lock)) return; /* Its holder may be waiting for a lock of the caller's. */
    read_count();
    bool is_past = LOAD_HINT(bound) + bytes > lines[LINE_RUNNING];
    lock_release(&lock);
    if (is_past) ledger_overdraw();
}

bool ledger_take_or_owe(size_t bytes) {
    if (bytes < LEAST_UNSEEN_BYTES || ledger_take(bytes, LINE_RUNNING)) return true;
    debt = MAX(debt, bytes);
    ledger_overdraw();
    return false;
}

size_t ledger_collect_debt(void) {
    size_t bytes = debt;
    debt = 0;
    return bytes;
}

bool promise_add(Promise *promise, size_t bytes, LedgerLine line) {
    if (!ledger_is_kept()) return true;
    TRY(ledger_promise_sparing(bytes, line, 0));
    promise->bytes += bytes;
    return true;
}

ptrdiff_t ledger_room(LedgerLine line, bool is_exact) {
    LOCK_SCOPE(&lock);
    if (!is_exact) read_count();
    if (is_exact || census_is_due(MAX(ledger_rough_room() / 4, WORTH_A_CENSUS_BYTES))) take_census();
    return (ptrdiff_t)(lines[line] - LOAD_HINT(bound));
}

const LedgerGauge ledger_gauge = {&lines[LINE_RUNNING], &bound};

size_t ledger_rough_room(void) {
    size_t line = LOAD_HINT(lines[LINE_RUNNING]), taken = LOAD_HINT(bound);
    return line - MIN(taken, line);
}

/* A program that catches the error and goes on growing gets half of the margin at most. The first error always brings
 * some room, even where native code or a lowered limit has left the process past that. */
void ledger_give_grace(void) {
    LOCK_SCOPE(&lock);
    if (!ledger_limit) return;
    take_census();
    size_t count = LOAD_HINT(bound), least = is_in_grace ? 0 : count + GRACE_BYTES / 2;
    for (LedgerLine line = 0; line < LINE_OPTIONAL; line++) {
        size_t wanted = MIN(count + GRACE_BYTES, line_leaving(parts_left[line].least));
        STORE_HINT(lines[line], MAX(lines[line], MAX(wanted, least)));
    }
    STORE_HINT(is_in_grace, true);
}

bool ledger_is_in_grace(void) { return LOAD_HINT(is_in_grace); }
