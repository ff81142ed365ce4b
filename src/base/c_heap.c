#include "base/c_heap.h"

#include "base/os.h"

#include <malloc.h>

/* Each is NULL unless the process has that library. Unlike dlsym, they need no lock of the dynamic linker. */
#define IF_LOADED __attribute__((weak, visibility("default")))
IF_LOADED int mallctl(const char *name, void *value, size_t *value_bytes, void *new_value, size_t new_bytes);
IF_LOADED int MallocExtension_GetNumericProperty(const char *name, size_t *value);
IF_LOADED void MallocExtension_ReleaseFreeMemory(void);
IF_LOADED void mi_collect(bool is_forced);

#define JEMALLOC_PURGE_ALL_ARENAS "arena.4096.purge"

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

void c_heap_trim(void) {
    malloc_trim(0);
    if (mallctl) mallctl(JEMALLOC_PURGE_ALL_ARENAS, NULL, NULL, NULL, 0);
    if (MallocExtension_ReleaseFreeMemory) MallocExtension_ReleaseFreeMemory();
    if (mi_collect) mi_collect(true);
}
