/* The one gate for the memory that the VM takes. It keeps an upper bound on what is resident or may become so without
 * another request: the kernel's count, what has been promised, and what has been taken since the count was read.
 * Memory that is given back needs no call, as the kernel is asked again before anything is refused.
 *
 * - Whoever can do without the memory, or can throw OutOfMemoryError, asks first: ledger_take or ledger_promise.
 * - Whoever cannot, as under a lock or in a collection, takes from the margin: ledger_note. If that passes the
 * program's line, the thread has to make room at its next call of a method, where it can throw.
 *
 * Nothing here collects, and all of it is thread-safe. memory/limit.h frees memory when the gate refuses. */
#pragma once

#include "base/spare.h"

/* How far a request may take the process. The gaps between the lines are parts of the margin. */
typedef enum {
    LINE_GROWTH,   /* Classes, threads and native blocks; also what the heap's budgets aim at. */
    LINE_HEAP,     /* The heap's regions. */
    LINE_RUNNING,  /* What code needs in order to run at all: its stack, and a method's first call. */
    LINE_OPTIONAL, /* Compilations, cache writes and a collector's lists. Past it is what a full collection needs. */
    LINE_LIMIT,
    LINE_COUNT,
} LedgerLine;

extern size_t ledger_limit; /* 0 for none. */

static inline bool ledger_is_kept(void) { return UNLIKELY(LOAD_HINT(ledger_limit)); }
void ledger_set_limit(size_t bytes);
size_t ledger_margin(size_t limit);

/* For memory that is touched at once. `spared` bytes must be left below the line. */
bool ledger_take_sparing(size_t bytes, LedgerLine line, size_t spared);
/* For memory that is touched later, or takes a while to touch. It counts until it is settled. */
bool ledger_promise_sparing(size_t bytes, LedgerLine line, size_t spared);
void ledger_promise_anyway(size_t bytes);
void ledger_settle(size_t bytes); /* It is resident now, or no longer wanted. */
void ledger_note_slowly(size_t bytes);
void ledger_overdraw(void); /* The calling thread has to make room at its next call. It works with no limit too. */

static inline bool ledger_take(size_t bytes, LedgerLine line) {
    return !ledger_is_kept() || ledger_take_sparing(bytes, line, 0);
}
static inline void ledger_note(size_t bytes) {
    if (ledger_is_kept()) ledger_note_slowly(bytes);
}

/* After a refusal the thread owes the memory: it has to make room for it at its next call. */
bool ledger_take_or_owe(size_t bytes);
size_t ledger_collect_debt(void); /* The calling thread's. */

/* Whether a hash table is to double now. If that is refused, it can go on filling for a while, and asks again
 * only now and then, so that the error can be handled. */
static inline bool ledger_lets_table_grow(size_t count, size_t capacity, size_t entry_bytes) {
    if (LIKELY(count < capacity / 4 * 3)) return false;
    size_t bytes = 2 * capacity * entry_bytes;
    if (count >= capacity / 16 * 15) return true;
    return count % MAX(capacity / 1024, 1) == 0 && spare_is_unneeded_or_owe(bytes) && ledger_take_or_owe(bytes);
}

/* What one user has been promised. Zero-filled memory is an empty one. */
typedef struct {
    size_t bytes;
} Promise;

bool promise_add(Promise *promise, size_t bytes, LedgerLine line); /* It stays empty while no ledger is kept. */

static inline void promise_settle(Promise *promise) {
    if (UNLIKELY(promise->bytes)) ledger_settle(promise->bytes);
    promise->bytes = 0;
}

/* Declares a promise that is settled at the end of the block. */
#define PROMISE_SCOPE(name) __attribute__((cleanup(promise_settle))) Promise name = {0}

/* What is left below the line, by a new reading. It is negative past the line. Unless `is_exact`, memory that has been
 * promised and touched may count twice. */
ptrdiff_t ledger_room(LedgerLine line, bool is_exact);

/* Moves the lines into the margin, so that an OutOfMemoryError can be handled. They go back when there is room. */
void ledger_give_grace(void);
bool ledger_is_in_grace(void);
size_t ledger_rough_room(void); /* Below LINE_RUNNING, without a new reading. */
/* For machine code: that room is the first word less the second. */
typedef struct {
    const size_t *line, *taken;
} LedgerGauge;
extern const LedgerGauge ledger_gauge;
