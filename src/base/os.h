/* Memory, clocks and limits of the host. Every byte that the VM maps is charged to a named area. */
#pragma once

#include "base/base.h"

/* An Arm kernel has pages of 4, 16 or 64 KB. A build with assertions asks for the size too, so that tests can pretend
 * that it is larger. What is mapped from a file is laid out for the largest size, so that the file suits each kernel.
 */
#define LEAST_PAGE_BYTES (4 * KB)
#if defined(__aarch64__) || defined(TENURE_DEBUG_CHECKS)
size_t os_page_bytes(void) __attribute__((const));
#define OS_PAGE_BYTES os_page_bytes()
#define LARGEST_PAGE_BYTES (64 * KB)
#else
#define OS_PAGE_BYTES LEAST_PAGE_BYTES
#define LARGEST_PAGE_BYTES LEAST_PAGE_BYTES
#endif

static inline uintptr_t os_page_start(uintptr_t address) { return address & -OS_PAGE_BYTES; }

/* Where pages are larger, a huge one has 32 or 512 MB. That would waste too much, so none is used there. */
#define OS_HUGE_PAGE_BYTES (2 * MB)
static inline bool os_has_huge_pages(void) { return OS_PAGE_BYTES == LEAST_PAGE_BYTES; }

#define MEMORY_AREAS(X)             \
    X(HEAP, "Java heap")            \
    X(GC, "collector tables")       \
    X(METASPACE, "method area")     \
    X(CODE, "compiled code")        \
    X(COMPILER, "compiler")         \
    X(STACKS, "interpreter stacks") \
    X(CACHE, "start-up cache")      \
    X(INTERNAL, "VM internals")

#define AS_AREA(name, label) AREA_##name,
typedef enum { MEMORY_AREAS(AS_AREA) AREA_COUNT } MemoryArea;
#undef AS_AREA

/* Maps zeroed, writable pages that cost nothing until they are touched. `address` is NULL for anywhere, else
 * the exact place, which must be free. Returns NULL on failure. */
void *os_map(MemoryArea area, void *address, size_t bytes);
/* The same, but the pages cannot be touched until they are committed. See base/reservation.h. */
void *os_reserve(MemoryArea area, void *address, size_t bytes);
bool os_commit(void *address, size_t bytes, bool is_executable); /* False if the kernel refuses. */
bool os_uncommit(void *address, size_t bytes);                   /* They then read as zero, and cannot be written. */
/* Of any owner's mappings. Where a range is partly mapped, both are false. */
bool os_is_unmapped(void *address, size_t bytes);
bool os_is_all_mapped(void *address, size_t bytes);
void os_unmap(MemoryArea area, void *address, size_t bytes);
/* Gives the pages that lie wholly in the range back to the kernel. They stay mapped and read as zero. */
void os_discard_whole_pages(void *address, size_t bytes);
/* The same, and it clears the ends. So exactly the range reads as zero, however it is aligned. */
void os_discard(void *address, size_t bytes);
/* For bytes that are about to be written: one call costs less than a fault for each page. It is only a hint. */
void os_populate(void *address, size_t bytes);
/* The same for an aligned huge page that is untouched so far, which costs less still. */
void os_populate_huge_page(void *address);
void os_advise_huge_pages(void *address, size_t bytes, bool are_wanted);
size_t os_resident_bytes_of_huge_page(void *address);
/* Has the kernel move an aligned range into one huge page now, if it can and its settings allow huge pages at all. */
void os_collapse_huge_page(void *address);
size_t os_mapped_bytes(MemoryArea area);
/* `visit` may neither map nor unmap. */
void os_for_each_mapping(void (*visit)(MemoryArea area, const char *start, size_t bytes, void *context), void *context);

/* These three cannot fail. They take from the margin of base/ledger.h, and from base/spare.h if the kernel refuses. */
void *os_map_anyway(MemoryArea area, size_t bytes) __attribute__((returns_nonnull));
void *os_allocate(size_t bytes) __attribute__((returns_nonnull, malloc)); /* Zeroed C heap memory. */
void *os_reallocate(void *memory, size_t bytes) __attribute__((returns_nonnull));
void *os_try_reallocate(void *memory, size_t bytes); /* The caller has asked the ledger. NULL on failure. */
void os_free(void *memory);
size_t os_allocated_bytes(void); /* By these, and not yet freed. */

#define NANOS_PER_MILLI 1000000
#define NANOS_PER_SECOND 1000000000
int64_t os_nanos(void); /* Monotonic. */
/* Never negative, which as a timeout would mean no limit. MAX alone would read the clock twice. */
static inline int64_t os_nanos_until(int64_t deadline) {
    int64_t left = deadline - os_nanos();
    return MAX(left, 0);
}
size_t os_physical_memory(void);
size_t os_address_space_limit(void); /* ulimit -v; SIZE_MAX for none. */
/* Both honour cgroup v1 and v2 limits. */
size_t os_memory_limit(void);
int os_processor_count(void);
int active_processor_count(void);    /* That, or -XX:ActiveProcessorCount. */
size_t os_cgroup_memory_limit(void); /* At launch; SIZE_MAX for none. */

/* Sleeps while *word is `expected`, for at most `timeout_nanos` (negative: no limit). May wake early. */
bool os_futex_wait(uint32_t *word, uint32_t expected, int64_t timeout_nanos); /* True if a wake has ended it. */
bool os_futex_wake(uint32_t *word, int waiters);                              /* True if there was one. */
