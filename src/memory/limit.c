#include "memory/limit.h"

#include "base/flags.h"
#include "base/spare.h"
#include "gc/gc.h"
#include "gc/pause.h"
#include "gc/sizing.h"
#include "memory/limit_setting.h"
#include "memory/native_growth.h"
#include "memory/watch.h"
#include "model/hooks.h"
#include "thread/gate.h"
#include "thread/safepoint.h"
#include "thread/stack_trim.h"

#define LEAST_HEAP_ROOM_BYTES (2 * MB)
#define SMALL_REQUEST_BYTES (256 * KB)
#define STACK_TRIM_TIME_SHARE 4
#define UNREPORTED_BYTES (2 * MB) /* What an analysis leaves of the limit. */

typedef struct {
    size_t bytes;
    LedgerLine line;
    Promise *promise; /* NULL for memory that is touched at once. */
} Request;

/* Threads that have been refused queue here, and one at a time frees memory. */
static LimitGate gate;
static bool is_freeing;
static uint32_t refusals; /* Of requests for which everything was tried. */

static size_t wasted_bytes; /* The ends of regions that no object fits, when last counted. Budgets leave them out. */

static size_t resident_heap_bytes(void) { return LOAD_HINT(heap.resident_regions) * REGION_BYTES; }

static size_t count_wasted_bytes(void) {
    size_t bytes = 0;
    FOR_EACH_REGION(id, REGION_YOUNG | REGION_OLD) bytes += REGION_BYTES - LOAD_HINT(regions[id].top);
    return bytes;
}

/* What the heap's objects may take. It is negative if the process is past its limit without any. */
static ptrdiff_t heap_ceiling(bool is_exact) {
    ptrdiff_t room = ledger_room(LINE_GROWTH, is_exact);
    regions_fit_huge_pages((size_t)MAX(room, 0) / 2);
    STORE_HINT(wasted_bytes, count_wasted_bytes());
    return room + (ptrdiff_t)(resident_heap_bytes() - wasted_bytes);
}

static void apply_ceiling(ptrdiff_t ceiling) {
    size_t bytes = (size_t)MAX(ceiling, (ptrdiff_t)(2 * LEAST_HEAP_ROOM_BYTES));
    sizing_set_ceiling(bytes / REGION_BYTES * REGION_BYTES);
    regions_trim(bytes - LEAST_HEAP_ROOM_BYTES);
}

void limit_fit_heap(void) {
    if (ledger_is_kept()) apply_ceiling(heap_ceiling(false));
}

/* Young objects count twice, as a minor pause copies them. */
static size_t least_heap_bytes(void) {
    return heap_used_bytes() + LOAD_HINT(heap.used[POOL_EDEN]) + LOAD_HINT(heap.used[POOL_SURVIVOR]) +
           LEAST_HEAP_ROOM_BYTES;
}

/* Growth outside the heap leaves the heap what it needs to go on, so that the error comes where the memory went. */
static bool ask(const Request *request) {
    size_t least =
        request->line == LINE_GROWTH && !ledger_is_in_grace() ? least_heap_bytes() + LOAD_HINT(wasted_bytes) : 0;
    size_t spared = least - MIN(resident_heap_bytes(), least);
    if (!request->promise) return ledger_take_sparing(request->bytes, request->line, spared);
    TRY(ledger_promise_sparing(request->bytes, request->line, spared));
    request->promise->bytes += request->bytes;
    return true;
}

/* At a safepoint. The heap yields half of the room, so that it need not be stopped again at once. */
static bool ask_after_trimming(const Request *request) {
    regions_trim_all();
    arena_trim();
    ptrdiff_t ceiling = heap_ceiling(true);
    TRY(ask(request));
    ceiling -= (ptrdiff_t)request->bytes;
    apply_ceiling(ceiling - MAX(ceiling - (ptrdiff_t)least_heap_bytes(), 0) / 2);
    return true;
}

/* At a safepoint. With thousands of threads it takes long, and each of them may come here. */
static void trim_stacks(void) {
    static int64_t next_nanos;
    int64_t start = os_nanos();
    if (start < next_nanos) return;
    for (Thread *thread = threads; thread; thread = thread->next) thread_trim_stacks(thread);
    next_nanos = start + (os_nanos() - start) * STACK_TRIM_TIME_SHARE;
}

static MAY_GC bool stop_and_ask(Thread *t, const Request *request) {
    safepoint_begin(t);
    bool is_granted = ask_after_trimming(request);
    if (!is_granted) {
        trim_stacks();
        is_granted = ask_after_trimming(request);
    }
    safepoint_end(t);
    return is_granted;
}

static MAY_GC void free_more(Thread *t, bool is_last_chance) {
    if (is_last_chance && hooks.evict_code) hooks.evict_code(t);
    gc_collect_full(t, is_last_chance ? GC_LIMIT_LAST : GC_LIMIT);
    await_cleaners(t, is_last_chance);
}

static MAY_GC bool free_and_ask(Thread *t, const Request *request, uint32_t earlier_refusals) {
    if (ask(request)) return true;
    /* All has been tried while this thread waited, and others have used up the grace. There may be thousands. */
    if (refusals != earlier_refusals && request->bytes <= SMALL_REQUEST_BYTES) return false;
    if (stop_and_ask(t, request)) return true;
    for (int effort = 0; effort < 2; effort++) {
        free_more(t, effort > 0);
        if (stop_and_ask(t, request)) return true;
    }
    /* Other threads have gone on allocating meanwhile, and their garbage is no reason to fail. */
    safepoint_begin(t);
    pause_full(GC_LIMIT_LAST, NULL, FULL_LAST_RESORT);
    bool is_granted = ask_after_trimming(request);
    if (!is_granted) {
        STORE_HINT(refusals, refusals + 1);
        limit_note_failure();
    }
    safepoint_end(t);
    return is_granted;
}

bool limit_make_kernel_room(Thread *t, size_t bytes) {
    if (spare_is_unneeded_for(bytes) || runs_cleaners(t)) return true;
    gc_collect_full(t, GC_LIMIT_LAST);
    await_cleaners(t, false);
    spare_restore();
    return spare_is_unneeded_for(bytes);
}

static MAY_GC bool grant(Thread *t, Request request) {
    TRY(limit_make_kernel_room(t, 0));
    if (!ledger_is_kept() || ask(&request)) return true;
    if (request.bytes > LOAD_HINT(ledger_limit)) return false;
    if (request.bytes <= SMALL_REQUEST_BYTES && runs_cleaners(t)) return true;
    uint32_t earlier_refusals = LOAD_HINT(refusals);
    gate_enter(t, &gate);
    STORE_HINT(is_freeing, true);
    bool is_granted = free_and_ask(t, &request, earlier_refusals);
    STORE_HINT(is_freeing, false);
    gate_leave(&gate);
    return is_granted;
}

/* A limit that has been lowered is met at once, as far as that can be done. */
void limit_follow(Thread *t) {
    spare_restore();
    if (limit_adopt_change(t)) grant(t, (Request){0, LINE_GROWTH, NULL});
}

bool limit_make_room(Thread *t, size_t bytes) { return limit_promise(t, NULL, bytes); }

bool limit_promise(Thread *t, Promise *promise, size_t bytes) {
    limit_follow(t);
    return grant(t, (Request){bytes, LINE_GROWTH, promise});
}

bool limit_make_running_room(Thread *t, size_t bytes) { return grant(t, (Request){bytes, LINE_RUNNING, NULL}); }

bool limit_make_native_room(Thread *t, size_t bytes) {
    native_growth_follow(t, bytes);
    return limit_make_room(t, bytes);
}

bool limit_is_near(int native_calls) { return ledger_rough_room() < (size_t)native_calls * NATIVE_CALL_BYTES; }

/* A call may well be one that frees memory, prints the error or ends the process. So once one has been refused, the
 * next are let through for as long as the process does not grow. */
bool limit_admit_native_call(Thread *t) {
    static ptrdiff_t room_at_refusal;
    limit_follow(t);
    if (!native_growth_is_busy() && !LOAD_HINT(is_freeing) && !ledger_is_in_grace()) native_growth_follow(t, 0);
    if (ledger_take(0, LINE_RUNNING)) return true;
    if (ledger_room(LINE_RUNNING, false) + (ptrdiff_t)NATIVE_CALL_BYTES > LOAD_HINT(room_at_refusal)) return true;
    bool is_granted = limit_make_running_room(t, 0);
    STORE_HINT(room_at_refusal, MIN(ledger_room(LINE_RUNNING, false), 0));
    return is_granted;
}

void limit_note_failure(void) {
    if (!ledger_is_kept()) return;
    ledger_give_grace();
    apply_ceiling(heap_ceiling(false));
}

bool limit_widen_heap(Thread *t) {
    size_t capacity = heap.capacity;
    if (!flags.MemoryLimit || capacity >= sizing_unlimited_capacity()) return false;
    if (hooks.evict_code) hooks.evict_code(t);
    await_cleaners(t, false);
    safepoint_begin(t);
    trim_stacks();
    apply_ceiling(heap_ceiling(true));
    safepoint_end(t);
    return heap.capacity > capacity + MB;
}

size_t limit_spare_bytes(void) {
    if (!flags.MemoryLimit) return SIZE_MAX;
    size_t kept = UNREPORTED_BYTES + resident_heap_bytes() / 64; /* The last is a bitmap of the heap. */
    return (size_t)MAX(ledger_room(LINE_LIMIT, true) - (ptrdiff_t)kept, (ptrdiff_t)MB);
}
