/* Every emulated program preloads this. qemu places mappings near 2^38, where Tenure saves no snapshot. With the next
 * addresses taken, it places them near 2^47, as most kernels do. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE_BYTES 4096UL

/* Not mmap, which tests/native/large_pages.c may have replaced. */
static uintptr_t take_page(uintptr_t address) {
    uintptr_t page = (address + PAGE_BYTES - 1) & -PAGE_BYTES;
    int options = MAP_PRIVATE | MAP_ANONYMOUS | (page ? MAP_FIXED : 0);
    return (uintptr_t)syscall(SYS_mmap, page, PAGE_BYTES, PROT_NONE, options, -1, 0L);
}

__attribute__((constructor)) static void block_low_addresses(void) {
    take_page(take_page(0) + PAGE_BYTES);
    take_page((uintptr_t)sbrk(0));
    unsetenv("LD_PRELOAD"); /* The next program may be one of this machine's. */
}
