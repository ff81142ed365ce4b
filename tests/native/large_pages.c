/* Preloaded, it pretends that the kernel has pages of PRETENDED_PAGE_KB. It rounds lengths up as such a kernel does, so
 * a careless call loses data here too. A call that such a kernel would refuse ends the process. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#define REAL_PAGE_BYTES 4096

extern long __sysconf(int name); /* NOLINT: the C library's own name for it. */

static size_t page_bytes(void) {
    static size_t bytes;
    if (!bytes) bytes = strtoul(getenv("PRETENDED_PAGE_KB") ?: "64", NULL, 10) * 1024;
    return bytes;
}

static size_t whole_pages(size_t bytes) { return (bytes + page_bytes() - 1) & -page_bytes(); }

static void require(bool holds, const char *call, const void *address) {
    if (holds) return;
    fprintf(stderr, "%s at %p does not suit pages of %zu bytes\n", call, address, page_bytes());
    abort();
}

static void *aligned(void *address, const char *call) {
    require((uintptr_t)address % page_bytes() == 0, call, address);
    return address;
}

EXPORT int getpagesize(void) { return (int)page_bytes(); }

EXPORT long sysconf(int name) {
    if (name == _SC_PAGESIZE) return (long)page_bytes();
    bool counts_pages = name == _SC_PHYS_PAGES || name == _SC_AVPHYS_PAGES;
    return __sysconf(name) / (counts_pages ? (long)(page_bytes() / REAL_PAGE_BYTES) : 1);
}

/* Sets aligned addresses aside. */
static char *place(size_t bytes) {
    char *start = (char *)syscall(SYS_mmap, NULL, bytes + page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0L);
    if (start == MAP_FAILED) return MAP_FAILED;
    size_t before = -(uintptr_t)start % page_bytes();
    if (before) syscall(SYS_munmap, start, before);
    syscall(SYS_munmap, start + before + bytes, page_bytes() - before);
    return start + before;
}

EXPORT void *mmap(void *address, size_t bytes, int protection, int options, int file, off_t offset) {
    aligned((void *)offset, "the offset of mmap");
    bytes = whole_pages(bytes);
    if (!(options & (MAP_FIXED | MAP_FIXED_NOREPLACE))) {
        address = place(bytes);
        if (address == MAP_FAILED) return MAP_FAILED;
        options |= MAP_FIXED;
    }
    return (void *)syscall(SYS_mmap, aligned(address, "mmap"), bytes, protection, options, file, offset);
}

EXPORT void *mmap64(void *address, size_t bytes, int protection, int options, int file, off_t offset) {
    return mmap(address, bytes, protection, options, file, offset);
}

EXPORT int munmap(void *address, size_t bytes) {
    return (int)syscall(SYS_munmap, aligned(address, "munmap"), whole_pages(bytes));
}

EXPORT int mprotect(void *address, size_t bytes, int protection) {
    return (int)syscall(SYS_mprotect, aligned(address, "mprotect"), whole_pages(bytes), protection);
}

EXPORT int madvise(void *address, size_t bytes, int advice) {
    bool is_too_huge = advice == MADV_HUGEPAGE && page_bytes() > REAL_PAGE_BYTES; /* It would have 32 or 512 MB. */
    require(!is_too_huge, "a huge page", address);
    return (int)syscall(SYS_madvise, aligned(address, "madvise"), whole_pages(bytes), advice);
}

/* The C library's own mappings are not aligned, so a page counts as mapped if a part of it is. */
EXPORT int msync(void *address, size_t bytes, int options) {
    char *start = aligned(address, "msync");
    if (bytes > page_bytes()) return (int)syscall(SYS_msync, start, whole_pages(bytes), options);
    int result = -1;
    for (size_t part = 0; part < page_bytes(); part += REAL_PAGE_BYTES)
        if (syscall(SYS_msync, start + part, REAL_PAGE_BYTES, options) == 0) result = 0;
    return result;
}

EXPORT int mincore(void *address, size_t bytes, unsigned char *pages) {
    char *start = aligned(address, "mincore");
    for (size_t i = 0; i * page_bytes() < bytes; i++)
        if (syscall(SYS_mincore, start + i * page_bytes(), REAL_PAGE_BYTES, &pages[i]) != 0) return -1;
    return 0;
}

static bool is_file(int file, const char *name) {
    char link[32], path[64] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, sizeof path - 1) > 0 && strncmp(path, "/proc/", 6) == 0 && strstr(path, name);
}

/* Two files of the kernel count in pages. */
EXPORT ssize_t pread(int file, void *buffer, size_t bytes, off_t offset) {
    size_t ratio = page_bytes() / REAL_PAGE_BYTES;
    if (is_file(file, "/pagemap")) {
        for (size_t at = 0; at < bytes; at += sizeof(uint64_t))
            if (syscall(SYS_pread64, file, (char *)buffer + at, sizeof(uint64_t), (offset + at) * ratio) < 0) return -1;
        return (ssize_t)bytes;
    }
    ssize_t got = syscall(SYS_pread64, file, buffer, bytes, offset);
    if (got <= 0 || !is_file(file, "/statm")) return got;
    char *next = buffer;
    size_t all = strtoul(next, &next, 10);
    size_t resident = strtoul(next, &next, 10);
    size_t of_files = strtoul(next, &next, 10);
    return snprintf(buffer, bytes, "%zu %zu %zu\n", all / ratio, resident / ratio, of_files / ratio);
}
