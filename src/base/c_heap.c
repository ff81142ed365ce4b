#include "base/c_heap.h"

#include "base/os.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* Each is NULL unless the process has that library. Unlike dlsym, they need no lock of the dynamic linker. */
#define IF_LOADED __attribute__((weak, visibility("default")))
IF_LOADED int mallctl(const char *name, void *value, size_t *value_bytes, void *new_value, size_t new_bytes);
IF_LOADED int MallocExtension_GetNumericProperty(const char *name, size_t *value);
IF_LOADED void MallocExtension_ReleaseFreeMemory(void);
IF_LOADED void mi_collect(bool is_forced);

#define JEMALLOC_PURGE_ALL_ARENAS "arena.4096.purge"

#define GLIBC_HEAP_BYTES (64 * MB) /* A secondary arena is made of aligned heaps of this size. */
#define GLIBC_MOST_MMAP_THRESHOLD (32 * MB)
#define GLIBC_TRIMMING_FREE_BYTES (96 * KB) /* glibc trims an arena when this much is freed, yet does not map it. */
#define WORTH_TRIMMING_BYTES (8 * MB)
#define FOOTHOLD_BYTES 16
#define MOST_FOOTHOLDS 1024

/* A foothold is a small block that is kept in one of glibc's arenas, so that any thread can reach that arena through
 * realloc. Each is found by the address of the heap that it first lay in. */
static struct {
    uintptr_t heap;
    void *block;
} footholds[MOST_FOOTHOLDS];

static size_t used_in_glibc(void) {
    struct mallinfo2 blocks = mallinfo2();
    return blocks.uordblks + blocks.hblkhd;
}

static size_t used_in_jemalloc(void) {
    if (!mallctl) return 0;
    uint64_t epoch = 1;
    mallctl("epoch", NULL, NULL, &epoch, sizeof epoch); /* Renews its statistics. */
    size_t bytes = 0, size = sizeof bytes;
    mallctl("stats.allocated", &bytes, &size, NULL, 0);
    return bytes;
}

static size_t used_in_tcmalloc(void) {
    size_t bytes = 0;
    if (MallocExtension_GetNumericProperty)
        MallocExtension_GetNumericProperty("generic.current_allocated_bytes", &bytes);
    return bytes;
}

/* A count that misses the VM's own blocks is that of an allocator which is loaded but is not malloc. */
size_t c_heap_used_bytes(void) {
    size_t counts[] = {used_in_glibc(), used_in_jemalloc(), used_in_tcmalloc()};
    size_t bytes = MAX(counts[0], MAX(counts[1], counts[2]));
    return bytes < os_allocated_bytes() / 2 ? 0 : bytes;
}

void c_heap_note_thread(void) {
    void *block = malloc(FOOTHOLD_BYTES);
    uintptr_t heap = (uintptr_t)block / GLIBC_HEAP_BYTES + 1;
    for (size_t i = 0; block && i < MOST_FOOTHOLDS && LOAD_WHOLE(footholds[i].heap) != heap; i++) {
        if (LOAD_WHOLE(footholds[i].heap) || !COMPARE_AND_SET(footholds[i].heap, 0, heap)) continue;
        STORE_RELEASE(footholds[i].block, block);
        return;
    }
    free(block);
}

static bool user_has_tuned_glibc(void) {
    return getenv("MALLOC_TRIM_THRESHOLD_") || getenv("MALLOC_MMAP_THRESHOLD_") ||
           strstr(getenv("GLIBC_TUNABLES") ?: "", "_threshold=");
}

/* Each time that glibc unmaps a large block, it raises its thresholds for mapping and for trimming. A secondary arena
 * then keeps up to 64 MB at its top, which malloc_trim leaves alone. Only a free in that arena trims it, and realloc
 * stays in its block's arena whichever thread calls it. Setting a threshold ends their rising, so both are left at the
 * highest that they would rise to. */
static void trim_arena_tops(void) {
    struct mallinfo2 blocks = mallinfo2();
    if (blocks.fordblks < blocks.keepcost + WORTH_TRIMMING_BYTES || user_has_tuned_glibc()) return;
    mallopt(M_MMAP_THRESHOLD, GLIBC_MOST_MMAP_THRESHOLD);
    mallopt(M_TRIM_THRESHOLD, 0);
    for (size_t i = 0; i < MOST_FOOTHOLDS && LOAD_WHOLE(footholds[i].heap); i++) {
        void *block = __atomic_exchange_n(&footholds[i].block, NULL, __ATOMIC_ACQUIRE);
        if (!block) continue;
        block = realloc(block, GLIBC_TRIMMING_FREE_BYTES) ?: block;
        STORE_RELEASE(footholds[i].block, realloc(block, FOOTHOLD_BYTES) ?: block);
    }
    mallopt(M_TRIM_THRESHOLD, 2 * GLIBC_MOST_MMAP_THRESHOLD);
}

void c_heap_trim(void) {
    trim_arena_tops();
    malloc_trim(0);
    if (mallctl) mallctl(JEMALLOC_PURGE_ALL_ARENAS, NULL, NULL, NULL, 0);
    if (MallocExtension_ReleaseFreeMemory) MallocExtension_ReleaseFreeMemory();
    if (mi_collect) mi_collect(true);
}

/* Each thread counts in one of these. The sum is too low if Java code has freed a block of C's. */
static struct { ptrdiff_t bytes; } __attribute__((aligned(64))) java_counts[64];

void c_heap_count_for_java(ptrdiff_t bytes) {
    static uint32_t counting_threads;
    static __thread uint32_t number;
    if (UNLIKELY(!number)) number = __atomic_add_fetch(&counting_threads, 1, RELAXED_COUNT);
    __atomic_add_fetch(&java_counts[number % COUNT_OF(java_counts)].bytes, bytes, RELAXED_COUNT);
}

size_t c_heap_java_bytes(void) {
    ptrdiff_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(java_counts); i++) bytes += LOAD_HINT(java_counts[i].bytes);
    return (size_t)MAX(bytes, 0);
}
