#include "base/own_variables.h"

#include "base/base.h"

#include <link.h>

extern const ElfW(Ehdr) __ehdr_start; /* NOLINT: the linker's name for this library's header. */

char *library_start(void) { return (char *)&__ehdr_start; }

OwnVariables own_variables(void) {
    char *base = library_start(), *constants_end = base;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(base + __ehdr_start.e_phoff);
    OwnVariables found = {base, base, base};
    for (const ElfW(Phdr) *segment = segments; segment < segments + __ehdr_start.e_phnum; segment++) {
        char *start = base + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO) constants_end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            found = (OwnVariables){start, start + segment->p_filesz, start + segment->p_memsz};
    }
    found.start = MAX(found.start, constants_end);
    return found;
}
