#include "vm/pristine.h"

#include "base/os.h"
#include "base/own_variables.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static char *saved;

void pristine_save(void) {
    OwnVariables variables = own_variables();
    size_t bytes = (size_t)(variables.zeros - variables.start);
    saved = memcpy(os_allocate(bytes), variables.start, bytes);
}

static void unmap(UNUSED MemoryArea area, const char *start, size_t bytes, UNUSED void *context) {
    munmap((void *)start, bytes);
}

/* Only bytes that have changed are written, so that pages which were never touched still cost nothing. */
void pristine_restore(const uint32_t *kept) {
    os_for_each_mapping(unmap, NULL);
    OwnVariables variables = own_variables();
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
