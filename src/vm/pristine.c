#include "vm/pristine.h"

#include "base/os.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

extern const ElfW(Ehdr) __ehdr_start; /* NOLINT: the linker's name for this library's header. */

/* Those that have a first value in the file come before those that start as zero. */
typedef struct {
    char *start, *zeros, *end;
} Variables;

static char *saved;

static Variables find_variables(void) {
    char *base = (char *)&__ehdr_start, *constants_end = base;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(base + __ehdr_start.e_phoff);
    Variables found = {base, base, base};
    for (const ElfW(Phdr) *segment = segments; segment < segments + __ehdr_start.e_phnum; segment++) {
        char *start = base + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO) constants_end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            found = (Variables){start, start + segment->p_filesz, start + segment->p_memsz};
    }
    found.start = MAX(found.start, constants_end);
    return found;
}

void pristine_save(void) {
    Variables variables = find_variables();
    size_t bytes = (size_t)(variables.zeros - variables.start);
    saved = memcpy(os_allocate(bytes), variables.start, bytes);
}

static void unmap(UNUSED MemoryArea area, const char *start, size_t bytes, UNUSED void *context) {
    munmap((void *)start, bytes);
}

/* Only bytes that have changed are written, so that pages which were never touched still cost nothing. */
void pristine_restore(const uint32_t *kept) {
    os_for_each_mapping(unmap, NULL);
    Variables variables = find_variables();
    char *first_values = saved;
    for (char *byte = variables.start; byte < variables.end; byte++) {
        char value = byte < variables.zeros ? first_values[byte - variables.start] : 0;
        if (*byte != value && (size_t)(byte - (const char *)kept) >= sizeof *kept) *byte = value;
    }
    free(first_values); /* Not os_free, whose count is back at zero. */
}

void pristine_forget(void) {
    os_free(saved);
    saved = NULL;
}
