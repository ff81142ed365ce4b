#include "base/process_memory.h"

#include "base/descriptor.h"
#include "base/os.h"
#include "base/standard_streams.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Bits of an entry in /proc/self/pagemap. */
#define PAGE_PRESENT (UINT64_C(1) << 63)
#define PAGE_OF_FILE (UINT64_C(1) << 61)
#define PAGE_EXCLUSIVE (UINT64_C(1) << 56)

/* A kernel stack of 16 KB or a page, a record of 6 to 10 KB, and page tables for the thread's own stacks. */
#define KERNEL_BYTES_PER_THREAD MAX(32 * KB, OS_PAGE_BYTES + 16 * KB)

#define COUNTS_FILE "/proc/self/statm"
#define PAGES_FILE "/proc/self/pagemap"

static Descriptor kept_counts, kept_pages;

static void keep_open(Descriptor *kept, const char *path) {
    if (!kept->is_open) *kept = descriptor_keep(above_standard_streams(open(path, O_RDONLY | O_CLOEXEC)));
}

void process_memory_keep_open(void) {
    keep_open(&kept_counts, COUNTS_FILE);
    keep_open(&kept_pages, PAGES_FILE);
}

ProcessMemory process_memory(void) {
    char text[128] = "", *next = text;
    int kept = descriptor_number_to_read(&kept_counts);
    int descriptor = kept >= 0 ? kept : open(COUNTS_FILE, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return (ProcessMemory){0};
    bool is_read = pread(descriptor, text, sizeof text - 1, 0) > 0;
    if (kept < 0) close(descriptor);
    if (!is_read) return (ProcessMemory){0};
    strtoul(next, &next, 10); /* The address space. */
    size_t resident = strtoul(next, &next, 10), of_files = strtoul(next, &next, 10);
    return (ProcessMemory){(resident - of_files) * OS_PAGE_BYTES, of_files * OS_PAGE_BYTES};
}

/* The folder has a link for each thread, besides the usual two. */
size_t process_kernel_bytes(void) {
    struct stat folder;
    return stat("/proc/self/task", &folder) == 0 ? folder.st_nlink * KERNEL_BYTES_PER_THREAD : 0;
}

PageMap page_map_open(void) {
    int kept = descriptor_number_to_read(&kept_pages);
    return (PageMap){kept >= 0 ? kept : open(PAGES_FILE, O_RDONLY | O_CLOEXEC), kept >= 0};
}

void page_map_close(PageMap *map) {
    if (map->descriptor >= 0 && !map->is_kept) close(map->descriptor);
}

size_t page_map_resident(const PageMap *map, const void *start, size_t bytes) {
    uint64_t entries[1024];
    size_t resident = 0, end = align_up((uintptr_t)start + bytes, OS_PAGE_BYTES) / OS_PAGE_BYTES;
    for (size_t page = (uintptr_t)start / OS_PAGE_BYTES; page < end;) {
        ssize_t got = pread(map->descriptor, entries, MIN(end - page, COUNT_OF(entries)) * sizeof *entries,
                            (off_t)(page * sizeof *entries));
        if (got <= 0) break;
        for (size_t i = 0; i < (size_t)got / sizeof *entries; i++, page++)
            resident +=
                (entries[i] & (PAGE_PRESENT | PAGE_OF_FILE | PAGE_EXCLUSIVE)) == (PAGE_PRESENT | PAGE_EXCLUSIVE);
    }
    return resident * OS_PAGE_BYTES;
}

typedef struct {
    const PageMap *map;
    size_t bytes;
} DataCount;

static int count_data(struct dl_phdr_info *library, UNUSED size_t size, void *context) {
    DataCount *count = context;
    for (const ElfW(Phdr) *part = library->dlpi_phdr; part != library->dlpi_phdr + library->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && (part->p_flags & PF_W))
            count->bytes += page_map_resident(count->map, (void *)(library->dlpi_addr + part->p_vaddr), part->p_memsz);
    return 0;
}

size_t page_map_library_data(const PageMap *map) {
    DataCount count = {map, 0};
    dl_iterate_phdr(count_data, &count);
    return count.bytes;
}
