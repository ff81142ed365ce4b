/* Every emulated program preloads this. qemu places mappings near 2^38, where Tenure saves no snapshot. With the next
 * addresses taken, it places them near 2^47, as most kernels do. */
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE_BYTES 4096

static char *take_page(uintptr_t address) {
    void *page = (void *)((address + PAGE_BYTES - 1) & -(uintptr_t)PAGE_BYTES);
    return mmap(page, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | (page ? MAP_FIXED_NOREPLACE : 0), -1, 0);
}

__attribute__((constructor)) static void block_low_addresses(void) {
    take_page((uintptr_t)take_page(0) + PAGE_BYTES);
    take_page((uintptr_t)sbrk(0));
}
