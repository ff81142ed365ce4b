#include "memory/limit_setting.h"

#include "base/cgroup.h"
#include "base/flags.h"
#include "base/hooks.h"
#include "base/process_memory.h"
#include "base/spare.h"
#include "gc/sizing.h"
#include "heap/placement.h"
#include "memory/limit.h"
#include "memory/native_blocks.h"
#include "thread/safepoint.h"
#include "thread/stack_grant.h"

#include <errno.h>
#include <malloc.h>

#define SMALLEST_LIMIT_BYTES (32 * MB)
#define LARGEST_LIMIT_BYTES ((size_t)PTRDIFF_MAX / 2)
#define TIGHT_ADDRESS_SPACE_BYTES (4 * GB)
#define BARE_VM_BYTES (8 * MB)
#define POLL_NANOS (100 * NANOS_PER_MILLI)

static bool follows_cgroup;
static size_t pending_limit; /* Found, and not yet adopted; else 0. */

static CgroupPollLock poll_lock; /* Guards changes of these two. */
static int64_t next_poll_nanos;
static size_t cgroup_bytes;

static void find_touched(void) {
    regions_find_touched();
    native_blocks_find_touched();
}

static void settle_at_next_call(void) {
    if (current_thread) stacks_revoke(current_thread);
}

/* A ledger that is kept obeys at once. Where a limit has been lifted, the machine's memory takes its place. */
static void poll_cgroup(void) {
    if (!follows_cgroup || os_nanos() < LOAD_HINT(next_poll_nanos) || !lock_try_acquire(&poll_lock)) return;
    int saved = errno;
    size_t bytes;
    if (cgroup_reread_memory_limit(&bytes) && bytes != cgroup_bytes) {
        cgroup_bytes = bytes;
        size_t limit = MIN(MAX(bytes, SMALLEST_LIMIT_BYTES), os_physical_memory());
        if (ledger_is_kept()) ledger_set_limit(limit);
        if (ledger_is_kept() || limit < os_physical_memory()) STORE_WHOLE(pending_limit, limit);
    }
    errno = saved;
    STORE_HINT(next_poll_nanos, os_nanos() + POLL_NANOS);
    lock_release(&poll_lock);
}

static void set_limit(size_t bytes) {
    if (bytes) process_memory_keep_open();
    STORE_WHOLE(flags.MemoryLimit, bytes);
    ledger_set_limit(bytes ?: flags.RefuseMemoryAt ? LARGEST_LIMIT_BYTES : 0);
}

static bool heap_follows_limit(void) { return !flags_given.MaxHeapSize && !flags_given.MaxRAM; }
static bool heap_has_share(void) { return flags_given.MaxRAMPercentage || flags_given.MinRAMPercentage; }

static size_t heap_under(size_t limit) {
    size_t bytes = heap_has_share() ? (size_t)((double)limit * flags.MaxRAMPercentage / 100)
                                    : limit - ledger_margin(limit) - BARE_VM_BYTES;
    return MIN(bytes, sizing_most_derived_bytes()) / MB * MB;
}

const char *limit_initialize(void) {
    /* Each arena that malloc makes for a thread reserves 64 MB of addresses, which stacks would then lack. */
    if (os_address_space_limit() < TIGHT_ADDRESS_SPACE_BYTES) mallopt(M_ARENA_MAX, 1);
    if (flags_given.MemoryLimit && flags.MemoryLimit && flags.MemoryLimit < SMALLEST_LIMIT_BYTES)
        return "Too small memory limit: -XX:MemoryLimit must be at least 32m";
    cgroup_bytes = os_cgroup_memory_limit();
    if (!flags_given.MemoryLimit && cgroup_bytes >= SMALLEST_LIMIT_BYTES && cgroup_bytes == os_memory_limit())
        flags.MemoryLimit = cgroup_bytes;
    follows_cgroup = !flags_given.MemoryLimit && cgroup_can_limit_memory();
    next_poll_nanos = os_nanos() + POLL_NANOS;
    base_hooks.find_touched = find_touched;
    base_hooks.overdrawn = settle_at_next_call;
    base_hooks.check_limit = poll_cgroup;
    spare_keep();
    set_limit(MIN(flags.MemoryLimit, LARGEST_LIMIT_BYTES));
    if (!flags.MemoryLimit) return NULL;
    if (flags_given.InitialHeapSize && flags.InitialHeapSize > flags.MemoryLimit - BARE_VM_BYTES - ledger_margin(0))
        return "The initial heap (-Xms) does not fit beside the VM in the memory limit (-XX:MemoryLimit, or the "
               "cgroup's)";
    if (heap_follows_limit() && !heap_has_share())
        flags.MaxHeapSize = MAX(MIN(heap_under(flags.MemoryLimit), os_memory_limit() / MB * MB), flags.InitialHeapSize);
    return NULL;
}

size_t limit_heap_to_reserve(void) {
    bool may_rise = follows_cgroup && flags.MemoryLimit && heap_follows_limit() && os_address_space_limit() == SIZE_MAX;
    return MAX(flags.MaxHeapSize, may_rise ? MIN(os_physical_memory(), PLAIN_HEAP_MOST_BYTES) / 2 : 0);
}

static void adopt(size_t limit) {
    if (!ledger_is_kept())
        for (Thread *thread = threads; thread; thread = thread->next) stacks_revoke(thread);
    set_limit(limit);
    if (heap_follows_limit()) sizing_raise_maximum(MIN(heap_under(limit), regions_reserved_bytes() / 8 * 7));
    limit_fit_heap();
}

bool limit_adopt_change(Thread *t) {
    poll_cgroup();
    if (LIKELY(!LOAD_WHOLE(pending_limit))) return false;
    safepoint_begin(t);
    size_t limit = __atomic_exchange_n(&pending_limit, 0, RELAXED_WHOLE);
    if (limit) adopt(limit);
    safepoint_end(t);
    return limit != 0;
}
