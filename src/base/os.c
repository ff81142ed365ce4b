#include "base/os.h"

#include "base/hooks.h"
#include "base/ledger.h"
#include "base/lock.h"
#include "base/saved.h"
#include "base/spare.h"
#include "base/table.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static size_t mapped_bytes[AREA_COUNT];
static ptrdiff_t allocated_bytes;

static MappingsLock mappings_lock;
static Table mappings; /* From an address to its whole pages in bytes, plus its area. */

#if defined(__aarch64__) || defined(TENURE_DEBUG_CHECKS)
size_t os_page_bytes(void) { return (size_t)getpagesize(); }
#endif

static void *map_pages(void *address, size_t bytes, int protection) {
    int options = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED_NOREPLACE : 0);
    void *memory = mmap(address, bytes, protection, options, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    if (address && memory != address) { /* Kernels before 4.17 take the address as a hint. */
        munmap(memory, bytes);
        errno = EEXIST;
        return NULL;
    }
    return memory;
}

static void *map_area(MemoryArea area, void *address, size_t bytes, int protection) {
    void *memory = TRY(map_pages(address, bytes, protection));
    /* Where huge pages are the default, one touched byte of a sparse range would cost 2 MB. */
    if (bytes >= OS_HUGE_PAGE_BYTES) os_advise_huge_pages(memory, bytes, false);
    __atomic_add_fetch(&mapped_bytes[area], bytes, RELAXED_COUNT);
    LOCK_SCOPE(&mappings_lock);
    table_put(&mappings, memory, (void *)(align_up(bytes, OS_PAGE_BYTES) + area));
    return memory;
}

void *os_map(MemoryArea area, void *address, size_t bytes) {
    return map_area(area, address, bytes, PROT_READ | PROT_WRITE);
}

void *os_reserve(MemoryArea area, void *address, size_t bytes) { return map_area(area, address, bytes, PROT_NONE); }

bool os_commit(void *address, size_t bytes, bool is_executable) {
    return mprotect(address, bytes, PROT_READ | PROT_WRITE | (is_executable ? PROT_EXEC : 0)) == 0;
}

bool os_uncommit(void *address, size_t bytes) {
    /* mprotect would leave them charged under strict overcommit. */
    return mmap(address, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == address;
}

bool os_is_unmapped(void *address, size_t bytes) {
    /* The kernel looks for a mapping in the way before it looks at any limit. */
    if (!map_pages(address, bytes, PROT_NONE)) return errno != EEXIST;
    munmap(address, bytes);
    return true;
}

bool os_is_all_mapped(void *address, size_t bytes) { return msync(address, bytes, MS_ASYNC) == 0; }

void os_unmap(MemoryArea area, void *address, size_t bytes) {
    if (is_in_snapshot(address)) return;
    lock_acquire(&mappings_lock);
    table_remove(&mappings, address);
    lock_release(&mappings_lock);
    if (munmap(address, bytes) != 0) fatal("cannot unmap %zu bytes: %s", bytes, strerror(errno));
    __atomic_sub_fetch(&mapped_bytes[area], bytes, RELAXED_COUNT);
}

void os_discard_whole_pages(void *address, size_t bytes) {
    uintptr_t start = align_up((uintptr_t)address, OS_PAGE_BYTES), end = os_page_start((uintptr_t)address + bytes);
    if (start >= end || madvise((void *)start, end - start, MADV_DONTNEED) == 0) return;
    /* The program has locked the pages. Kernels before 5.18 never take those back. */
    if (madvise((void *)start, end - start, MADV_DONTNEED_LOCKED) != 0) memset((void *)start, 0, end - start);
}

/* It looks first, since a write would make an untouched page resident. */
static void clear(char *start, size_t bytes) {
    if (bytes && (*start || memcmp(start, start + 1, bytes - 1) != 0)) memset(start, 0, bytes);
}

void os_discard(void *address, size_t bytes) {
    size_t head = MIN(-(uintptr_t)address % OS_PAGE_BYTES, bytes), tail = (bytes - head) % OS_PAGE_BYTES;
    clear(address, head);
    os_discard_whole_pages(address, bytes);
    clear((char *)address + bytes - tail, tail);
}

void os_populate(void *address, size_t bytes) {
    size_t into_page = (uintptr_t)address % OS_PAGE_BYTES;
    madvise((char *)address - into_page, into_page + bytes, MADV_POPULATE_WRITE);
}

void os_advise_huge_pages(void *address, size_t bytes, bool are_wanted) {
    madvise(address, bytes, are_wanted && os_has_huge_pages() ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void os_populate_huge_page(void *address) {
    os_advise_huge_pages(address, OS_HUGE_PAGE_BYTES, true);
    os_populate(address, OS_PAGE_BYTES);
    /* Or the kernel would fill the holes that os_discard makes. */
    os_advise_huge_pages(address, OS_HUGE_PAGE_BYTES, false);
}

size_t os_resident_bytes_of_huge_page(void *address) {
    unsigned char pages[OS_HUGE_PAGE_BYTES / LEAST_PAGE_BYTES];
    size_t count = 0;
    if (mincore(address, OS_HUGE_PAGE_BYTES, pages) != 0) return 0;
    for (size_t i = 0; i < OS_HUGE_PAGE_BYTES / OS_PAGE_BYTES; i++) count += pages[i] & 1;
    return count * OS_PAGE_BYTES;
}

/* The kernel would collapse pages even where its administrator has forbidden huge ones. */
static bool allows_huge_pages(void) {
    char setting[64] = "";
    int file = open("/sys/kernel/mm/transparent_hugepage/enabled", O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    bool is_read = read(file, setting, sizeof setting - 1) > 0;
    close(file);
    return is_read && !strstr(setting, "[never]");
}

void os_collapse_huge_page(void *address) {
    enum { COLLAPSE = 25 }; /* MADV_COLLAPSE, since Linux 6.1. */
    if (!allows_huge_pages()) return;
    os_advise_huge_pages(address, OS_HUGE_PAGE_BYTES, true);
    madvise(address, OS_HUGE_PAGE_BYTES, COLLAPSE);
    os_advise_huge_pages(address, OS_HUGE_PAGE_BYTES, false);
}

size_t os_mapped_bytes(MemoryArea area) { return LOAD_HINT(mapped_bytes[area]); }

void os_for_each_mapping(void (*visit)(MemoryArea area, const char *start, size_t bytes, void *context),
                         void *context) {
    LOCK_SCOPE(&mappings_lock);
    TABLE_FOR_EACH(&mappings, entry) {
        size_t area = (size_t)entry->value % OS_PAGE_BYTES;
        visit((MemoryArea)area, entry->key, (size_t)entry->value - area, context);
    }
}

static void count_block(void *memory, ptrdiff_t sign) {
    if (memory) __atomic_add_fetch(&allocated_bytes, sign * (ptrdiff_t)malloc_usable_size(memory), RELAXED_COUNT);
}

static void report_block(uintptr_t old_start, void *start, size_t bytes) {
    if (UNLIKELY(base_hooks.block_changed)) base_hooks.block_changed(old_start, start, bytes);
}

static void fall_back_on_spare(size_t bytes) {
    if (!spare_give_up()) fatal("out of native memory for %zu bytes", bytes);
}

void *os_map_anyway(MemoryArea area, size_t bytes) {
    ledger_note(bytes);
    for (;; fall_back_on_spare(bytes)) {
        void *memory = os_map(area, NULL, bytes);
        if (memory) return memory;
    }
}

void *os_allocate(size_t bytes) {
    ledger_note(bytes);
    for (;; fall_back_on_spare(bytes)) {
        void *memory = calloc(1, MAX(bytes, 1));
        count_block(memory, 1);
        if (!memory) continue;
        report_block(0, memory, bytes);
        return memory;
    }
}

void *os_try_reallocate(void *memory, size_t bytes) {
    if (is_in_snapshot(memory))
        return memcpy(TRY(os_try_reallocate(NULL, bytes)), memory, MIN(bytes, saved_block_bytes(memory)));
    count_block(memory, -1);
    uintptr_t old_start = (uintptr_t)memory;
    void *moved = realloc(memory, MAX(bytes, 1));
    if (moved) report_block(old_start, moved, bytes);
    count_block(moved ?: memory, 1);
    return moved;
}

void *os_reallocate(void *memory, size_t bytes) {
    ledger_note(bytes);
    for (;; fall_back_on_spare(bytes)) {
        void *moved = os_try_reallocate(memory, bytes);
        if (moved) return moved;
    }
}

void os_free(void *memory) {
    if (is_in_snapshot(memory)) return;
    count_block(memory, -1);
    report_block((uintptr_t)memory, NULL, 0);
    free(memory);
}

size_t os_allocated_bytes(void) { return (size_t)MAX(LOAD_HINT(allocated_bytes), 0); }

size_t os_address_space_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

int64_t os_nanos(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * NANOS_PER_SECOND + now.tv_nsec;
}

bool os_futex_wait(uint32_t *word, uint32_t expected, int64_t timeout_nanos) {
    struct timespec timeout = {timeout_nanos / NANOS_PER_SECOND, timeout_nanos % NANOS_PER_SECOND};
    int saved = errno; /* A wait may come between a system call of JNI code and its look at errno. */
    bool is_woken = syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, timeout_nanos < 0 ? NULL : &timeout) == 0;
    errno = saved;
    return is_woken;
}

bool os_futex_wake(uint32_t *word, int waiters) { return syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, waiters) > 0; }
