#include "base/spare.h"

#include "base/ledger.h"
#include "base/lock.h"

#include <sys/mman.h>
#include <sys/resource.h>

#define PIECE_BYTES (2 * MB)
#define PIECE_COUNT 4
#define LITTLE_BYTES (256 * KB)

static SpareAddressesLock lock; /* Guards these two. */
static char *pieces;
static size_t missing_count = PIECE_COUNT;
static bool is_wanted;
static __thread size_t debt;

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void spare_keep(void) {
    is_wanted = is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
    spare_restore();
}

/* Not os_map, which needs the C heap. */
static char *map(size_t bytes) {
    char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

static void owe(size_t bytes) {
    debt = MAX(debt, bytes);
    ledger_overdraw();
}

bool spare_give_up(void) {
    LOCK_SCOPE(&lock);
    TRY(missing_count < PIECE_COUNT);
    munmap(pieces + missing_count * PIECE_BYTES, PIECE_BYTES);
    STORE_HINT(missing_count, missing_count + 1);
    owe(PIECE_BYTES);
    return true;
}

bool spare_is_unneeded_for(size_t bytes) {
    if (LIKELY(!is_wanted) || (bytes < LITTLE_BYTES && !LOAD_HINT(missing_count))) return true;
    size_t asked = MIN(bytes, (size_t)PTRDIFF_MAX) + 2 * LITTLE_BYTES;
    munmap(TRY(map(asked)), asked);
    return true;
}

bool spare_is_unneeded_or_owe(size_t bytes) {
    if (spare_is_unneeded_for(bytes)) return true;
    owe(bytes);
    return false;
}

size_t spare_collect_debt(void) {
    size_t bytes = debt;
    debt = 0;
    return bytes;
}

/* The new pieces are mapped before the old ones go, so the program keeps room. */
bool spare_restore(void) {
    if (!is_wanted || !LOAD_HINT(missing_count)) return true;
    LOCK_SCOPE(&lock);
    char *all = TRY(map(PIECE_COUNT * PIECE_BYTES));
    if (missing_count < PIECE_COUNT)
        munmap(pieces + missing_count * PIECE_BYTES, (PIECE_COUNT - missing_count) * PIECE_BYTES);
    pieces = all;
    STORE_HINT(missing_count, 0);
    return true;
}
