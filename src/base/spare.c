#include "base/spare.h"

#include "base/ledger.h"
#include "base/lock.h"

#include <sys/mman.h>
#include <sys/resource.h>

#define PIECE_BYTES (2 * MB)
#define PIECE_COUNT 4

static SpareAddressesLock lock; /* Guards these two. */
static char *pieces;
static size_t missing_count = PIECE_COUNT;
static bool is_wanted;
static __thread bool owes;

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void spare_keep(void) {
    is_wanted = is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
    spare_restore();
}

bool spare_give_up(void) {
    LOCK_SCOPE(&lock);
    TRY(missing_count < PIECE_COUNT);
    munmap(pieces + missing_count * PIECE_BYTES, PIECE_BYTES);
    STORE_RELAXED(missing_count, missing_count + 1);
    owes = true;
    ledger_overdraw();
    return true;
}

bool spare_collect_debt(void) {
    bool owed = owes;
    owes = false;
    return owed;
}

/* Not os_map, which needs the C heap. The new pieces are mapped before the old ones go, so the program keeps room. */
bool spare_restore(void) {
    if (!is_wanted || !LOAD_RELAXED(missing_count)) return true;
    LOCK_SCOPE(&lock);
    char *all = mmap(NULL, PIECE_COUNT * PIECE_BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    TRY(all != MAP_FAILED);
    if (missing_count < PIECE_COUNT)
        munmap(pieces + missing_count * PIECE_BYTES, (PIECE_COUNT - missing_count) * PIECE_BYTES);
    pieces = all;
    STORE_RELAXED(missing_count, 0);
    return true;
}
